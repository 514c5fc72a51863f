//! The saved incidents, and those of format 1 that 0.1.0 saved, which every release must replay.

use liveops_sim::input::{Document, IncidentNote};
use liveops_sim::world::Harness;

use crate::support::{in_project, simulate};

#[test]
fn each_fails_on_its_naive_design_and_passes_on_the_standard_one() {
    replay_all("sims/incidents");
}

#[test]
fn so_do_those_of_the_first_release() {
    replay_all("tests/data/incidents-1");
}

fn replay_all(folder: &str) {
    let defects = [('A', 7), ('C', 4), ('D', 5)]
        .into_iter()
        .flat_map(|(system, count)| (1..=count).map(move |number| format!("{system}{number}")));
    for defect in defects {
        let mut incident = Document::load(in_project(&format!("{folder}/{defect}.toml"))).unwrap();
        let (note, seed) =
            (IncidentNote::read(&incident).unwrap().unwrap(), incident.seed().unwrap().unwrap());
        assert!(
            Harness::standard().prepare(&incident, seed).unwrap().plan.steps.len() <= 3,
            "{defect}"
        );
        let found = simulate(&Harness::standard(), &incident, seed).0.findings.violations;
        assert!(
            found.iter().any(|it| it.invariant == note.invariant && it.breach.cause == note.cause),
            "{defect}: {found:?}"
        );

        assert!(incident.remove("design").unwrap().to_string().contains(&defect));
        assert_eq!(
            simulate(&Harness::standard(), &incident, seed).0.findings.violations,
            [],
            "{defect}"
        );
    }
}
