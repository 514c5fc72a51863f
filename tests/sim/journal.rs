//! With `server.journal`, a simulation proves that the live journal would replay.

use liveops_sim::input::Document;
use liveops_sim::world::{Harness, RunResult};

use crate::support::till::{self, Flaw};
use crate::support::{in_project, simulate};

fn journalled(harness: &Harness, mut document: Document, seed: u64) -> RunResult {
    document.set("server.journal", true).unwrap();
    simulate(harness, &document, seed).0
}

fn hunt() -> Document {
    let mut hunt = Document::load(in_project("sims/hunt.toml")).unwrap();
    hunt.remove("swarm");
    hunt.set("players.count", 12).unwrap();
    hunt
}

#[test]
fn the_standard_design_replays_from_any_boot() {
    for seed in 0..12 {
        let findings = journalled(&Harness::standard(), hunt(), seed).findings;
        assert_eq!(findings.violations, [], "seed {seed}");
        let replayed = findings.invariants.iter().filter(|it| it.name.starts_with("replay."));
        assert_eq!(replayed.map(|it| it.checks).collect::<Vec<_>>(), [1, 1]);
    }
}

#[test]
fn a_part_that_does_not_repeat_itself_is_caught() {
    let calm = "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '1d'\nplayers.count = 3";
    let result =
        journalled(&till::harness(Flaw::Irreproducible), Document::parse(calm).unwrap(), 1);
    assert_eq!(result.findings.broken(), ["replay.same_history"]);
}

#[test]
fn a_part_that_gives_no_baseline_is_caught() {
    let mut scenario = Document::parse(
        "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '9d'\nplayers.count = 20\n\
         championship.begins = '2027-03-01 00:00'\nat = [{ time = '2027-03-02 09:00', do = 'crash' }]",
    )
    .unwrap();
    scenario.set("design.championship", "C1").unwrap();
    let broken =
        |seed| journalled(&Harness::standard(), scenario.clone(), seed).findings.broken().join(" ");
    assert!((0..8).any(|seed| broken(seed) == "replay.from_baseline"));
}

#[test]
fn a_restart_behind_the_stored_clock_replays_however_commits_were_batched() {
    let scenario = "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '9h'\n\
        championship.begins = '2027-03-01 00:00'\n\
        activity = [{ id = 1, start = '2027-03-01 00:00', end = 'start+1d', cron = 'start+5h=tick' }]\n\
        at = [{ time = '2027-03-01 03:00:00', do = 'clock_step', by = '4h', for = '20s' },\n\
              { time = '2027-03-01 03:00:10', do = 'accept_clock' },\n\
              { time = '2027-03-01 03:02:00', do = 'crash', down = '1h' }]";
    for seed in 0..8 {
        let result = journalled(&Harness::standard(), Document::parse(scenario).unwrap(), seed);
        assert_eq!(result.findings.violations, [], "seed {seed}");
    }
}
