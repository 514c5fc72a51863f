//! What a clock on the wall reads, in no particular zone.

use std::fmt;
use std::ops::{Add, Sub};

use super::{Span, Time};

pub(crate) const SECS_PER_DAY: i64 = 86_400;

/// A clock reading, in microseconds since that clock read 1970-01-01 00:00. Every day has 24 hours
/// here; a [`Zone`](super::Zone) turns a reading into an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Local(Time);

impl Local {
    pub const fn from_secs(secs: i64) -> Local {
        Local(Time::from_secs(secs))
    }

    /// The midnight that begins a day, if there is such a day.
    pub fn from_date(year: i64, month: i64, day: i64) -> Option<Local> {
        let date = jiff::civil::Date::new(
            year.try_into().ok()?,
            month.try_into().ok()?,
            day.try_into().ok()?,
        );
        let since_epoch = date.ok()?.duration_since(jiff::civil::date(1970, 1, 1));
        Some(Local::from_secs(since_epoch.as_secs()))
    }

    /// What a clock that is `offset` ahead of UTC reads at `time`.
    pub fn at(time: Time, offset: Span) -> Local {
        Local(time + offset)
    }

    /// When a clock that is `offset` ahead of UTC shows this reading.
    pub fn instant(self, offset: Span) -> Time {
        self.0 - offset
    }

    pub const fn secs(self) -> i64 {
        self.0.secs()
    }

    pub const fn midnight(self) -> Local {
        Local::from_secs(self.secs().div_euclid(SECS_PER_DAY) * SECS_PER_DAY)
    }

    /// Counted from Sunday. 1970 began on a Thursday.
    pub const fn weekday(self) -> usize {
        (self.secs().div_euclid(SECS_PER_DAY) + 4).rem_euclid(7) as usize
    }

    pub fn whole_seconds(self) -> Local {
        Local::from_secs(self.secs())
    }
}

impl Add<Span> for Local {
    type Output = Local;
    fn add(self, span: Span) -> Local {
        Local(self.0 + span)
    }
}

impl Sub for Local {
    type Output = Span;
    fn sub(self, earlier: Local) -> Span {
        self.0 - earlier.0
    }
}

impl fmt::Display for Local {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reading = jiff::tz::Offset::UTC.to_datetime(self.0.to_jiff());
        write!(formatter, "{} {}", reading.date(), reading.time())
    }
}
