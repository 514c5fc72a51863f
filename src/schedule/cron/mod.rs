//! Cron expressions. Every dialect compiles to the same sets of bits, for one next-fire engine.

mod days;
mod dialects;
mod field;
mod month;
mod next;
mod words;
mod years;

use days::Days;
pub(super) use dialects::{describe_unix, parse_only_quartz, parse_plain, parse_quartz};
pub(super) use field::is_number;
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
}

impl Cron {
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
