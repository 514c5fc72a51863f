//! Dates and times as people write them: the one parser behind scenarios, options and table cells.

use std::ops::RangeInclusive;

use super::text::{MONTH_NAMES, WEEKDAY_NAMES, position_of_name};
use super::{Local, Span, Time};

/// The years in which something can be scheduled.
pub(crate) const YEARS: RangeInclusive<i64> = 1970..=2199;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    /// A day with no time, held as its midnight.
    Date(Local),
    Reading(Local),
    /// A reading that came with its offset.
    Instant(Time),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum DateError {
    #[error("{0}")]
    Invalid(String),
    #[error("the day or the month could come first; write {day_first} or {month_first}")]
    DayOrMonthFirst { day_first: Local, month_first: Local },
}

impl Written {
    /// Reads [tidy](super::tidy) text. `None` if it does not begin like a date.
    pub fn parse(text: &str) -> Option<Result<Written, DateError>> {
        let mut cursor = Cursor(text);
        let weekday = cursor.weekday();
        let date = cursor.date()?;
        // RFC 3339 holds in any year, so that every `Time` reads back as it prints.
        let in_utc = text.parse().ok().filter(|_| text.ends_with('z'));
        let instant = |error| in_utc.map(Written::Instant).ok_or(error);
        Some(cursor.rest_of(date, weekday).or_else(instant))
    }
}

/// Reads all of `text` as a time of day, from `0:00` to `24:00`.
pub(crate) fn time_of_day(text: &str) -> Result<Span, DateError> {
    let mut cursor = Cursor(text);
    let time = cursor.time_of_day()?;
    cursor.end().map(|()| time)
}

/// A date's numbers, before they are known to name a day.
#[derive(Clone, Copy)]
enum Date {
    Ordered { year: i64, month: i64, day: i64 },
    YearLast { first: i64, second: i64, year: i64 },
    ShortYear,
}

impl Date {
    fn midnight(self, time: Span) -> Result<Local, DateError> {
        match self {
            Date::Ordered { year, month, day } => midnight(year, month, day),
            Date::YearLast { first, second, year } => {
                match (midnight(year, second, first), midnight(year, first, second)) {
                    (Ok(one), Ok(other)) if one != other => Err(DateError::DayOrMonthFirst {
                        day_first: one + time,
                        month_first: other + time,
                    }),
                    (day_first, month_first) if first > 12 => day_first.or(month_first),
                    (_, month_first) => month_first,
                }
            }
            Date::ShortYear => invalid("the year needs four digits, as in 2027-05-01"),
        }
    }
}

fn midnight(year: i64, month: i64, day: i64) -> Result<Local, DateError> {
    if !YEARS.contains(&year) {
        return invalid(format!("the year {year} is outside {}-{}", YEARS.start(), YEARS.end()));
    }
    match (Local::from_date(year, month, day), MONTH_NAMES.get((month - 1) as usize)) {
        (Some(midnight), _) => Ok(midnight),
        (None, Some(name)) => invalid(format!("{name} {year} has no day {day}")),
        (None, None) => invalid(format!("there is no month {month}")),
    }
}

fn invalid<T>(cause: impl Into<String>) -> Result<T, DateError> {
    Err(DateError::Invalid(cause.into()))
}

