//! The next-fire engine: first the next matching clock reading, then the instant that it means.

use super::field::MONTH;
use super::month::{DAY_COUNT, Month};
use super::{Cron, Days, Years, first_from};
use crate::time::{Local, SECS_PER_DAY, Time, Zone};

/// No change of the clocks has moved them further than this.
const SHIFT_MAX: i64 = 2 * SECS_PER_DAY;

impl Cron {
    /// Searches one period of constant offset at a time.
    pub fn next(&self, after: Time, zone: &Zone) -> Option<Time> {
        let mut from = after.secs() + 1;
        loop {
            let period = zone.period(from);
            let mut reading = from + period.offset;
            if !self.round_the_clock() {
                // Carry on from the reading at which the clocks changed: what they skipped is due
                // at the change, and what they repeat has had its turn.
                let at_change = period.start + period.offset_before;
                reading = if from == period.start { at_change } else { reading.max(at_change) };
            }
            let fire = self.next_reading(reading).map(|found| from.max(found - period.offset));
            from = match fire {
                Some(fire) if fire < period.end => return Some(Time::from_secs(fire)),
                // The clocks may be about to go back over readings before the search began.
                _ if period.end - SHIFT_MAX < from => period.end,
                Some(fire) => period.end.max(fire - SHIFT_MAX),
                None => return None,
            };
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
        let today = u32::try_from(from / SECS_PER_DAY as u64).ok()?;
        let later_today = self.next_time_of_day((from % SECS_PER_DAY as u64) as u32);
        let day = self.next_day(today + u32::from(later_today.is_none()))?;
        let time = later_today.filter(|_| day == today).unwrap_or_else(|| self.first_time_of_day());
        Some(i64::from(day) * SECS_PER_DAY + i64::from(time))
    }

    #[inline]
    fn first_time_of_day(&self) -> u32 {
        self.hours.trailing_zeros() * 3_600 + self.first_time_of_hour()
    }

    #[inline]
    fn first_time_of_hour(&self) -> u32 {
        self.minutes.trailing_zeros() * 60 + self.seconds.trailing_zeros()
    }

    #[inline(always)]
    fn next_time_of_day(&self, from: u32) -> Option<u32> {
        let (hour, minute, second) = (from / 3_600, from / 60 % 60, from % 60);
        if self.hours >> hour & 1 == 1 {
            if self.minutes >> minute & 1 == 1
                && let Some(second) = first_from(self.seconds, second)
            {
                return Some(hour * 3_600 + minute * 60 + second);
            }
            if let Some(minute) = first_from(self.minutes, minute + 1) {
                return Some(hour * 3_600 + minute * 60 + self.seconds.trailing_zeros());
            }
        }
        first_from(self.hours, hour + 1).map(|hour| hour * 3_600 + self.first_time_of_hour())
    }

    #[inline(always)]
    fn next_day(&self, from: u32) -> Option<u32> {
        if from >= DAY_COUNT {
            return None;
        }
        if self.days == Days::EVERY && self.months == MONTH.all() && self.years == Years::ALL {
            return Some(from);
        }
        let mut month = Month::containing(from);
        let mut passed = from - month.first_day;
        loop {
            let (year, of_year) = (u32::from(month.year), u32::from(month.of_year));
            let in_year = self.years.contains(year);
            if in_year
                && self.months >> of_year & 1 == 1
                && let Some(day) = first_from(self.days.within(month), passed)
            {
                return Some(month.first_day + day);
            }
            month = match first_from(self.months, of_year + 1) {
                Some(later) if in_year => Month::new(year, later),
                _ => Month::new(self.years.first_from(year + 1)?, self.months.trailing_zeros()),
            };
            passed = 0;
        }
    }
}
