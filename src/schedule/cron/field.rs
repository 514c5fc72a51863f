//! The grammar that all fields share: lists of values, ranges and steps.

use std::ops::RangeInclusive;

use super::years::Years;
use crate::schedule::ScheduleError;
use crate::time::{MONTH_NAMES, WEEKDAY_NAMES, YEARS, position_of_name};

pub(super) const SECOND: Field = Field { name: "second", min: 0, max: 59, names: &[] };
pub(super) const MINUTE: Field = Field { name: "minute", min: 0, max: 59, names: &[] };
pub(super) const HOUR: Field = Field { name: "hour", min: 0, max: 23, names: &[] };
pub(super) const DAY_OF_MONTH: Field = Field { name: "day of month", min: 1, max: 31, names: &[] };
pub(super) const MONTH: Field = Field { name: "month", min: 1, max: 12, names: &MONTH_NAMES };
pub(super) const WEEKDAY: Field = Field { name: "weekday", min: 1, max: 7, names: &WEEKDAY_NAMES };
pub(super) const YEAR: Field =
    Field { name: "year", min: *YEARS.start() as u32, max: *YEARS.end() as u32, names: &[] };

/// How a dialect spells months and weekdays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    /// `MON` only. Quartz itself reads `MONDAY-FRIDAY` as Monday.
    Short,
    /// `MON`, `TUES` and `MONDAY`.
    Any,
}

/// Values that leave a field count from its `min`.
pub(super) struct Field {
    pub name: &'static str,
    pub min: u32,
    max: u32,
    pub names: &'static [&'static str],
}

/// One item of a list. `last` is under `first` when the range wraps.
struct Range {
    first: u32,
    last: u32,
    step: u32,
}

impl Field {
    pub const fn width(&self) -> u32 {
        self.max - self.min + 1
    }

    pub const fn all(&self) -> u64 {
        (1 << self.width()) - 1
    }

    /// Reads any field but the year.
    #[inline(always)]
    pub fn set(&self, text: &[u8], names: Names) -> Result<u64, ScheduleError> {
        // Most fields are a star or one small number.
        let value = match *text {
            [b'*'] => return Ok(self.all()),
            [ones @ b'0'..=b'9'] => ones - b'0',
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => (tens - b'0') * 10 + (ones - b'0'),
            _ => return self.list(text, names),
        };
        self.position(value.into(), text).map(|position| 1 << position)
    }

    #[inline(never)]
    fn list(&self, text: &[u8], names: Names) -> Result<u64, ScheduleError> {
        let mut set = 0;
        for item in text.split(|&byte| byte == b',') {
            let Range { first, last, step } = self.range(item, names)?;
            let last = if last < first { last + self.width() } else { last };
            // Laid out over two turns of the field, then folded onto one.
            let turns = match step {
                1 => (2_u128 << last) - (1 << first),
                _ => (first..=last).step_by(step as usize).fold(0, |set, bit| set | 1 << bit),
            };
            set |= (turns | turns >> self.width()) as u64;
        }
        Ok(set & self.all())
    }

    #[inline(always)]
    pub fn years(text: &[u8]) -> Result<Years, ScheduleError> {
        if text == b"*" { Ok(Years::ALL) } else { Field::list_of_years(text) }
    }

    #[inline(never)]
    fn list_of_years(text: &[u8]) -> Result<Years, ScheduleError> {
        let mut years = Years::NONE;
        for item in text.split(|&byte| byte == b',') {
            let Range { first, last, step } = YEAR.range(item, Names::Short)?;
            if last < first {
                return Err(YEAR.error(item, "runs backwards"));
            }
            (first..=last).step_by(step as usize).for_each(|year| years.insert(year));
        }
        Ok(years)
    }

