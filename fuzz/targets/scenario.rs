//! Any scenario or incident file is refused, or runs without a panic or a livelock, and gives the
//! same run once it has been saved as an incident.

#![no_main]

use liveops_sim::input::{Document, Scenario};
use liveops_sim::sim::Sim;
use liveops_sim::time::Span;
use liveops_sim::world::Harness;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut document) = Document::parse(text) else { return };
    // Files have targets of their own, and the other two multiply the work.
    for key in ["activities", "downloads.manifest", "players.rate", "swarm"] {
        document.remove(key);
    }
    let harness = Harness::standard();
    if harness.scenario(&document).is_ok_and(|scenario| !is_small(&scenario)) {
        return;
    }
    let Ok(explicit) = harness.explicit(&document, 1) else { return };
    let saved = Document::parse(&explicit.keys().to_string()).unwrap();
    let [first, second] = [&document, &saved].map(|document| {
        let sim = Sim::new(harness.prepare(document, 1).unwrap());
        let until = sim.scenario().start + Span::from_hours(3);
        sim.run_until(until)
    });
    assert!(!first.findings.broken().iter().any(|name| name.starts_with("run.")), "{first:?}");
    assert_eq!(first.digest, second.digest);
});

/// A large scenario is valid, and only slow.
fn is_small(scenario: &Scenario) -> bool {
    let at_most = |key: &str, most: f64| {
        scenario.section::<f64>(key).ok().flatten().is_none_or(|number| number <= most)
    };
    scenario.duration() <= Span::from_days(12)
        && scenario.players.count <= 100
        && scenario.players.visits_per_day <= 50.0
        && at_most("downloads.assets", 200.0)
        && at_most("downloads.per_visit", 50.0)
        && scenario.faults.rates.keys().all(|kind| at_most(&format!("faults.{kind}"), 20.0))
}
