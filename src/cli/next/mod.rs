//! `liveops next`.

mod batch;

use std::io::{self, Write};

use serde::Serialize;

use super::Verdict;
use super::dates_args::{DatesArgs, now, time_option, waits_for};
use super::output::{self, Failure};
use crate::input::{Problem, printable};
use crate::schedule::{Anchor, Chain, DateOnlyEnd, Dates, Role, Schedule, ScheduleError};
use crate::time::{Time, Zone};
use crate::world::Harness;

/// Say what a schedule expression means, and when it next fires
#[derive(clap::Args)]
#[command(after_help = "Example:\n  liveops next '0 0 20 ? * FRI#3' --tz Asia/Shanghai")]
pub(super) struct Args {
    /// The expression, in quotes
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    expr: Option<String>,
    /// Answer each line {"expr","tz","after"} of standard input with {"next"} or {"error"}
    #[arg(long)]
    batch: bool,
    /// The server's time zone
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    tz: Zone,
    /// List the fires strictly after this time [default: now]
    #[arg(long, value_name = "TIME")]
    after: Option<String>,
    /// How many fires to list
    #[arg(short = 'n', default_value_t = 5, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    count: u32,
    #[command(flatten)]
    server: DatesArgs,
    #[arg(long, value_enum, default_value_t = Parsers::Standard)]
    parser: Parsers,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Parsers {
    /// Every form of expression
    Standard,
    /// Quartz alone
    Quartz,
}

/// Everything about a question but its expression.
#[derive(Clone)]
struct Query {
    chain: Chain,
    dates: Dates,
    now: Time,
    after: Time,
    count: usize,
}

#[derive(Serialize)]
struct Answer {
    words: String,
    next: Vec<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<Anchor>,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let chain = match args.parser {
        Parsers::Standard => harness.chain(),
        Parsers::Quartz => Chain::quartz(),
    };
    let chain = chain.with_settings(args.server.settings(DateOnlyEnd::default()));
    let query = args.query(chain, args.tz.clone(), now())?;
    let Some(text) = &args.expr else {
        return batch::run(&args, &query).map(|()| Verdict::Held);
    };
    let schedule = query
        .compile(text)
        .map_err(|error| Problem { help: error.suggestion, ..Problem::at("", error.cause) })?;
    if let Some(unix) = schedule.unix_reading() {
        output::note(format_args!("note: read as days since opening; Unix cron would fire {unix}"));
    }
    let (words, next) = (schedule.describe(), query.fires(&schedule));
    if args.json {
        output::print_json(&Answer { words, next, waiting: query.waiting(&schedule) })?;
    } else {
        output::stream(|stdout| {
            writeln!(stdout, "{} ({})", printable(&words), query.dates.zone.name())?;
            write_fires(stdout, &next, query.waiting(&schedule), &query)
        })?;
    }
    Ok(Verdict::Held)
}

impl Args {
    fn query(&self, chain: Chain, zone: Zone, now: Time) -> Result<Query, Problem> {
        let after = time_option("--after", &self.after, &zone)?.unwrap_or(now);
        Ok(Query { chain, dates: self.server.dates(zone)?, now, after, count: self.count as usize })
    }
}

impl Query {
    fn compile(&self, text: &str) -> Result<Schedule, ScheduleError> {
        self.chain.compile(text, Role::Hook)
    }

    fn fires(&self, schedule: &Schedule) -> Vec<Time> {
        schedule.fires(self.after, &self.dates).take(self.count).collect()
    }

    fn waiting(&self, schedule: &Schedule) -> Option<Anchor> {
        schedule.next(self.after, &self.dates).waiting()
    }
}

fn write_fires(
    stdout: &mut dyn Write,
    fires: &[Time],
    waiting: Option<Anchor>,
    query: &Query,
) -> io::Result<()> {
    let zone = &query.dates.zone;
    for &fire in fires {
        writeln!(stdout, "  {}  {fire}", zone.show_with_weekday(fire))?;
    }
    match waiting {
        Some(anchor) => writeln!(stdout, "  {}", waits_for(anchor)),
        None if fires.len() == query.count => Ok(()),
        None if fires.is_empty() => {
            writeln!(stdout, "  never fires after {}", zone.show(query.after))
        }
        None => writeln!(stdout, "  then never again"),
    }
}
