//! A listing for people, in the server's zone.

use std::io::{self, Write};

use crate::activity::{RowChange, Window};
use crate::cli::dates_args::waits_for;
use crate::input::printable;
use crate::input::table::{ListedActivity, ListedChange, ListedHook, Listing};
use crate::report::counted;
use crate::time::Zone;

pub(super) fn write(out: &mut dyn Write, listing: &Listing, zone: &Zone) -> io::Result<()> {
    for activity in &listing.activities {
        write_activity(out, activity, zone)?;
        activity.hooks.iter().try_for_each(|hook| write_hook(out, hook, zone))?;
        writeln!(out)?;
    }
    let (from, until) = (zone.show(listing.from), zone.show(listing.until));
    let rows = counted(listing.activities.len() as u64, "valid row");
    let warnings = counted(listing.warnings.len() as u64, "warning");
    writeln!(out, "{rows}, {warnings}; listed from {from} until {until}, {}", zone.name())?;
    match listing.changes.as_deref() {
        None => Ok(()),
        Some([]) => writeln!(out, "\nThis edit changes nothing."),
        Some(changes) => {
            writeln!(out, "\nThis edit, applied at {from}:")?;
            changes.iter().try_for_each(|change| write_change(out, change))
        }
    }
}

fn write_activity(out: &mut dyn Write, activity: &ListedActivity, zone: &Zone) -> io::Result<()> {
    let ListedActivity { id, name, kind, start_words, end_words, windows, .. } = activity;
    let kind = if kind.is_empty() { String::new() } else { format!(" ({})", printable(kind)) };
    writeln!(out, "{}{kind}", format!("{id} {}", printable(name)).trim_end())?;
    writeln!(out, "  starts {}\n  ends {}", printable(start_words), printable(end_words))?;
    let show = |&Window { start, end }: &Window| {
        format!(
            "{} to {}  {}",
            zone.show_with_weekday(start),
            zone.show_with_weekday(end),
            end - start
        )
    };
    windows.iter().try_for_each(|window| writeln!(out, "    {}", show(window)))?;
    match (activity.waiting, &activity.next) {
        _ if activity.truncated => writeln!(out, "    ..."),
        _ if !windows.is_empty() => Ok(()),
        (Some(anchor), _) => writeln!(out, "    {}", waits_for(anchor)),
        (None, Some(next)) => {
            writeln!(out, "    no window in this range; the next is {}", show(next))
        }
        (None, None) => writeln!(out, "    no window in this range or after it"),
    }
}

fn write_hook(out: &mut dyn Write, hook: &ListedHook, zone: &Zone) -> io::Result<()> {
    writeln!(out, "  hook {}, {}", printable(&hook.name), printable(&hook.words))?;
    hook.times
        .iter()
        .try_for_each(|&time| writeln!(out, "    {}", zone.show_with_weekday(time)))?;
    if hook.truncated { writeln!(out, "    ...") } else { Ok(()) }
}

fn write_change(out: &mut dyn Write, listed: &ListedChange) -> io::Result<()> {
    let row = match listed.change.row {
        RowChange::Added => "added",
        RowChange::Changed => "changed",
        RowChange::Removed => "removed",
        RowChange::Kept => "kept",
    };
    writeln!(out, "  {row:<7}  {}", listed.words)
}
