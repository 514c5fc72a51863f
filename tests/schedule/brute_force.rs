//! A slow reading of Quartz that shares nothing with the engine: it asks of each second in turn
//! whether it fires. Offsets come straight from jiff, and the calendar from chrono.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike, Weekday};
use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};

const MONTHS: [&str; 12] =
    ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

pub struct BruteForce {
    fields: Vec<String>,
    seconds: Vec<u32>,
    minutes: Vec<u32>,
    hours: Vec<u32>,
}

impl BruteForce {
    pub fn new(expression: &str) -> BruteForce {
        let fields: Vec<String> = expression.split(' ').chain(["*"]).map(String::from).collect();
        let (seconds, minutes) = (values(&fields[0], 0, 59), values(&fields[1], 0, 59));
        BruteForce { seconds, minutes, hours: values(&fields[2], 0, 23), fields }
    }

    /// Every fire in `after + 1 ..= until`, in seconds since 1970.
    pub fn fires(&self, zone: &str, after: i64, until: i64) -> Vec<i64> {
        let zone = TimeZoneDatabase::bundled().get(zone).unwrap();
        let mut fires = Vec::new();
        // The furthest that the clocks have read. They have not gone back by more than two hours.
        let mut reached = (0..=7_200).map(|ago| reading(&zone, after - ago)).max().unwrap();
        for instant in after + 1..=until {
            let now = reading(&zone, instant);
            let fired = match self.hours.len() {
                24 => self.matches(now),
                _ => (reached + 1..=now).any(|reading| self.matches(reading)),
            };
            fires.extend(fired.then_some(instant));
            reached = reached.max(now);
        }
        fires
    }

    fn matches(&self, reading: i64) -> bool {
        let time: NaiveDateTime = DateTime::from_timestamp(reading, 0).unwrap().naive_utc();
        self.hours.contains(&time.hour())
            && self.minutes.contains(&time.minute())
            && self.seconds.contains(&time.second())
            && self.matches_date(time.date())
    }

    pub fn matches_date(&self, date: NaiveDate) -> bool {
        let day_matches = match self.fields[3].as_str() {
            "?" => matches_weekday(&self.fields[5], date),
            field => matches_day_of_month(field, date),
        };
        day_matches
            && values(&self.fields[4], 1, 12).contains(&date.month())
            && values(&self.fields[6], 1970, 2199).contains(&(date.year() as u32))
    }
}

fn reading(zone: &TimeZone, instant: i64) -> i64 {
    instant + i64::from(zone.to_offset(Timestamp::from_second(instant).unwrap()).seconds())
}

fn matches_day_of_month(field: &str, date: NaiveDate) -> bool {
    let length = u32::from(date.num_days_in_month());
    let day = field.trim_end_matches('W');
    let targets = match day.strip_prefix('L') {
        Some(offset) => {
            length.checked_add_signed(offset.parse().unwrap_or(0)).into_iter().collect()
        }
        None => values(day, 1, 31),
    };
    if day == field {
        return targets.contains(&date.day());
    }
    let works =
        |day: &u32| !matches!(date.with_day(*day).unwrap().weekday(), Weekday::Sat | Weekday::Sun);
    let nearest = |target: &u32| (1..=length).filter(works).min_by_key(|day| day.abs_diff(*target));
    targets.first().filter(|day| (1..=length).contains(*day)).and_then(nearest) == Some(date.day())
}

fn matches_weekday(field: &str, date: NaiveDate) -> bool {
    let is = |field: &str| values(field, 1, 7).contains(&date.weekday().number_from_sunday());
    match (field.split_once('#'), field.strip_suffix('L')) {
        (Some((weekday, nth)), _) => is(weekday) && date.day().div_ceil(7) == value(nth),
        (_, Some(weekday)) => is(weekday) && date.with_day(date.day() + 7).is_none(),
        _ => is(field),
    }
}

fn values(field: &str, min: u32, max: u32) -> Vec<u32> {
    let mut all = Vec::new();
    for item in field.split(',') {
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (first, last) = match range.split_once('-') {
            _ if range == "*" => (min, max),
            Some((first, last)) => (value(first), value(last)),
            None => (value(range), if range == item { value(range) } else { max }),
        };
        let run: Vec<u32> = if first <= last {
            (first..=last).collect()
        } else {
            (first..=max).chain(min..=last).collect()
        };
        all.extend(run.into_iter().step_by(value(step) as usize));
    }
    all.sort_unstable();
    all.dedup();
    all
}

fn value(text: &str) -> u32 {
    let named = |names: &[&str]| names.iter().position(|name| *name == text);
    named(&MONTHS).or(named(&WEEKDAYS)).map_or_else(|| text.parse().unwrap(), |n| n as u32 + 1)
}
