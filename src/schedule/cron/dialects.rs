//! Quartz, cron without `?`, the shorthands, and the spellings that could be several of them.

use super::field::{Field, HOUR, MINUTE, MONTH, Names, SECOND, is_number, short_name};
use super::{Cron, Days, clock};
use crate::schedule::compiled::Form;
use crate::schedule::{Context, Parsed, Schedule, ScheduleError};
use crate::time::WEEKDAY_NAMES;

const ORDER: &str = "the fields are `second minute hour day-of-month month weekday [year]`";

/// The fields of an expression. A missing year is `*`.
#[derive(Clone, Copy)]
struct Fields<'a> {
    texts: [&'a str; 7],
    count: usize,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    fn split(text: &'a str) -> Fields<'a> {
        let mut fields = Fields { texts: ["*"; 7], count: 0 };
        let mut start = 0;
        for bytes in text.as_bytes().split(|&byte| byte == b' ') {
            if let Some(slot) = fields.texts.get_mut(fields.count) {
                *slot = &text[start..start + bytes.len()];
            }
            fields.count += 1;
            start += bytes.len() + 1;
        }
        fields
    }

    /// Whether the text is meant as cron at all, rather than as a form of the caller's.
    fn look_like_cron(&self) -> bool {
        let opens_field = |first: char| first.is_ascii_digit() || "*/?".contains(first);
        self.count >= 5 && self.texts[..2].iter().all(|text| text.starts_with(opens_field))
    }

    #[inline(always)]
    fn compile(&self, names: Names) -> Result<Cron, ScheduleError> {
        let [seconds, minutes, hours, day, months, weekday, years] = self.texts.map(str::as_bytes);
        let time =
            [SECOND.set(seconds, names)?, MINUTE.set(minutes, names)?, HOUR.set(hours, names)?];
        let days = match day {
            b"?" => Days::of_week(weekday, names)?,
            _ => Days::of_month(day)?,
        };
        Ok(Cron::new(time, days, MONTH.set(months, names)?, Field::years(years)?))
    }

    /// The expression with other day fields, for a suggestion.
    fn spell(&self, day: &str, weekday: &str) -> String {
        let mut texts = self.texts;
        (texts[3], texts[5]) = (day, weekday);
        format!("`{}`", texts[..self.count].join(" ").to_uppercase())
    }
}

impl From<Cron> for Schedule {
    #[inline(always)]
    fn from(cron: Cron) -> Schedule {
        Form::Cron(cron).into()
    }
}

/// Owns whatever has a `?` and looks like cron, but for five fields.
pub fn parse_quartz(text: &str, _: Context) -> Parsed {
    let fields = Fields::split(text);
    let marked = fields.texts[3] == "?" || fields.texts[5] == "?";
    let ours = fields.count >= 6 && (marked || fields.look_like_cron() && text.contains('?'));
    ours.then(|| quartz(&fields))
}

pub fn parse_only_quartz(text: &str, _: Context) -> Parsed {
    Some(quartz(&Fields::split(text)))
}

#[inline(always)]
fn quartz(fields: &Fields) -> Result<Schedule, ScheduleError> {
    check_count(fields)?;
    if (fields.texts[3] == "?") == (fields.texts[5] == "?") {
        let cause = "Quartz needs `?` in exactly one of the two day fields";
        return Err(ScheduleError::invalid(cause).suggest(ORDER));
    }
    fields.compile(Names::Short).map(Schedule::from)
}

fn check_count(fields: &Fields) -> Result<(), ScheduleError> {
    match fields.count {
        6 | 7 => Ok(()),
        count => {
            Err(ScheduleError::invalid(format!("cron has 6 or 7 fields, not {count}"))
                .suggest(ORDER))
        }
    }
}

/// Cron without `?`, and the shorthands.
pub fn parse_plain(text: &str, _: Context) -> Parsed {
    let fields = Fields::split(match text {
        "@yearly" | "@annually" => "0 0 0 1 1 *",
        "@monthly" => "0 0 0 1 * * *",
        "@weekly" => "0 0 0 * * sun",
        "@daily" | "@midnight" => "0 0 0 * * *",
        "@hourly" => "0 0 * * * *",
        other => other,
    });
    fields.look_like_cron().then(|| plain(fields))
}

fn plain(fields: Fields) -> Result<Schedule, ScheduleError> {
    if fields.count == 5 {
        return Err(five_fields(&fields));
    }
    check_count(&fields)?;
    let [.., day, month, weekday, _] = fields.texts;
    if weekday.split('#').next().is_some_and(|days| days.contains(|c: char| c.is_ascii_digit())) {
        return Err(numeric_weekday(&fields));
    }
    let mut marked = fields;
    match (day, weekday) {
        (_, "*") => {}
        ("*", _) => marked.texts[3] = "?",
        _ => return Err(both_day_fields(&fields)),
    }
    let plain_numbers = fields.texts[..4].iter().all(|text| is_number(text));
    if fields.count == 6 && plain_numbers && (month, weekday) == ("*", "*") {
        return Err(monthly_or_merge_day(&fields));
    }
    marked.compile(Names::Any).map(Schedule::from)
}

fn five_fields(fields: &Fields) -> ScheduleError {
    let [minute, hour, day, month, weekday, ..] = fields.texts;
    let unix = Fields { texts: ["0", minute, hour, day, month, weekday, "*"], count: 6 };
    let by_day = unix.spell(if day == "?" { "*" } else { day }, "?");
    let by_weekday = unix.spell("?", &named_weekdays(weekday, 0));
    let spelling = match (day, weekday) {
        (_, "*" | "?") => by_day,
        ("*" | "?", _) => by_weekday,
        _ => format!("{by_day} or {by_weekday}"),
    };
    ScheduleError::ambiguous(
        "five fields are ambiguous: Unix cron begins with minutes, and days since opening \
         (four plain numbers and `*`) with seconds",
        format!("write {spelling} for Unix cron, or a server day like `open day 3 12:00`"),
    )
}

fn numeric_weekday(fields: &Fields) -> ScheduleError {
    let weekday = fields.texts[5];
    let [quartz, spring] = [1, 0].map(|sunday| fields.spell("?", &named_weekdays(weekday, sunday)));
    let readings = match weekday.split([',', '-']).any(|day| day == "0") {
        true => format!("write {spring} for Spring's numbering; Quartz has no weekday 0"),
        false => format!("write {quartz} for Quartz's numbering or {spring} for Spring's"),
    };
    let cause = "a numeric weekday without `?` is ambiguous: \
                 6 is Friday in Quartz and Saturday in Spring";
    ScheduleError::ambiguous(cause, readings)
}

fn both_day_fields(fields: &Fields) -> ScheduleError {
    let [.., day, _, weekday, _] = fields.texts;
    let (by_day, by_weekday) = (fields.spell(day, "?"), fields.spell("?", weekday));
    ScheduleError::ambiguous(
        "restricting both day fields is ambiguous: some crons need both to match, others either",
        format!("write {by_day} or {by_weekday}; a weekday in a given week is like `FRI#2`"),
    )
}

fn monthly_or_merge_day(fields: &Fields) -> ScheduleError {
    let [second, minute, hour] =
        [0, 1, 2].map(|n| fields.texts[n].parse::<u32>().map_or(0, i64::from));
    let (day, time) = (fields.texts[3], clock(hour * 3_600 + minute * 60 + second));
    ScheduleError::ambiguous(
        "four numbers and `* *` are ambiguous: monthly in cron, a merge day in some frameworks",
        format!("write {} for monthly or `merge day {day} {time}`", fields.spell(day, "?")),
    )
}

/// A weekday field with names for its numbers, where Sunday has the number `sunday`.
fn named_weekdays(field: &str, sunday: usize) -> String {
    let name = |day: &str| match day.trim_end_matches('l').parse::<usize>() {
        Ok(number @ ..=7) => {
            let last = if day.ends_with('l') { "l" } else { "" };
            short_name(WEEKDAY_NAMES[(number + 7 - sunday) % 7]) + last
        }
        _ => day.to_owned(),
    };
    let item = |item: &str| {
        let (days, suffix) = item.split_at(item.find(['/', '#']).unwrap_or(item.len()));
        // Unix numbers Sunday both 0 and 7.
        let days = if days == "0-7" { "0-6" } else { days };
        days.split('-').map(name).collect::<Vec<_>>().join("-") + suffix
    };
    field.split(',').map(item).collect::<Vec<_>>().join(",")
}

/// Five fields ending in `*`, in words, if they are Unix cron.
pub fn describe_unix(text: &str) -> Option<String> {
    Some(Fields::split(&format!("0 {text}")).compile(Names::Any).ok()?.describe())
}
