//! The calendar in the simulator: the scenarios that ship, and the naive scheduler.

use liveops_sim::input::Document;
use liveops_sim::sim::{Sim, Sweep};
use liveops_sim::world::{Harness, RunResult};

fn scenario(name: &str, settings: &[&str]) -> Document {
    let mut document =
        Document::load(format!("{}/sims/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    settings.iter().for_each(|setting| document.assign(setting).unwrap());
    document
}

fn run(document: &Document, seed: u64) -> RunResult {
    Sim::new(Harness::standard().prepare(document, seed).unwrap()).run()
}

#[test]
fn the_calendar_scenarios_hold() {
    for name in ["calendar-year", "berlin-dst", "server-merge", "edit-storm"] {
        let findings = run(&scenario(name, &["players.count=5"]), 1).findings;
        assert_eq!(findings.violations, [], "{name}");
        let mut own = findings.invariants.iter().filter(|it| it.name.starts_with("activity."));
        assert!(own.all(|it| it.checks > 0), "{name}: {:?}", findings.invariants);
    }
}

#[test]
fn storms_of_edits_hold_on_many_seeds() {
    Sweep::new(&Harness::standard(), &scenario("edit-storm", &["players.count=8"]), 0..12)
        .assert_holds();
}

#[test]
fn seeded_faults_find_each_defect_of_the_naive_scheduler_and_nothing_without_one() {
    let causes = |defects: &str, seed| {
        let design = format!("design.scheduler=[{defects}]");
        let settings = [&design, "players.count=6", "faults.edit_reuse=3"];
        let violations = run(&scenario("edit-storm", &settings), seed).findings.violations;
        violations.into_iter().map(|it| it.breach.cause.into_owned()).collect::<Vec<_>>()
    };
    (0..5).for_each(|seed| assert_eq!(causes("", seed), [""; 0], "seed {seed}"));
    for (defect, cause) in [
        ("A1", "never started"),
        ("A2", "started again"),
        ("A3", "never ended"),
        ("A4", "started again"),
        ("A5", "never ended"),
        ("A6", "hook lost"),
        ("A7", "wrong rewards shown"),
    ] {
        let finds = |seed| causes(&format!("{defect:?}"), seed).iter().any(|found| found == cause);
        assert!((0..60).any(finds), "{defect}");
    }
}

#[test]
fn a_bad_row_in_a_scenario_is_refused_with_its_line() {
    let head =
        "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '1d'\n[[activity]]\nid = 1\n";
    let error = |rest: &str| {
        let document =
            Document::parse(&format!("{head}start = '2027-03-01 09:00'\n{rest}")).unwrap();
        Harness::standard().prepare(&document, 0).err().unwrap().to_string()
    };
    assert!(error("end = 'later'").starts_with("(scenario):7: activity[0].end: "));
    assert!(error("end = 'start+1h'\nreward = 'x'").ends_with("did you mean `rewards`?"));
}
