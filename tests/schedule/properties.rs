//! Seeded properties of the engine and the parsers.

use chrono::{DateTime, Datelike, Utc};
use liveops_sim::schedule::{Chain, Fire, Role, strategies};
use liveops_sim::time::{Span, Time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::brute_force::BruteForce;
use super::{schedule, zoned};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2027);
    let max_global_rejects = cases * 4;
    ProptestConfig {
        cases,
        rng_seed,
        max_global_rejects,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// The expression with other fields in place of some of its own.
fn with_fields(text: &str, first: usize, others: &[&str]) -> String {
    let mut fields: Vec<&str> = text.split(' ').collect();
    fields.splice(first..fields.len().min(first + others.len()), others.iter().copied());
    fields.join(" ")
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn fires_agree_with_brute_force_across_gaps_and_repeated_hours(
        text in strategies::quartz(),
        daily in any::<bool>(),
        (dates, after) in strategies::dates_and_instant(),
    ) {
        let text = if daily { with_fields(&text, 3, &["*", "*", "?", "*"]) } else { text };
        let until = after + Span::from_hours(4);
        let schedule = schedule(&text);
        let fires = schedule.fires(after, &dates).take_while(|&fire| fire <= until);
        let expected = BruteForce::new(&text).fires(dates.zone.name(), after.secs(), until.secs());
        prop_assert_eq!(fires.map(Time::secs).collect::<Vec<_>>(), expected, "{}", text);
    }

    #[test]
    fn days_agree_with_brute_force_across_month_ends_and_leap_days(
        text in strategies::quartz(),
        (dates, after) in strategies::dates_and_instant(),
    ) {
        let (text, utc) = (with_fields(&text, 0, &["0", "0", "0"]), zoned("UTC"));
        let after = after + dates.zone.offset_at(after);
        let brute_force = BruteForce::new(&text);
        let days = DateTime::<Utc>::from(after).date_naive().iter_days().skip(1).take(1_500);
        let expected: Vec<_> = days.filter(|&day| brute_force.matches_date(day)).take(40).collect();
        let schedule = schedule(&text);
        let fires = schedule.fires(after, &utc).take_while(|&fire| fire <= after + Span::from_days(1_500));
        let days: Vec<_> = fires.take(40).map(|fire| DateTime::<Utc>::from(fire).date_naive()).collect();
        prop_assert_eq!(days, expected, "{}", text);
    }
}

proptest! {
    #![proptest_config(seeded(2_000))]

    /// The crate has no `L`, `W`, `#` or wrapping ranges, and is only right in UTC and before 2100.
    #[test]
    fn fires_agree_with_the_cron_crate(
        text in strategies::quartz(),
        after in strategies::instant(zoned("UTC").zone),
    ) {
        let Ok(theirs) = text.parse::<cron::Schedule>() else { return Err(TestCaseError::reject("syntax")) };
        let (ours, utc) = (schedule(&text), zoned("UTC"));
        let in_range = |fire: &DateTime<Utc>| fire.year() < 2100;
        let after = DateTime::<Utc>::from(Time::from_secs(after.secs()));
        let expected: Vec<_> = theirs.after(&after).take(5).take_while(in_range).collect();
        let fires: Vec<_> = ours.fires(after, &utc).take(5).map(DateTime::from).take_while(in_range).collect();
        prop_assert_eq!(fires, expected, "{}", text);
    }

    #[test]
    fn previous_is_the_last_fire_before(
        text in strategies::expression(),
        (dates, now) in strategies::dates_and_instant(),
    ) {
        let schedule = schedule(&text);
        let none_between = |after: Time| schedule.next(after, &dates).time().is_none_or(|fire| fire >= now);
        match schedule.previous(now, &dates) {
            Fire::At(fire) => {
                prop_assert!(fire < now && none_between(fire));
                prop_assert_eq!(schedule.at_or_after(fire, &dates), Fire::At(fire));
                prop_assert_eq!(schedule.at_or_before(fire, &dates), Fire::At(fire));
            }
            Fire::Never => prop_assert!(none_between(Time::EPOCH - Span::from_days(1))),
            waiting => prop_assert_eq!(schedule.next(now, &dates), waiting),
        }
    }

    #[test]
    fn an_anchor_before_the_earliest_fires_earlier(
        text in strategies::relative(),
        (dates, fire) in strategies::dates_and_instant(),
        seconds_before in 0..7_200_i64,
    ) {
        let offset = Chain::standard().compile(&text, Role::Hook)?.relative().unwrap();
        let earliest = offset.earliest_anchor(fire, &dates.zone) - Span::from_micros(1);
        for anchor in [earliest, earliest - Span::from_secs(seconds_before)] {
            prop_assert!(offset.from(anchor, &dates.zone) < fire);
        }
    }

    #[test]
    fn case_blanks_and_width_do_not_matter(text in strategies::expression()) {
        let widen = |c: char| if c.is_ascii_graphic() { char::from_u32(c as u32 + 0xfee0).unwrap() } else { c };
        let wide: String = text.chars().map(widen).collect();
        for other in [text.to_uppercase(), format!("\t{} ", text.replace(' ', " \u{3000}")), wide] {
            prop_assert_eq!(schedule(&other), schedule(&text));
        }
    }

    #[test]
    fn a_spelled_instant_reads_back((dates, time) in strategies::dates_and_instant()) {
        prop_assert_eq!(dates.zone.parse(&dates.zone.spell(time)), Ok(time));
    }

    #[test]
    fn offsets_agree_with_jiff((dates, time) in strategies::dates_and_instant(), centuries in -1..3_i64) {
        let time = time + Span::from_days(36_525 * centuries);
        let rules = jiff::tz::TimeZoneDatabase::bundled().get(dates.zone.name()).unwrap();
        let offset = rules.to_offset(jiff::Timestamp::from_second(time.secs()).unwrap());
        prop_assert_eq!(dates.zone.offset_at(time).secs(), i64::from(offset.seconds()));
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn any_text_is_refused_with_a_cause_or_fires_in_order(
        text in strategies::hostile_text(),
        now in prop_oneof![any::<i64>(), 0..8_000_000_000_000_000_i64].prop_map(Time::from_micros),
    ) {
        let mut dates = zoned("America/Sao_Paulo");
        dates.opened = Some(now);
        match Chain::standard().compile(&text, Role::Hook) {
            Ok(schedule) => {
                prop_assert!(!schedule.describe().is_empty());
                prop_assert!(schedule.next(now, &dates).time().is_none_or(|fire| fire > now));
                prop_assert!(schedule.previous(now, &dates).time().is_none_or(|fire| fire < now));
            }
            Err(error) => prop_assert!(!error.cause.is_empty()),
        }
    }
}
