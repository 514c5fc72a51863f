//! Finds the times of a schedule that daylight saving skips or repeats.

use super::compiled::Form;
use super::{Dates, Relative, Schedule};
use crate::time::{Local, Span, Time, Zone};

/// A written time that the clocks do not show exactly once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClockChange {
    /// The reading never shows, so the fire moves to the instant of the change.
    Skipped { reading: String, fires: Time },
    /// The reading shows twice, and fires on the first pass.
    Repeated { reading: String, fires: Time },
}

impl Schedule {
    /// The first such time from `from` until `until`. A cron expression that runs round the clock
    /// has none, since it follows the clocks.
    pub fn clock_change(&self, from: Time, until: Time, dates: &Dates) -> Option<ClockChange> {
        match &*self.0 {
            Form::Cron(cron) => find(from, until, &dates.zone, |first| cron.fixed_reading(first)),
            Form::Reading(local) => find(from, until, &dates.zone, |_| Some(*local)),
            Form::ServerDay(day) => find(from, until, &dates.zone, |_| day.reading(dates)),
            Form::Instant(_) | Form::Relative(_) | Form::Custom(_) => None,
        }
    }
}

impl Relative {
    /// The first such time that counting calendar days lands on, from `from` until `until`.
    /// `anchor_from` gives the first start or end that it counts from, at or after an instant.
    pub fn clock_change(
        self,
        from: Time,
        until: Time,
        zone: &Zone,
        anchor_from: impl Fn(Time) -> Option<Time>,
    ) -> Option<ClockChange> {
        let days = Some(self.days).filter(|&days| days != 0).map(Span::from_days)?;
        find(from, until, zone, |first| {
            Some(zone.local(anchor_from(zone.instant(first + -days))?) + days)
        })
    }
}

/// `reading_from` gives a schedule's first reading at or after another, or its only one.
fn find(
    from: Time,
    until: Time,
    zone: &Zone,
    reading_from: impl Fn(Local) -> Option<Local>,
) -> Option<ClockChange> {
    let mut period = zone.period(from.secs());
    // A first pass comes before its change, by less than a day.
    while period.start <= (until + Span::from_days(1)).secs() {
        let [before, after] = [period.offset_before, period.offset]
            .map(|offset| Local::from_secs(period.start + offset));
        let affected = before.min(after)..before.max(after);
        let hit = reading_from(affected.start).filter(|reading| affected.contains(reading));
        if let Some(reading) = hit.filter(|&hit| (from..until).contains(&zone.instant(hit))) {
            let (fires, reading) = (zone.instant(reading), reading.to_string());
            return Some(if before < after {
                ClockChange::Skipped { reading, fires }
            } else {
                ClockChange::Repeated { reading, fires }
            });
        }
        if period.end == i64::MAX {
            break;
        }
        period = zone.period(period.end);
    }
    None
}
