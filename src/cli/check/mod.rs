//! `liveops check`.

mod running;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Verdict;
use super::dates_args::{DatesArgs, now, time_option};
use super::output::{self, Failure};
use crate::activity::Rules;
use crate::input::table::{self, Listing, Remark, Scope, Table};
use crate::input::{InputError, Problem};
use crate::live::is_database;
use crate::report::table_page;
use crate::schedule::DateOnlyEnd;
use crate::time::Zone;
use crate::world::Harness;

const DAYS_DEFAULT: i64 = 366;
const LIMIT_FOR_PEOPLE: u32 = 10;
const LIMIT_IN_FULL: u32 = 10_000;

/// Validate an activity table, and list what it will do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops check activities.csv --tz Asia/Shanghai --opened 2027-03-01 --from 2027-03-01
  sed s/2027-03-08/2027-03-02/ activities.csv > new.csv
  liveops check new.csv --tz Asia/Shanghai --against activities.csv --from 2027-03-03")]
pub(super) struct Args {
    /// A CSV, TSV or xlsx file
    table: PathBuf,
    /// The server's time zone
    #[arg(long, value_name = "ZONE")]
    tz: Zone,
    /// List the windows that end after this time [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// List the windows that start before this time [default: a year after --from]
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    server: DatesArgs,
    /// What an end that names a day but no time means
    #[arg(long, value_enum, default_value_t)]
    date_only_end: DateOnlyEnd,
    /// Say what replacing this table, or the one in this server's database, would do at --from
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
    /// The most windows to list for a row, and times for a hook [default: 10; 10000 with --json or --html]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    limit: Option<u32>,
    /// Also draw the windows and hooks as a timeline, in one page [default: reports/TABLE.html]
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let rules = Rules {
        chain: harness.chain().with_settings(args.server.settings(args.date_only_end)),
        dates: args.server.dates(args.tz.clone())?,
        handlers: harness.extension().cloned().unwrap_or_default(),
    };
    let scope = args.scope(args.json)?;
    let (table, old) = args.read_tables(&rules)?;
    let mut listing = Listing::new(&table, old.as_ref(), scope, &rules.dates);
    if let Some(database) = args.against.as_deref().filter(|old| is_database(old)) {
        listing
            .set_changes(running::preview(harness, database, table.specs(), scope.from)?, &args.tz);
    }
    if args.json {
        output::print_json(&listing)?;
    } else {
        output::stream(|stdout| text::write(stdout, &listing, &args.tz))?;
    }
    warn(&listing.warnings, &args.table);
    if listing.is_truncated() {
        output::note("note: some lists are cut short; raise --limit or narrow the range");
    }
    if let Some(page) = args.page() {
        output::may_replace(&page, "a page", b"<!doctype html>")?;
        let mut whole = Listing::new(&table, None, args.scope(true)?, &rules.dates);
        whole.changes = listing.changes;
        let title = args.table.file_name().unwrap_or_default().to_string_lossy();
        output::save(&page, table_page(&title, &whole))?;
        output::note(format_args!("wrote {}", page.display()));
    }
    Ok(Verdict::Held)
}

impl Args {
    fn page(&self) -> Option<PathBuf> {
        let name = Path::new(self.table.file_name().unwrap_or_default()).with_extension("html");
        self.html.clone().map(|given| given.unwrap_or_else(|| Path::new("reports").join(name)))
    }

    fn scope(&self, in_full: bool) -> Result<Scope, Problem> {
        let from = time_option("--from", &self.from, &self.tz)?.unwrap_or_else(now);
        let until = time_option("--until", &self.until, &self.tz)?;
        let until = until.unwrap_or_else(|| self.tz.add_days(from, DAYS_DEFAULT));
        if until <= from {
            let cause = format!("must be after --from, which is {}", self.tz.show(from));
            return Err(Problem::at("--until", cause));
        }
        let limit = if in_full { LIMIT_IN_FULL } else { LIMIT_FOR_PEOPLE };
        Ok(Scope { from, until, limit: self.limit.unwrap_or(limit) as usize })
    }

    /// The table and the old one, or the errors of both.
    fn read_tables(&self, rules: &Rules) -> Result<(Table, Option<Table>), InputError> {
        let old = self
            .against
            .as_deref()
            .filter(|old| !is_database(old))
            .map(|old| table::read(old, rules))
            .transpose();
        match (table::read(&self.table, rules), old) {
            (Err(InputError(new)), Err(InputError(old))) => Err(InputError([new, old].concat())),
            (new, old) => Ok((new?, old?)),
        }
    }
}

/// Buffered, since a large table can earn a warning a row.
fn warn(warnings: &[Remark], file: &Path) {
    let mut stderr = BufWriter::new(io::stderr().lock());
    // There is nowhere left to report a failure of standard error.
    let _ = warnings
        .iter()
        .try_for_each(|remark| writeln!(stderr, "warning: {}", remark.in_file(file)));
}
