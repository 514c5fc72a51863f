use std::sync::atomic::AtomicBool;

use liveops_sim::input::Document;
use liveops_sim::sim::{SHRINK_RUNS_MAX, Sweep};
use liveops_sim::world::{Harness, Tally};

use crate::support::till::{Flaw, harness};
use crate::support::{in_project, scenario, simulate};

fn stormy() -> Document {
    scenario("players.count = 40\n[faults]\nprofile = 'harsh'\ncrash = 12")
}

fn kinds(tally: &Tally) -> Vec<&str> {
    tally.failures.iter().map(|failure| failure.invariant.as_str()).collect()
}

#[test]
fn the_standard_design_holds_on_a_short_hunt() {
    let hunt = Document::load(in_project("sims/hunt.toml")).unwrap();
    let tally = Sweep::new(&Harness::standard(), &hunt, 0..150).assert_holds();
    let unevaluated: Vec<_> =
        tally.findings.invariants.iter().filter(|invariant| invariant.checks == 0).collect();
    assert!(unevaluated.is_empty(), "{unevaluated:?}");
}

#[test]
fn a_planted_bug_is_found_and_shrunk_to_one_step_and_one_player() {
    let (flawed, scenario) = (harness(Flaw::Forgets), stormy());
    let sweep = Sweep::new(&flawed, &scenario, 0..20);
    let mut tally = sweep.search(|_| true).unwrap();
    assert_eq!(kinds(&tally), ["message.sent_once"]);
    let incident = &sweep.shrink(&mut tally, &AtomicBool::new(false)).unwrap()[0];
    assert!(incident.steps_before > 10 && incident.runs <= SHRINK_RUNS_MAX);
    assert_eq!(incident.steps_after, 1, "{}", incident.text());

    let saved = Document::parse(&incident.text()).unwrap();
    let seed = saved.seed().unwrap().unwrap();
    assert_eq!(flawed.scenario(&saved).unwrap().players.ids().count(), 1);
    let (again, _) = simulate(&flawed, &saved, seed);
    assert_eq!(
        (again.findings.broken(), again.digest.to_string()),
        (vec!["message.sent_once"], incident.note.digest.clone())
    );
    assert!(simulate(&harness(Flaw::None), &saved, seed).0.ok());
}

#[test]
#[should_panic(expected = "run it alone with LIVEOPS_SEED=")]
fn a_failing_test_prints_its_seed() {
    Sweep::new(&harness(Flaw::Forgets), &stormy(), 0..20).assert_holds();
}

#[test]
fn a_panic_is_a_failure_with_a_seed_and_the_sweep_goes_on() {
    let tally =
        Sweep::new(&harness(Flaw::PanicsOnRestart), &stormy(), 0..6).search(|_| true).unwrap();
    assert_eq!((tally.seeds, kinds(&tally)), (6, vec!["run.no_panic"]));
    assert!(tally.failures[0].message.ends_with("cannot restart"));
}

#[test]
fn a_livelock_is_a_failure_and_not_a_hang() {
    let (result, _) = simulate(&harness(Flaw::AlwaysDue), &scenario(""), 1);
    assert_eq!(result.findings.broken(), ["run.no_livelock"]);
}

#[test]
fn a_run_that_differs_the_second_time_is_caught() {
    let tally = Sweep::new(&harness(Flaw::Irreproducible), &scenario("players.count = 1"), 0..300)
        .search(|_| true)
        .unwrap();
    assert_eq!(kinds(&tally), ["run.deterministic"]);
}
