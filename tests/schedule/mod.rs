//! Schedule expressions, dates as people write them, and `liveops next`.

mod brute_force;
mod chain;
mod conformance;
mod dates;
mod forms;
mod known_failures;
mod next_command;
mod properties;
mod words;

use liveops_sim::schedule::{Chain, Dates, Schedule};
use liveops_sim::time::{Time, Zone};

fn zoned(zone: &str) -> Dates {
    Dates::new(Zone::named(zone).unwrap())
}

fn schedule(text: &str) -> Schedule {
    Chain::standard().parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn at(text: &str, dates: &Dates) -> Time {
    dates.zone.parse(text).unwrap()
}

/// The first fires after a time, as local readings.
fn fires(text: &str, dates: &Dates, after: &str, count: usize) -> Vec<String> {
    let schedule = schedule(text);
    schedule.fires(at(after, dates), dates).take(count).map(|fire| dates.zone.show(fire)).collect()
}
