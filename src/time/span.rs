//! A signed length of time.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};
use std::str::FromStr;
use std::time::Duration;

use super::{TimeError, text_or_micros};

/// Microseconds of elapsed time. A day here is always 24 hours. Arithmetic saturates.
///
/// ```
/// use liveops_sim::time::Span;
///
/// assert_eq!("1h30m".parse(), Ok(Span::from_mins(90)));
/// assert_eq!(Span::from_secs(-61).to_string(), "-1m1s");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(i64);

text_or_micros!(Span, "a length of time with its unit, such as \"10m\" or \"9d\"", {"type": "string", "examples": ["200ms", "1h30m", "9d"]});

impl Span {
    pub const ZERO: Span = Span(0);
    /// The longest span that text may name.
    pub const LIMIT: Span = Span::from_days(36_525);

    pub const fn from_micros(micros: i64) -> Span {
        Span(micros)
    }

    pub const fn from_millis(millis: i64) -> Span {
        Span(millis.saturating_mul(1_000))
    }

    pub const fn from_secs(secs: i64) -> Span {
        Span(secs.saturating_mul(1_000_000))
    }

    pub const fn from_mins(mins: i64) -> Span {
        Span::from_secs(mins.saturating_mul(60))
    }

    pub const fn from_hours(hours: i64) -> Span {
        Span::from_secs(hours.saturating_mul(3_600))
    }

    pub const fn from_days(days: i64) -> Span {
        Span::from_secs(days.saturating_mul(86_400))
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    pub const fn millis(self) -> i64 {
        self.0 / 1_000
    }

    pub const fn secs(self) -> i64 {
        self.0 / 1_000_000
    }

    pub const fn secs_f64(self) -> f64 {
        self.0 as f64 / 1e6
    }

    #[must_use]
    pub const fn abs(self) -> Span {
        Span(self.0.saturating_abs())
    }

    #[must_use]
    pub const fn scaled(self, factor: f64) -> Span {
        Span((self.0 as f64 * factor) as i64)
    }

    /// A negative span becomes zero.
    pub fn to_duration(self) -> Duration {
        Duration::from_micros(self.0.max(0) as u64)
    }
}

impl From<Duration> for Span {
    fn from(duration: Duration) -> Span {
        Span(duration.as_micros().try_into().unwrap_or(i64::MAX))
    }
}

impl FromStr for Span {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Span, TimeError> {
        // Lower case, so that `10M` is ten minutes and not ten months.
        let signed = text.trim().to_lowercase();
        let unsigned = signed.strip_prefix(['-', '+']).unwrap_or(&signed);
        let span: Span = humantime::parse_duration(unsigned)
            .map_err(|_| {
                TimeError(format!(
                    "{text:?} is not a length of time; write it like 200ms, 10m, 1h30m or 9d"
                ))
            })?
            .into();
        if span > Span::LIMIT {
            return Err(TimeError(format!("{text:?} is over the limit of 100 years")));
        }
        Ok(if signed.starts_with('-') { -span } else { span })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [(&str, Span); 6] = [
            ("d", Span::from_days(1)),
            ("h", Span::from_hours(1)),
            ("m", Span::from_mins(1)),
            ("s", Span::from_secs(1)),
            ("ms", Span::from_millis(1)),
            ("us", Span::from_micros(1)),
        ];
        match self.0 {
            0 => return formatter.write_str("0s"),
            ..0 => formatter.write_str("-")?,
            _ => {}
        }
        let mut rest = self.abs().0;
        for (name, Span(unit)) in UNITS {
            if rest >= unit {
                write!(formatter, "{}{name}", rest / unit)?;
                rest %= unit;
            }
        }
        Ok(())
    }
}

impl Add for Span {
    type Output = Span;
    #[inline]
    fn add(self, other: Span) -> Span {
        Span(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Span {
    #[inline]
    fn add_assign(&mut self, other: Span) {
        *self = *self + other;
    }
}

impl Sub for Span {
    type Output = Span;
    #[inline]
    fn sub(self, other: Span) -> Span {
        Span(self.0.saturating_sub(other.0))
    }
}

impl Neg for Span {
    type Output = Span;
    #[inline]
    fn neg(self) -> Span {
        Span(self.0.saturating_neg())
    }
}

impl Mul<i64> for Span {
    type Output = Span;
    #[inline]
    fn mul(self, times: i64) -> Span {
        Span(self.0.saturating_mul(times))
    }
}

impl Div<i64> for Span {
    type Output = Span;
    #[inline]
    fn div(self, parts: i64) -> Span {
        Span(self.0 / parts)
    }
}
