//! Points on the wall clock and on the monotonic clock.

use std::fmt;
use std::ops::{Add, AddAssign, Range, Sub};
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Span, TimeError, text_or_micros};

/// An instant on the wall clock, in microseconds since 1970 UTC. It reads and prints as RFC 3339,
/// and converts to and from chrono's `DateTime<Utc>`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

text_or_micros!(Time, "an instant such as \"2027-05-01T10:00:00Z\"", {"type": "string", "format": "date-time"});

impl Time {
    pub const EPOCH: Time = Time(0);
    /// The start of the year 9999: later than anything that can be scheduled, and still printable.
    pub const MAX: Time = Time::from_secs(253_370_764_800);

    /// The years 1970 to 2199 in UTC, in which things can be scheduled.
    pub(crate) const SCHEDULABLE: Range<Time> = Time::EPOCH..Time::from_secs(7_258_118_400);

    pub const fn from_micros(micros: i64) -> Time {
        Time(micros)
    }

    pub const fn from_secs(secs: i64) -> Time {
        Time(secs.saturating_mul(1_000_000))
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    /// Whole seconds, rounded down.
    pub const fn secs(self) -> i64 {
        self.0.div_euclid(1_000_000)
    }

    pub(super) fn to_jiff(self) -> jiff::Timestamp {
        jiff::Timestamp::from_microsecond(self.0.clamp(-Time::MAX.0, Time::MAX.0))
            .expect("jiff covers the years -9999 to 9999")
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_jiff().fmt(formatter)
    }
}

impl FromStr for Time {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Time, TimeError> {
        let instant: jiff::Timestamp = text.trim().parse().map_err(|_| {
            TimeError(format!("{text:?} is not an RFC 3339 instant before the year 9999, such as 2027-05-01T10:00:00Z"))
        })?;
        Ok(Time(instant.as_microsecond()))
    }
}

impl From<DateTime<Utc>> for Time {
    #[inline]
    fn from(instant: DateTime<Utc>) -> Time {
        Time(instant.timestamp_micros())
    }
}

impl From<Time> for DateTime<Utc> {
    #[inline]
    fn from(time: Time) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(time.0.clamp(-Time::MAX.0, Time::MAX.0))
            .expect("chrono covers the years -9999 to 9999")
    }
}

/// An instant on a clock that never steps, in microseconds since its driver started.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Mono(i64);

impl Mono {
    pub const ZERO: Mono = Mono(0);
    pub const MAX: Mono = Mono(i64::MAX);

    pub const fn from_micros(micros: i64) -> Mono {
        Mono(micros)
    }

    /// The wall time that this is, for a driver that started at `start` and has a true clock.
    #[inline]
    pub(crate) fn after(self, start: Time) -> Time {
        start + (self - Mono::ZERO)
    }

    /// The first of some deadlines that may not be set.
    #[inline]
    pub fn earliest<const N: usize>(deadlines: [Option<Mono>; N]) -> Option<Mono> {
        let first =
            deadlines.iter().fold(Mono::MAX, |first, it| first.min(it.unwrap_or(Mono::MAX)));
        deadlines.iter().any(Option::is_some).then_some(first)
    }

    pub const fn micros(self) -> i64 {
        self.0
    }
}

/// Both clocks, read together by a driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Now {
    pub wall: Time,
    pub mono: Mono,
}

macro_rules! instant_arithmetic {
    ($name:ident) => {
        impl Add<Span> for $name {
            type Output = $name;
            #[inline]
            fn add(self, span: Span) -> $name {
                $name(self.0.saturating_add(span.micros()))
            }
        }

        impl AddAssign<Span> for $name {
            #[inline]
            fn add_assign(&mut self, span: Span) {
                *self = *self + span;
            }
        }

        impl Sub<Span> for $name {
            type Output = $name;
            #[inline]
            fn sub(self, span: Span) -> $name {
                $name(self.0.saturating_sub(span.micros()))
            }
        }

        impl Sub for $name {
            type Output = Span;
            #[inline]
            fn sub(self, earlier: $name) -> Span {
                Span::from_micros(self.0.saturating_sub(earlier.0))
            }
        }
    };
}

instant_arithmetic!(Time);
instant_arithmetic!(Mono);
