//! A run gives one result, whether its stages take turns or run at once.

use liveops_sim::check::{Check, Invariant, Needs, Verdicts};
use liveops_sim::events::{Entry, PlayerId};
use liveops_sim::input::{Document, Scenario};
use liveops_sim::sim::Sim;
use liveops_sim::time::{Mono, Span, Time};
use liveops_sim::world::{Harness, Model, RunResult, Setup, Stage};

use crate::support::in_project;

fn week() -> Document {
    let mut week = Document::load(in_project("sims/launch-week.toml")).unwrap();
    week.set("players.count", 40).unwrap();
    week
}

fn both_ways(harness: &Harness) -> (RunResult, Vec<Entry>) {
    let [(one, trace), (two, other_trace)] = [true, false].map(|on_one_thread| {
        let mut trace = Vec::new();
        let sim =
            Sim::new(harness.prepare(&week(), 3).unwrap()).observe(|it| trace.push(it.clone()));
        (if on_one_thread { sim.on_one_thread() } else { sim }.run(), trace)
    });
    assert_eq!((one.digest, one.events, one.end), (two.digest, two.events, two.end));
    assert_eq!(one.findings, two.findings);
    assert!(trace == other_trace);
    (one, trace)
}

fn with(install: fn(&mut Setup) -> &mut Setup) -> Harness {
    Harness::standard().system(move |_: &Scenario, setup: &mut Setup| {
        install(setup);
        Ok(())
    })
}

fn second_day() -> Time {
    "2027-03-01T16:00:00Z".parse().unwrap()
}

#[test]
fn the_trace_is_in_time_order_and_has_both_strands() {
    let (result, trace) = both_ways(&Harness::standard());
    assert!(result.ok() && trace.is_sorted_by_key(|entry| entry.at));
    for name in ["activity.acted", "download.stored"] {
        assert!(trace.iter().filter(|entry| entry.event.name() == name).count() > 300, "{name}");
    }
}

/// Goes wrong once a day has passed.
struct Unsound {
    spins: bool,
}

impl Model for Unsound {
    fn start(&mut self, stage: &mut Stage<'_>) {
        stage.schedule(Mono::ZERO + Span::from_days(1), 0, [0; 2]);
    }

    fn timer(&mut self, token: [u64; 2], stage: &mut Stage<'_>) {
        assert!(self.spins, "the model gives way");
        stage.schedule(stage.now(), 0, token);
    }
}

impl Check for Unsound {
    fn invariants(&self) -> &'static [Invariant] {
        const { &[Invariant::new("unsound", Needs::Journal, "nothing")] }
    }

    fn observe(&mut self, entry: &Entry, _: &mut Verdicts) {
        assert!(entry.at < second_day(), "the check gives way");
    }
}

#[test]
fn a_model_that_fails_ends_the_trace_there() {
    for (harness, broken) in [
        (with(|setup| setup.model(Unsound { spins: false })), "run.no_panic"),
        (with(|setup| setup.model(Unsound { spins: true })), "run.no_livelock"),
    ] {
        let (result, trace) = both_ways(&harness);
        assert_eq!((result.findings.broken(), result.end), (vec![broken], second_day()));
        assert!(trace.last().unwrap().at <= second_day());
    }
}

#[test]
fn a_check_that_panics_is_reported_at_the_entry_that_it_was_on() {
    let (result, trace) = both_ways(&with(|setup| setup.check(Unsound { spins: false })));
    let fatal = trace.iter().find(|entry| entry.at >= second_day()).unwrap();
    assert_eq!((result.findings.broken(), result.end), (vec!["run.no_panic"], fatal.at));
}

struct Doubler;

impl Model for Doubler {
    fn visit(&mut self, _: PlayerId, _: u32, stage: &mut Stage<'_>) {
        let now = stage.now();
        stage.metrics().record("request", "login", now, Span::from_hours(9));
    }

    fn timer(&mut self, _: [u64; 2], _: &mut Stage<'_>) {}
}

#[test]
fn a_model_can_add_to_a_histogram_of_the_game() {
    let [plain, added] = [Harness::standard(), with(|setup| setup.model(Doubler))].map(|harness| {
        let metrics = both_ways(&harness).0.metrics;
        let logins: Vec<_> =
            metrics.latencies().iter().filter(|it| it.name() == "request.login").collect();
        assert_eq!(logins.len(), 1);
        logins[0].histogram()
    });
    let nine_hours = added.count_at(Span::from_hours(9).micros() as u64);
    assert!(nine_hours > 300 && added.len() == plain.len() + nine_hours);
}