/// What is left to read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn date(&mut self) -> Option<Date> {
        self.attempt(Cursor::numeric_date).or_else(|| self.attempt(Cursor::named_date))
    }

    /// `2027-05-01`, `2027/5/1`, `2027年5月1日`, `31.5.2027`.
    fn numeric_date(&mut self) -> Option<Date> {
        let (first, first_digits) = self.number()?;
        let (second, (third, third_digits));
        if self.eat(&["年", " 年"]).is_some() {
            second = self.padded_number("月")?;
            (third, third_digits) =
                (self.padded_number("日").or_else(|| self.padded_number("号"))?, 0);
        } else {
            let separator = self.eat(&["-", "/", "."])?;
            second = self.number()?.0;
            self.eat(&[separator])?;
            (third, third_digits) = self.number()?;
        }
        Some(match (first_digits, third_digits) {
            (4.., _) => Date::Ordered { year: first, month: second, day: third },
            (_, 4..) => Date::YearLast { first, second, year: third },
            _ => Date::ShortYear,
        })
    }

    /// `1 May 2027`, `01-May-2027`, `May 1st, 2027`.
    fn named_date(&mut self) -> Option<Date> {
        let day_before = self.attempt(Cursor::day_of_named_date);
        let month = position_of_name(self.word(), &MONTH_NAMES)? as i64 + 1;
        self.eat(&[". ", ", ", " ", "-", "/"])?;
        let day = day_before.or_else(|| self.day_of_named_date())?;
        let (year, digits) = self.number()?;
        Some(if digits < 4 { Date::ShortYear } else { Date::Ordered { year, month, day } })
    }

    fn day_of_named_date(&mut self) -> Option<i64> {
        let (day, _) = self.number()?;
        self.eat(&["st", "nd", "rd", "th"]);
        self.eat(&[". ", ", ", " ", "-", "/"]).map(|_| day)
    }

    /// The `Saturday, ` of a long date, counted from Sunday.
    fn weekday(&mut self) -> Option<usize> {
        self.attempt(|cursor| {
            let weekday = position_of_name(cursor.word(), &WEEKDAY_NAMES)?;
            cursor.eat(&[", ", " "]).map(|_| weekday)
        })
    }

    fn rest_of(mut self, date: Date, weekday: Option<usize>) -> Result<Written, DateError> {
        let machine_made = self.eat(&[" at ", ", ", " ", "t"]) == Some("t");
        let clock = self.0;
        let time = if self.0.is_empty() { None } else { Some(self.time_of_day()?) };
        // After hours and minutes alone, `-12:00` is more likely the end of a range.
        let is_range = clock.matches(':').count() == 2 && self.0.trim_start().starts_with('-');
        let offset = if is_range && !machine_made { None } else { self.attempt(Cursor::offset) };
        self.end()?;
        let midnight = date.midnight(time.unwrap_or_default())?;
        let actual = midnight.weekday();
        if let Some(stated) = weekday.filter(|&stated| stated != actual) {
            let (actual, stated) = (WEEKDAY_NAMES[actual], WEEKDAY_NAMES[stated]);
            return invalid(format!("that day is a {actual}, not a {stated}"));
        }
        Ok(match (time, offset) {
            (None, _) => Written::Date(midnight),
            (Some(time), None) => Written::Reading(midnight + time),
            (Some(time), Some(offset)) => Written::Instant((midnight + time).instant(offset)),
        })
    }

    /// `9:30`, `09:30:15.250`, `9:30 pm`, `9pm`, `下午9:30`, `9点30分`.
    fn time_of_day(&mut self) -> Result<Span, DateError> {
        let written = self.0;
        let half_before = self.eat(&["上午 ", "下午 ", "上午", "下午"]);
        let clock = self.attempt(Cursor::clock).or_else(|| self.attempt(Cursor::chinese_clock));
        let bare_hour = if clock.is_none() { self.number() } else { None };
        let half = half_before.or_else(|| self.eat(&[" am", " pm", "am", "pm", " a.m.", " p.m."]));
        let (hour, minute, second) = match (clock, bare_hour, half) {
            (Some(clock), ..) => clock,
            (None, Some((hour, _)), Some(_)) => (hour, 0, Span::ZERO),
            _ => return invalid(format!("{written:?} is not a time of day like 10:00")),
        };
        let afternoon = half.is_some_and(|half| half.contains(['p', '下']));
        let hour_of_day = if half.is_some() { hour % 12 + 12 * i64::from(afternoon) } else { hour };
        let time = Span::from_mins(hour_of_day * 60 + minute) + second;
        let fits = minute < 60 && second < Span::from_mins(1) && time <= Span::from_days(1);
        if !fits || (half.is_some() && hour > 12) {
            return invalid(format!("there is no time of day {written:?}"));
        }
        Ok(time)
    }

    fn clock(&mut self) -> Option<(i64, i64, Span)> {
        let (hour, _) = self.number()?;
        let minute = self.attempt(Cursor::after_colon)?;
        let Some(second) = self.attempt(Cursor::after_colon) else {
            return Some((hour, minute, Span::ZERO));
        };
        let fraction = self.attempt(|cursor| cursor.eat(&[".", ","]).and_then(|_| cursor.number()));
        let micros = fraction.map_or(0, |(value, digits)| value * 1_000_000 / 10_i64.pow(digits));
        Some((hour, minute, Span::from_secs(second) + Span::from_micros(micros)))
    }

    fn after_colon(&mut self) -> Option<i64> {
        self.eat(&[": ", ":"])?;
        Some(self.number()?.0)
    }

    fn chinese_clock(&mut self) -> Option<(i64, i64, Span)> {
        let hour = self.padded_number("时").or_else(|| self.padded_number("点"))?;
        let minute = self.padded_number("分").unwrap_or(0);
        Some((hour, minute, Span::from_secs(self.padded_number("秒").unwrap_or(0))))
    }

    /// `Z`, `UTC`, `+08:00`, `+0800`, `UTC+8`.
    fn offset(&mut self) -> Option<Span> {
        self.eat(&[" "]);
        let utc = self.eat(&["z", "utc", "gmt"]);
        let Some(sign) = self.eat(&["+", "-"]) else {
            return utc.map(|_| Span::ZERO);
        };
        let (hours, minutes) = match self.number()? {
            (packed, 4) => (packed / 100, packed % 100),
            (hours, _) => (hours, self.attempt(Cursor::after_colon).unwrap_or(0)),
        };
        let offset = Span::from_mins(hours * 60 + minutes);
        (hours <= 14 && minutes < 60).then_some(if sign == "-" { -offset } else { offset })
    }

    fn end(self) -> Result<(), DateError> {
        match self.0.trim_start() {
            "" => Ok(()),
            rest => invalid(format!("{rest:?} is left over after the time")),
        }
    }

    /// Runs `read`, and moves on only if it succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Cursor<'a>) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn eat(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let choice = choices.iter().find(|choice| self.0.starts_with(**choice))?;
        self.0 = &self.0[choice.len()..];
        Some(choice)
    }

    fn word(&mut self) -> &'a str {
        let word;
        (word, self.0) =
            self.0.split_at(self.0.bytes().take_while(u8::is_ascii_alphabetic).count());
        word
    }

    /// A number of up to nine digits, and how many it had.
    fn number(&mut self) -> Option<(i64, u32)> {
        let digits = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let value = self.0[..digits].parse().ok().filter(|_| digits <= 9)?;
        self.0 = &self.0[digits..];
        Some((value, digits as u32))
    }

    /// A number and its unit, with or without spaces before each.
    fn padded_number(&mut self, unit: &'static str) -> Option<i64> {
        self.attempt(|cursor| {
            cursor.eat(&[" "]);
            let (value, _) = cursor.number()?;
            cursor.eat(&[" "]);
            cursor.eat(&[unit]).map(|_| value)
        })
    }
}
