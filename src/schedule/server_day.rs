//! Days since the server opened or merged: `open day 3 12:00`, `merge day 1 00:00`, `59 59 12 1 *`.

use super::compiled::Form;
use super::cron::{self, clock};
use super::{Anchor, Context, Dates, DayBase, Fire, Parsed, ScheduleError};
use crate::time::{Local, Span, time_of_day};

#[derive(Clone, Copy)]
pub(super) struct ServerDay {
    anchor: Anchor,
    day: i64,
    base: DayBase,
    time: Span,
    spelling: Spelling,
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Words,
    Fields,
}

impl PartialEq for ServerDay {
    fn eq(&self, other: &ServerDay) -> bool {
        (self.anchor, self.since_midnight()) == (other.anchor, other.since_midnight())
    }
}

impl ServerDay {
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// From the midnight that began the anchor's day, by the clock on the wall.
    fn since_midnight(&self) -> Span {
        Span::from_days(self.day - self.base as i64) + self.time
    }

    pub fn reading(&self, dates: &Dates) -> Option<Local> {
        let anchor = if self.anchor == Anchor::Opening { dates.opened } else { dates.merged };
        Some(dates.zone.local(anchor?).midnight() + self.since_midnight())
    }

    pub fn fire(&self, dates: &Dates) -> Fire {
        let reading = self.reading(dates);
        reading.map_or(Fire::Waiting(self.anchor), |local| Fire::At(dates.zone.instant(local)))
    }

    pub fn describe(&self) -> String {
        let distance = match self.day - self.base as i64 {
            0 => "the day of".to_owned(),
            1 => "the day after".to_owned(),
            days => format!("{days} days after"),
        };
        format!("at {} on day {}, {distance} {}", clock(self.time.secs()), self.day, self.anchor)
    }

    pub fn unix_reading(&self) -> Option<String> {
        let secs = self.time.secs();
        let fields = format!("{} {} {} {} *", secs % 60, secs / 60 % 60, secs / 3_600, self.day);
        (self.spelling == Spelling::Fields).then(|| cron::describe_unix(&fields))?
    }
}

pub(super) fn parse(text: &str, context: Context) -> Parsed {
    let day = in_words(text, context).or_else(|| in_fields(text, context))?;
    Some(day.and_then(in_range).map(|day| Form::ServerDay(day).into()))
}

fn in_words(text: &str, context: Context) -> Option<Result<ServerDay, ScheduleError>> {
    let (anchor, rest) = [(Anchor::Opening, "open day"), (Anchor::Merge, "merge day")]
        .into_iter()
        .find_map(|(anchor, words)| Some((anchor, text.strip_prefix(words)?.trim_start())))?;
    let (day, time) = rest.split_once(' ').unwrap_or((rest, ""));
    let Some(day) = number(day) else {
        let error = ScheduleError::invalid(format!("{day:?} is not the number of a day"));
        return Some(Err(error.suggest("write it like `open day 3 12:00`")));
    };
    let time = match time {
        "" => context.implied_time(text),
        _ => time_of_day(time).map_err(ScheduleError::from),
    };
    let base = context.settings.day_base;
    Some(time.map(|time| ServerDay { anchor, day, base, time, spelling: Spelling::Words }))
}

fn in_fields(text: &str, context: Context) -> Option<Result<ServerDay, ScheduleError>> {
    let mut fields = text.strip_suffix(" *")?.split(' ').map(number);
    let (second, minute) = (fields.next()??, fields.next()??);
    let (hour, day) = (fields.next()??, fields.next()??);
    if fields.next().is_some() {
        return None;
    }
    for (name, value, max) in [("second", second, 59), ("minute", minute, 59), ("hour", hour, 23)] {
        if value > max {
            let error = ScheduleError::invalid(format!("{name} {value} is outside 0-{max}"));
            return Some(Err(error.suggest("the fields are `second minute hour day *`")));
        }
    }
    Some(Ok(ServerDay {
        anchor: Anchor::Opening,
        day,
        base: context.settings.day_base,
        time: Span::from_secs(hour * 3_600 + minute * 60 + second),
        spelling: Spelling::Fields,
    }))
}

fn in_range(day: ServerDay) -> Result<ServerDay, ScheduleError> {
    if day.day < day.base as i64 {
        let cause = format!("there is no day 0: {} is on day 1", day.anchor);
        let fix = "count from 1, or set day_base = 0 if the table counts from 0";
        return Err(ScheduleError::invalid(cause).suggest(fix));
    }
    if day.since_midnight() > Span::LIMIT {
        let cause = format!("day {} is over the limit of 100 years", day.day);
        return Err(ScheduleError::invalid(cause));
    }
    Ok(day)
}

fn number(text: &str) -> Option<i64> {
    cron::is_number(text).then(|| text.parse().ok())?
}