    #[inline(always)]
    fn range(&self, item: &[u8], names: Names) -> Result<Range, ScheduleError> {
        let (values, step) = match split_once(item, b'/') {
            Some((values, step)) => (values, Some(self.count(step, "the step", 1..=self.max)?)),
            None => (item, None),
        };
        let top = self.width() - 1;
        let (first, last) = match (values, split_once(values, b'-')) {
            (b"*", _) => (0, top),
            (b"", _) if step.is_some() => (0, top),
            (_, Some(([], _) | (_, []))) => return Err(self.unreadable(item)),
            (_, Some((from, to))) => {
                let range = (self.single(from, names)?, self.single(to, names)?);
                if from[0].is_ascii_digit() != to[0].is_ascii_digit() {
                    return Err(self.error(item, "mixes a name and a number"));
                }
                range
            }
            (_, None) => {
                let first = self.single(values, names)?;
                (first, if step.is_some() { top } else { first })
            }
        };
        Ok(Range { first, last, step: step.unwrap_or(1) })
    }

    /// One number or name.
    #[inline(always)]
    pub fn single(&self, text: &[u8], names: Names) -> Result<u32, ScheduleError> {
        if let Some(value) = number(text) {
            return self.position(value, text);
        }
        let position = match (text, names) {
            (&[a, b, c], _) => self.names.iter().position(
                |name| matches!(*name.as_bytes(), [x, y, z, ..] if [x | 0x20, y, z] == [a, b, c]),
            ),
            (_, Names::Any) => position_of_name(&String::from_utf8_lossy(text), self.names),
            (_, Names::Short) => None,
        };
        position.map(|position| position as u32).ok_or_else(|| self.unreadable(text))
    }

    #[inline]
    fn position(&self, value: u32, text: &[u8]) -> Result<u32, ScheduleError> {
        if (self.min..=self.max).contains(&value) {
            Ok(value - self.min)
        } else {
            Err(self.outside(text))
        }
    }

    /// A number inside a field that is not one of its values.
    #[inline]
    pub fn count(
        &self,
        text: &[u8],
        what: &str,
        range: RangeInclusive<u32>,
    ) -> Result<u32, ScheduleError> {
        number(text).filter(|count| range.contains(count)).ok_or_else(|| {
            let (name, min, max, text) = (self.name, range.start(), range.end(), quoted(text));
            ScheduleError::invalid(format!("{name}: {what} must be {min} to {max}, not {text}"))
        })
    }

    #[cold]
    fn outside(&self, text: &[u8]) -> ScheduleError {
        let Field { name, min, max, .. } = self;
        let value = String::from_utf8_lossy(text);
        let error = ScheduleError::invalid(format!("{name} {value} is outside {min}-{max}"));
        if self.names == WEEKDAY_NAMES { error.suggest("Sunday is 1, or `SUN`") } else { error }
    }

    #[cold]
    pub fn unreadable(&self, text: &[u8]) -> ScheduleError {
        let error = self.error(text, "cannot be read");
        let word = String::from_utf8_lossy(text);
        match position_of_name(&word, self.names) {
            _ if text.is_empty() => {
                ScheduleError::invalid(format!("{}: a value is missing", self.name))
            }
            Some(position) => {
                error.suggest(format!("write `{}`", short_name(self.names[position])))
            }
            None if word == "?" => error.suggest("`?` stands alone, in one of the two day fields"),
            None if word.contains(['l', 'w', '#']) => {
                error.suggest("`L`, `W` and `#` stand alone in a day field, as in `15W` or `FRI#3`")
            }
            None => error.suggest("use a value, a range `a-b`, a step `a/n`, a list `a,b` or `*`"),
        }
    }

    #[cold]
    fn error(&self, text: &[u8], problem: &str) -> ScheduleError {
        ScheduleError::invalid(format!("{} {} {problem}", self.name, quoted(text)))
    }
}

pub(super) fn short_name(name: &str) -> String {
    name[..3].to_ascii_uppercase()
}

fn quoted(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(text).to_uppercase())
}

pub fn is_number(text: &str) -> bool {
    number(text.as_bytes()).is_some()
}

/// Digits only. Too many of them saturate, which is out of every range.
#[inline]
fn number(text: &[u8]) -> Option<u32> {
    let push = |value: u32, byte: &u8| {
        byte.is_ascii_digit().then(|| value.saturating_mul(10).saturating_add((byte - b'0').into()))
    };
    if text.is_empty() { None } else { text.iter().try_fold(0, push) }
}

#[inline]
fn split_once(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let position = text.iter().position(|&byte| byte == separator)?;
    Some((&text[..position], &text[position + 1..]))
}
