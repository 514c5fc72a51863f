//! JUnit XML, which CI systems show: a test case for each invariant and threshold.

use super::{Outcome, RunReport, SweepReport, ThresholdResult, terminal};
use crate::check::InvariantResult;
use crate::input::printable;
use crate::time::Zone;

struct Case {
    name: String,
    status: Status,
}

enum Status {
    Passed,
    Skipped(String),
    /// The lines of the account. The first is also the summary.
    Failed(Vec<String>),
    Error(String),
}

pub(super) fn of_run(report: &RunReport, zone: &Zone) -> String {
    let account = |name: &str| {
        let firsts = report.findings.first_of_each_cause().filter(|it| it.invariant == name);
        let told = report.stories.iter().filter(|told| told.violation.invariant == name);
        (firsts.map(|found| terminal::violation(found, zone)))
            .chain([format!("seed {}: {}", report.seed, report.command)])
            .chain(told.flat_map(|told| &told.lines).map(|line| line.show(zone)))
            .collect()
    };
    document(&report.findings.invariants, account, &report.thresholds)
}

pub(super) fn of_sweep(report: &SweepReport, replay_command: impl Fn(&str) -> String) -> String {
    let account = |name: &str| {
        let failures = report.failures.iter().filter(|failure| failure.invariant == name);
        let lines = failures.flat_map(|it| {
            [format!("seed {}: {}", it.seed, it.message), replay_command(&it.incident)]
        });
        lines.collect()
    };
    document(&report.invariants, account, &report.thresholds)
}

/// `account` says how the invariant of a name was broken.
fn document(
    invariants: &[InvariantResult],
    account: impl Fn(&str) -> Vec<String>,
    thresholds: &[ThresholdResult],
) -> String {
    let invariant = |it: &InvariantResult| Case {
        name: it.name.to_string(),
        status: match (it.checks, it.violations) {
            (0, _) => Status::Skipped("not evaluated".into()),
            (_, 0) => Status::Passed,
            _ => Status::Failed(account(&it.name)),
        },
    };
    let threshold = |it: &ThresholdResult| Case {
        name: it.title(),
        status: match it.outcome {
            Outcome::Held => Status::Passed,
            Outcome::Failed => Status::Failed(vec![format!("measured {}", it.detail)]),
            Outcome::Error => Status::Error(it.detail.clone()),
            Outcome::Deferred => Status::Skipped(it.detail.clone()),
        },
    };
    let mut cases: Vec<Case> = invariants.iter().map(invariant).collect();
    cases.extend(thresholds.iter().map(threshold));
    let (first, second) = cases.split_at(invariants.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"liveops\" {}>\n{}{}</testsuites>\n",
        counts(&cases),
        suite("invariants", first),
        suite("thresholds", second),
    )
}

fn suite(name: &str, cases: &[Case]) -> String {
    if cases.is_empty() {
        return String::new();
    }
    let body: String = cases.iter().map(|case| case.element(name)).collect();
    format!("  <testsuite name=\"{name}\" {}>\n{body}  </testsuite>\n", counts(cases))
}

fn counts(cases: &[Case]) -> String {
    let count = |is: fn(&Status) -> bool| cases.iter().filter(|case| is(&case.status)).count();
    format!(
        r#"tests="{}" failures="{}" errors="{}" skipped="{}""#,
        cases.len(),
        count(|status| matches!(status, Status::Failed(_))),
        count(|status| matches!(status, Status::Error(_))),
        count(|status| matches!(status, Status::Skipped(_))),
    )
}

impl Case {
    fn element(&self, suite: &str) -> String {
        let open = format!(r#"    <testcase classname="{suite}" name="{}""#, text(&self.name));
        let inner = match &self.status {
            Status::Passed => return open + "/>\n",
            Status::Skipped(why) => format!(r#"<skipped message="{}"/>"#, text(why)),
            Status::Error(why) => format!(r#"<error message="{}"/>"#, text(why)),
            Status::Failed(lines) => {
                let lines: Vec<String> = lines.iter().map(|line| text(line)).collect();
                let summary = lines.first().map_or("", String::as_str);
                format!(r#"<failure message="{summary}">{}</failure>"#, lines.join("\n"))
            }
        };
        format!("{open}>{inner}</testcase>\n")
    }
}

/// XML has no way at all to hold control characters or the last two of the basic plane.
fn text(line: &str) -> String {
    quick_xml::escape::escape(printable(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into()
}
