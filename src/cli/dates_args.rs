//! Options that take a time, and those of `next` and `check` for the server's dates.

use std::time::SystemTime;

use crate::input::Problem;
use crate::schedule::{Anchor, DateOnlyEnd, Dates, DayBase, Settings};
use crate::time::{Span, Time, Zone};

#[derive(clap::Args)]
pub(super) struct DatesArgs {
    /// When the server opened
    #[arg(long, value_name = "TIME")]
    opened: Option<String>,
    /// When the server last merged
    #[arg(long, value_name = "TIME")]
    merged: Option<String>,
    /// The number of the day on which the server opens or merges
    #[arg(long, value_name = "0|1", default_value = "1", value_parser = day_base)]
    day_base: DayBase,
}

impl DatesArgs {
    pub fn dates(&self, zone: Zone) -> Result<Dates, Problem> {
        let opened = time_option("--opened", &self.opened, &zone)?;
        let merged = time_option("--merged", &self.merged, &zone)?;
        Ok(Dates { zone, opened, merged })
    }

    pub fn settings(&self, date_only_end: DateOnlyEnd) -> Settings {
        Settings { day_base: self.day_base, date_only_end }
    }
}

fn day_base(text: &str) -> Result<DayBase, &'static str> {
    DayBase::try_from(text.parse().unwrap_or(u8::MAX))
}

pub(super) fn time_option(
    option: &str,
    text: &Option<String>,
    zone: &Zone,
) -> Result<Option<Time>, Problem> {
    text.as_deref()
        .map(|text| zone.parse(text).map_err(|error| Problem::at(option, error)))
        .transpose()
}

/// The real time, to the second.
pub(super) fn now() -> Time {
    Time::from_secs(Span::from(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()).secs())
}

/// What to do about a schedule that waits.
pub(super) fn waits_for(anchor: Anchor) -> String {
    let remedy = match anchor {
        Anchor::Opening => "give --opened",
        Anchor::Merge => "give --merged",
        Anchor::Start | Anchor::End => "`liveops check` lists its times for a row",
    };
    format!("waits for {anchor}, which is not set: {remedy}")
}
