//! Next fire and parsing, against saffron, cron and croner.
//!
//! The work is the Quartz conformance file. Each race keeps the cases on which that peer gives the
//! file's answer; we must give it on all. Everyone takes and returns their own type of instant,
//! apart from the case that makes us convert from and to chrono's.

use std::hint::black_box;

use chrono::{DateTime, TimeZone, Utc};
use chrono_tz::America::New_York;
use liveops_peers::{cpu_seconds, report};
use liveops_sim::schedule::{Chain, Dates, Schedule};
use liveops_sim::time::{Time, Zone};

const CASES: &str = include_str!("../../../../tests/data/quartz.jsonl");

struct Case {
    text: String,
    zone: String,
    after: DateTime<Utc>,
    next: Option<DateTime<Utc>>,
}

trait Peer: Sized {
    const NAME: &str;

    /// The expression in the peer's dialect, if it has one.
    fn spell(quartz: &str) -> Option<String> {
        Some(quartz.to_owned())
    }

    fn parse(text: &str) -> Option<Self>;
    fn next<Z: TimeZone + Copy>(&self, after: &DateTime<Z>) -> Option<DateTime<Utc>>;
}

impl Peer for saffron::Cron {
    const NAME: &str = "saffron";

    fn spell(quartz: &str) -> Option<String> {
        let fields: Vec<&str> = quartz.split_whitespace().collect();
        (fields.len() == 6 && fields[0] == "0").then(|| fields[1..].join(" ").replace('?', "*"))
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn next<Z: TimeZone + Copy>(&self, after: &DateTime<Z>) -> Option<DateTime<Utc>> {
        self.next_after(after.to_utc())
    }
}

impl Peer for cron::Schedule {
    const NAME: &str = "cron";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn next<Z: TimeZone + Copy>(&self, after: &DateTime<Z>) -> Option<DateTime<Utc>> {
        self.after(after).next().map(|fire| fire.to_utc())
    }
}

impl Peer for croner::Cron {
    const NAME: &str = "croner";

    fn parse(text: &str) -> Option<Self> {
        croner::parser::CronParser::builder().alternative_weekdays(true).build().parse(text).ok()
    }

    fn next<Z: TimeZone + Copy>(&self, after: &DateTime<Z>) -> Option<DateTime<Utc>> {
        self.find_next_occurrence(after, false).ok().map(|fire| fire.to_utc())
    }
}

fn main() {
    let firing =
        |zone: &str| cases().filter(|case| case.zone == zone && case.next.is_some()).collect();
    let (utc, new_york): (Vec<Case>, Vec<Case>) = (firing("UTC"), firing("America/New_York"));

    race_next::<saffron::Cron, _>("next fire, UTC", &utc, Utc);
    race_next::<cron::Schedule, _>("next fire, UTC", &utc, Utc);
    race_next::<croner::Cron, _>("next fire, UTC", &utc, Utc);
    race_next::<cron::Schedule, _>("next fire, New York", &new_york, New_York);
    race_parse::<saffron::Cron>(&utc);
    race_parse::<cron::Schedule>(&utc);

    let never =
        ["0 0 0 30 2 ?", "0 0 12 31 4,6,9,11 ?", "0 0 0 29 2 ? 2029-2031"].map(|text| Case {
            text: text.to_owned(),
            zone: "UTC".to_owned(),
            after: Utc.with_ymd_and_hms(2027, 5, 1, 0, 0, 0).unwrap(),
            next: None,
        });
    race_next::<cron::Schedule, _>("never fires", &never, Utc);
    race_next::<croner::Cron, _>("never fires", &never, Utc);
}

fn cases() -> impl Iterator<Item = Case> {
    CASES.lines().map(|line| {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let instant = |value: &serde_json::Value| Some(value.as_str()?.parse().unwrap());
        Case {
            text: case["expr"].as_str().unwrap().to_owned(),
            zone: case["tz"].as_str().unwrap().to_owned(),
            after: instant(&case["after"]).unwrap(),
            next: instant(&case["next"][0]),
        }
    })
}

/// The cases that a peer gets right, each with its spelling and compiled form.
fn right<P: Peer, Z: TimeZone + Copy>(cases: &[Case], zone: Z) -> Vec<(&Case, String, P)> {
    let compiled = cases.iter().filter_map(|case| {
        let spelling = P::spell(&case.text)?;
        let peer = P::parse(&spelling)?;
        (peer.next(&case.after.with_timezone(&zone)) == case.next).then_some((case, spelling, peer))
    });
    let right: Vec<_> = compiled.collect();
    assert!(!right.is_empty(), "{} gets no case right", P::NAME);
    right
}

fn race_next<P: Peer, Z: TimeZone + Copy>(name: &str, cases: &[Case], zone: Z) {
    let right = right::<P, Z>(cases, zone);
    eprintln!("{name}: {} gets {} of {} cases right", P::NAME, right.len(), cases.len());
    let dates = Dates::new(Zone::named(&cases[0].zone).unwrap());
    let ours = right.iter().map(|(case, ..)| {
        let schedule = Chain::standard().parse(&case.text).unwrap();
        assert_eq!(schedule.next(case.after, &dates).datetime(), case.next, "{}", case.text);
        (schedule, Time::from(case.after), case.after)
    });
    let ours: Vec<(Schedule, Time, DateTime<Utc>)> = ours.collect();
    let theirs: Vec<_> =
        right.iter().map(|(case, _, peer)| (peer, case.after.with_timezone(&zone))).collect();

    let theirs = calls_a_second(&theirs, |(peer, after)| peer.next(after));
    let native = calls_a_second(&ours, |(schedule, after, _)| schedule.next(*after, &dates));
    report(name, P::NAME, "calls a CPU second", native, theirs);
    if P::NAME == saffron::Cron::NAME {
        let chrono =
            calls_a_second(&ours, |(schedule, _, after)| schedule.next(*after, &dates).datetime());
        report(
            &format!("{name}, chrono in and out"),
            P::NAME,
            "calls a CPU second",
            chrono,
            theirs,
        );
    }
}

fn race_parse<P: Peer>(cases: &[Case]) {
    let (right, chain) = (right::<P, _>(cases, Utc), Chain::standard());
    let ours = calls_a_second(&right, |(case, ..)| chain.parse(&case.text));
    let theirs = calls_a_second(&right, |(_, spelling, _)| P::parse(spelling));
    report("parse, Quartz form", P::NAME, "calls a CPU second", ours, theirs);
}

fn calls_a_second<I, O>(inputs: &[I], call: impl Fn(&I) -> O) -> f64 {
    let all = || inputs.iter().for_each(|input| drop(black_box(call(black_box(input)))));
    inputs.len() as f64 / cpu_seconds(all).0
}
