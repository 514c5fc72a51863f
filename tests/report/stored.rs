//! Reports that an earlier release wrote. Never write these files again: add others beside them.

use std::path::Path;

use liveops_sim::report::{Outcome, RunReport, SweepReport, read_report};

use super::{DATA, Desk};

/// With a copy of each stored report, in a folder of its name.
fn stored() -> Desk {
    let desk = Desk::new();
    for name in ["run-1", "sweep-1"] {
        std::fs::create_dir(desk.path(name)).unwrap();
        let copy = desk.path(name).join("report.json");
        std::fs::copy(Path::new(DATA).join(name).with_extension("json"), copy).unwrap();
    }
    desk
}

#[test]
fn a_run_of_format_1_opens() {
    let desk = stored();
    let report: RunReport = read_report(&desk.path("run-1/report.json"), "a run").unwrap();
    assert!(!report.ok && report.seed == 7 && !report.stories[0].lines.is_empty());
    assert_eq!(report.thresholds[0].outcome, Outcome::Held);
    for summary in &report.measures.histograms {
        assert_eq!(summary.histogram().unwrap().value_at_quantile(0.99), summary.p99_us);
    }
    desk.liveops("compare run-1 run-1 --fail-on-regression").exits(0);
}

#[test]
fn a_sweep_of_format_1_opens_and_merges() {
    let desk = stored();
    let report: SweepReport = read_report(&desk.path("sweep-1/report.json"), "a sweep").unwrap();
    std::fs::create_dir(desk.path("sweep-1/incidents")).unwrap();
    for failure in &report.failures {
        std::fs::write(desk.path(&failure.incident), "").unwrap();
    }
    let merged = desk.liveops("merge sweep-1 --json").exits(1).json();
    assert_eq!(merged["failures"][0]["invariant"], "activity.hooks_once");
    assert_eq!((report.seeds, &merged["seeds"]), (3, &3.into()));
    assert_eq!(merged["thresholds"][0]["outcome"], "held");
    desk.liveops("compare sweep-1 sweep-1 --fail-on-regression").exits(0);
}
