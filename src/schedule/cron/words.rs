//! A cron expression in English. The words come from the compiled sets, so they say what will fire.

use super::field::{DAY_OF_MONTH, Field, HOUR, MINUTE, MONTH, SECOND, WEEKDAY, YEAR};
use super::{Cron, Days, Years, members};

/// Up to this many times of day are listed one by one.
const TIMES_LISTED_MAX: u32 = 6;

impl Cron {
    pub fn describe(&self) -> String {
        if self.years == Years::NONE {
            return format!(
                "never: there is no such day as {}",
                self.day_words().trim_start_matches("on ")
            );
        }
        let years = match self.years {
            Years::ALL => String::new(),
            years => {
                format!(", in {}", list(years.members(), |year| (year + YEAR.min).to_string()))
            }
        };
        format!("{} {}{years}", self.time_words(), self.day_words())
    }

    fn time_words(&self) -> String {
        let [seconds, minutes, hours] = [self.seconds, self.minutes, self.hours];
        if seconds.count_ones() * minutes.count_ones() * hours.count_ones() <= TIMES_LISTED_MAX {
            let times = members(hours)
                .flat_map(|hour| members(minutes).map(move |minute| hour * 60 + minute))
                .flat_map(|minute| members(seconds).map(move |second| minute * 60 + second));
            return format!("at {}", join(times.map(|time| clock(time.into())).collect()));
        }
        // From the seconds outwards, leaving out what goes without saying.
        let mut phrases = Vec::new();
        let mut recurs = false;
        for (set, field) in [(seconds, SECOND), (minutes, MINUTE), (hours, HOUR)] {
            let on_the_dot = phrases.is_empty() && set == 1 && field.name == SECOND.name;
            if on_the_dot || (recurs && set == field.all()) {
                continue;
            }
            let preposition = match (phrases.is_empty(), step_of(set, &field)) {
                (true, Some(_)) => "",
                (true, None) => "at ",
                (false, _) => "of ",
            };
            phrases.push(format!("{preposition}{}", units(set, &field, phrases.is_empty())));
            recurs = step_of(set, &field).is_some();
        }
        phrases.join(" ") + ","
    }

    fn day_words(&self) -> String {
        let every_month = self.months == MONTH.all();
        let months = if every_month { "every month".into() } else { names(self.months, &MONTH) };
        let in_months = if every_month { String::new() } else { format!(" in {months}") };
        let weekday = |weekday: u32| WEEKDAY.names[weekday as usize];
        let day = match self.days {
            Days::EVERY => return format!("every day{in_months}"),
            Days::OfWeek(set) => return format!("every {}{in_months}", names(set, &WEEKDAY)),
            Days::OfMonth(set) => format!("the {}", list(members(set), day_of_month)),
            Days::BeforeLast(0) => "the last day".into(),
            Days::BeforeLast(days) => return format!("{} of {months}", before_last(days)),
            Days::WorkdayNear(day) => format!("the weekday nearest the {}", day_of_month(day)),
            Days::WorkdayNearBeforeLast(0) => "the last weekday".into(),
            Days::WorkdayNearBeforeLast(days) => {
                format!("the weekday nearest {}", before_last(days))
            }
            Days::Nth { weekday: day, week } => {
                let nth = ["first", "second", "third", "fourth", "fifth"][week as usize];
                format!("the {nth} {}", weekday(day))
            }
            Days::Last { weekday: day } => format!("the last {}", weekday(day)),
        };
        format!("on {day} of {months}")
    }
}

/// `09:30`, with seconds only if there are any.
pub fn clock(secs: i64) -> String {
    match (secs / 3_600, secs / 60 % 60, secs % 60) {
        (hour, minute, 0) => format!("{hour:02}:{minute:02}"),
        (hour, minute, second) => format!("{hour:02}:{minute:02}:{second:02}"),
    }
}

/// The step, if a set is evenly spaced from zero all the way round its field.
fn step_of(set: u64, field: &Field) -> Option<u32> {
    let step = field.width() / set.count_ones();
    let even = (0..field.width()).step_by(step as usize).eq(members(set));
    (even && step < field.width() && field.width().is_multiple_of(step)).then_some(step)
}

fn units(set: u64, field: &Field, leads: bool) -> String {
    let unit = field.name;
    match step_of(set, field) {
        Some(1) => format!("every {unit}"),
        Some(step) if leads => format!("every {step} {unit}s"),
        Some(step) => format!("every {} {unit}", ordinal(step)),
        None => {
            let plural = if set.count_ones() > 1 { "s" } else { "" };
            format!("{unit}{plural} {}", list(members(set), |value| value.to_string()))
        }
    }
}

fn before_last(days: u32) -> String {
    format!("{days} day{} before the last day", if days == 1 { "" } else { "s" })
}

fn day_of_month(day: u32) -> String {
    ordinal(day + DAY_OF_MONTH.min)
}

fn ordinal(number: u32) -> String {
    let suffix = match (number % 10, number / 10) {
        (_, 1) | (0 | 4.., _) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
    };
    format!("{number}{suffix}")
}

fn names(set: u64, field: &Field) -> String {
    list(members(set), |member| field.names[member as usize].to_owned())
}

/// Ascending values, with three or more in a row written as a range.
fn list(values: impl Iterator<Item = u32>, word: impl Fn(u32) -> String) -> String {
    let values: Vec<u32> = values.collect();
    let items = values.chunk_by(|value, next| value + 1 == *next).flat_map(|run| match *run {
        [first, _, .., last] => vec![format!("{} to {}", word(first), word(last))],
        _ => run.iter().map(|&value| word(value)).collect(),
    });
    join(items.collect())
}

fn join(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
