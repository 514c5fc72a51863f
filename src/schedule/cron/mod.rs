//! Cron expressions. Every dialect compiles to the same sets of bits, for one next-fire engine.

mod days;
mod dialects;
mod field;
mod month;
mod next;
mod words;
mod years;

use days::{Days, DaysByShape};
pub(super) use dialects::{describe_unix, parse_only_quartz, parse_plain, parse_quartz};
pub(super) use field::is_number;
use month::LONGEST;
pub(super) use words::clock;
use years::Years;

/// In each set, bit 0 stands for the field's lowest value.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cron {
    seconds: u64,
    minutes: u64,
    hours: u64,
    days: Days,
    months: u64,
    years: Years,
    /// The rest follows from the fields, and spares each search the work.
    days_by_shape: DaysByShape,
    first_second_of_hour: u32,
    first_second_of_day: u32,
    daily: bool,
}

impl Cron {
    #[inline(always)]
    fn new([seconds, minutes, hours]: [u64; 3], days: Days, months: u64, mut years: Years) -> Cron {
        // Settles 30 February here, rather than by a search through 230 years.
        let needed = days.shortest_month();
        if needed > 29 && members(months).all(|month| LONGEST[month as usize] < needed) {
            years = Years::NONE;
        }
        let first_second_of_hour = minutes.trailing_zeros() * 60 + seconds.trailing_zeros();
        Cron {
            seconds,
            minutes,
            hours,
            days,
            months,
            years,
            days_by_shape: days.by_shape(),
            first_second_of_hour,
            first_second_of_day: hours.trailing_zeros() * 3_600 + first_second_of_hour,
            daily: days == Days::EVERY && months == field::MONTH.all() && years == Years::ALL,
        }
    }

    pub fn repeats(&self) -> bool {
        let second = || self.next_reading(self.next_reading(0)? + 1);
        self.years == Years::ALL || second().is_some()
    }

    fn round_the_clock(&self) -> bool {
        self.hours == field::HOUR.all()
    }
}

/// The lowest member of a set that is at least `from`, which must be under 64.
#[inline]
fn first_from(set: u64, from: u32) -> Option<u32> {
    let rest = set >> from;
    (rest != 0).then(|| from + rest.trailing_zeros())
}

fn members(set: u64) -> impl Iterator<Item = u32> {
    (0..u64::BITS).filter(move |bit| set >> bit & 1 == 1)
}
