//! The next-fire engine: first the next matching clock reading, then the instant that it means.

use std::ops::ControlFlow::{self, Break, Continue};

use super::month::{DAY_COUNT, Month};
use super::{Cron, first_from};
use crate::time::{Local, SECS_PER_DAY, Time, Zone};

/// No change of the clocks has moved them further than this.
const SHIFT_MAX: i64 = 2 * SECS_PER_DAY;

// Each loop here is a function apart, after a first try: most searches never come round again.
impl Cron {
    pub fn next(&self, after: Time, zone: &Zone) -> Option<Time> {
        let from = after.secs() + 1;
        let fire = match zone.offset_for_good(from - SHIFT_MAX) {
            Some(offset) => self.next_reading(from + offset)? - offset,
            None => self.next_across_changes(from, zone)?,
        };
        Some(Time::from_secs(fire))
    }

    #[inline(never)]
    fn next_across_changes(&self, mut from: i64, zone: &Zone) -> Option<i64> {
        loop {
            match self.search_period(from, zone) {
                Break(fire) => return fire,
                Continue(later) => from = later,
            }
        }
    }

    /// Searches the period of constant offset that contains `from`.
    #[inline(never)]
    fn search_period(&self, from: i64, zone: &Zone) -> ControlFlow<Option<i64>, i64> {
        let period = zone.period(from);
        let mut reading = from + period.offset;
        if !self.round_the_clock() {
            // Carry on from the reading at which the clocks changed: what they skipped is due
            // at the change, and what they repeat has had its turn.
            let at_change = period.start + period.offset_before;
            reading = if from == period.start { at_change } else { reading.max(at_change) };
        }
        match self.next_reading(reading).map(|found| from.max(found - period.offset)) {
            Some(fire) if fire < period.end => Break(Some(fire)),
            // The clocks may be about to go back over readings before the search began.
            _ if period.end - SHIFT_MAX < from => Continue(period.end),
            Some(fire) => Continue(period.end.max(fire - SHIFT_MAX)),
            None => Break(None),
        }
    }

    /// The first matching reading from `from` on, unless the expression follows the clocks.
    pub fn fixed_reading(&self, from: Local) -> Option<Local> {
        self.next_reading(from.secs()).filter(|_| !self.round_the_clock()).map(Local::from_secs)
    }

    /// The first matching reading at or after `from`, both in seconds since 1970.
    #[inline(always)]
    pub(super) fn next_reading(&self, from: i64) -> Option<i64> {
        let from = from.max(0) as u64;
        let today = from / SECS_PER_DAY as u64;
        let today = (today < DAY_COUNT.into()).then_some(today as u32)?;
        let mut day = self.next_day(today)?;
        let mut second = self.first_second_of_day;
        if day == today {
            match self.next_second_of_day((from % SECS_PER_DAY as u64) as u32) {
                Some(later) => second = later,
                None => day = self.next_day(Some(today + 1).filter(|day| *day < DAY_COUNT)?)?,
            }
        }
        Some(i64::from(day) * SECS_PER_DAY + i64::from(second))
    }

    #[inline(always)]
    fn next_second_of_day(&self, from: u32) -> Option<u32> {
        let hour = from / 3_600;
        if self.hours >> hour & 1 == 1 {
            let (minute, second) = (from / 60 - hour * 60, from % 60);
            if self.minutes >> minute & 1 == 1
                && let Some(later) = first_from(self.seconds, second)
            {
                return Some(from - second + later);
            }
            if let Some(minute) = first_from(self.minutes, minute + 1) {
                return Some(hour * 3_600 + minute * 60 + self.seconds.trailing_zeros());
            }
        }
        first_from(self.hours, hour + 1).map(|hour| hour * 3_600 + self.first_second_of_hour)
    }

    /// `from` must be under [`DAY_COUNT`].
    #[inline(always)]
    fn next_day(&self, from: u32) -> Option<u32> {
        if self.daily {
            return Some(from);
        }
        let month = Month::containing(from);
        let allowed =
            self.months >> month.of_year & 1 == 1 && self.years.contains(month.year.into());
        let this_month = allowed.then(|| self.day_in(month, from - month.first_day)).flatten();
        this_month.or_else(|| self.first_day_after(month))
    }

    #[inline(always)]
    fn day_in(&self, month: &Month, passed: u32) -> Option<u32> {
        first_from(self.days_by_shape.within(month.shape), passed).map(|day| month.first_day + day)
    }

    #[inline(never)]
    fn first_day_after(&self, mut month: &Month) -> Option<u32> {
        loop {
            let year = u32::from(month.year);
            month = match first_from(self.months, u32::from(month.of_year) + 1) {
                Some(later) if self.years.contains(year) => Month::new(year, later),
                _ => Month::new(self.years.first_from(year + 1)?, self.months.trailing_zeros()),
            };
            if let Some(day) = self.day_in(month, 0) {
                return Some(day);
            }
        }
    }
}
