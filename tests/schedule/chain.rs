//! Parsers of the caller's own.

use chrono::{TimeZone, Utc};
use liveops_sim::schedule::{
    Chain, Context, Dates, ErrorKind, Fire, Fires, Parsed, Schedule, ScheduleError,
};
use liveops_sim::time::Time;

use super::{schedule, zoned};

/// Fires at every multiple of so many microseconds.
struct Every(i64);

impl Fires for Every {
    fn next(&self, after: Time, _: &Dates) -> Fire {
        Fire::At(Time::from_micros((after.micros().div_euclid(self.0) + 1) * self.0))
    }

    fn describe(&self) -> String {
        format!("every {} us", self.0)
    }
}

fn every(text: &str, _: Context) -> Parsed {
    let micros = text.strip_prefix("every ")?.parse();
    Some(
        micros
            .map(|micros| Schedule::custom(Every(micros)))
            .map_err(|_| ScheduleError::invalid("no number")),
    )
}

#[test]
fn the_first_parser_that_recognises_an_expression_owns_it() {
    let at_five = |text: &str, _: Context| (text == "@daily").then(|| Ok(schedule("0 0 5 * * ?")));
    assert_eq!(Chain::standard().with_first(at_five).parse("@DAILY"), Ok(schedule("0 0 5 * * ?")));
    assert_eq!(Chain::standard().with_last(at_five).parse("@DAILY"), Ok(schedule("0 0 0 * * ?")));
}

#[test]
fn extending_a_chain_leaves_its_clones_alone() {
    let standard = Chain::standard();
    let extended = standard.clone().with_last(every);
    assert_eq!(extended.parse("Every 5").unwrap().describe(), "every 5 us");
    assert_eq!(extended.parse("every so often").unwrap_err().cause, "no number");
    assert_eq!(standard.parse("every 5").unwrap_err().kind, ErrorKind::Unrecognised);
}

#[test]
fn built_in_parsers_leave_other_forms_to_the_last() {
    let chain =
        Chain::standard().with_last(|_: &str, _: Context| Some(Ok(Schedule::custom(Every(1)))));
    for text in
        ["@every 5m", "start of season", "ending soon", "3 days after the first full moon", "P1D"]
    {
        assert_eq!(chain.parse(text), Ok(Schedule::custom(Every(1))), "{text}");
    }
}

#[test]
fn a_callers_schedule_gets_its_previous_fire_by_bisection() {
    let before = 1_800_000_000_123_456;
    for period in [1, 7, 999_983, 86_400_000_000, 400_000_000_000_000] {
        let previous =
            Schedule::custom(Every(period)).previous(Time::from_micros(before), &zoned("UTC"));
        assert_eq!(previous, Fire::At(Time::from_micros((before - 1) / period * period)));
    }
}

#[test]
fn a_callers_schedule_that_does_not_advance_cannot_spin() {
    struct Stuck;
    impl Fires for Stuck {
        fn next(&self, after: Time, _: &Dates) -> Fire {
            Fire::At(after)
        }
        fn describe(&self) -> String {
            "stuck".into()
        }
    }
    assert_eq!(Schedule::custom(Stuck).fires(Time::EPOCH, &zoned("UTC")).next(), None);
}

#[test]
fn callers_may_pass_and_receive_chrono_dates() {
    let day = |day| Utc.with_ymd_and_hms(2027, 5, day, 0, 0, 0).unwrap();
    assert_eq!(schedule("@daily").next(day(1), &zoned("UTC")).datetime(), Some(day(2)));
}
