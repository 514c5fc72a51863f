//! A run's result, for a person at a terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::units::{count, counted, micros, percent};
use super::{
    HistogramSummary, Measures, Outcome, RunReport, Scope, SweepReport, ThresholdResult, Told,
};
use crate::check::{Findings, Violation};
use crate::input::printable;
use crate::time::Zone;

pub(super) const UNCALIBRATED: &str = "The service times are not calibrated: request latencies and \
    capacity follow from assumed costs. `liveops load` measures them.";

/// The whole result, with the verdict last, where the eye lands.
pub fn run(report: &RunReport, bracket: String, zone: &Zone) -> String {
    let firsts = report.findings.first_of_each_cause();
    let violations = firsts.map(|found| violation(found, zone) + "\n").collect();
    paragraphs([
        heading(report, zone),
        invariants(&report.findings),
        measures(&report.measures, report.is_measured()),
        bracket,
        thresholds(&report.thresholds),
        violations,
        verdict(report),
    ])
}

/// What led to each violation, or else the faults that were survived.
pub fn replay(report: &RunReport, zone: &Zone) -> String {
    let stories = report.stories.iter().map(|told| story(told, zone));
    let closing = [thresholds(&report.thresholds), verdict(report)];
    paragraphs([heading(report, zone)].into_iter().chain(stories).chain(closing))
}

/// `replay_command` gives the command for an incident's path.
pub fn sweep(report: &SweepReport, replay_command: impl Fn(&str) -> String) -> String {
    let Scope { range: [first, end], shard, .. } = report.scope;
    let heading = format!(
        "seeds   {} of {first}..{end}{}{}\ndigest  {}\nevents  {} in all, {} a seed\n",
        count(report.seeds),
        if shard.count > 1 { format!(", shard {shard}") } else { String::new() },
        if report.interrupted { ", interrupted" } else { "" },
        report.digest,
        count(report.events),
        count(report.events / report.seeds.max(1)),
    );
    let unevaluated =
        report.invariants.iter().filter(|it| it.checks == 0).map(|it| it.name.as_ref());
    let unreached = report.markers.iter().filter(|it| it.count == 0).map(|it| it.name.as_ref());
    let coverage = never("invariants never evaluated", unevaluated, report.invariants.len())
        + &never("markers never reached", unreached, report.markers.len());
    let failures = report.failures.iter().map(|failure| {
        format!(
            "{} ({}): {}, the first {}\n  {}\n  shrunk from {} plan steps to {} in {} runs\n  {}\n",
            printable(&failure.invariant),
            printable(&failure.cause),
            counted(failure.count, "seed"),
            failure.seed,
            printable(&failure.message),
            failure.steps_before,
            failure.steps_after,
            failure.runs,
            printable(&replay_command(&failure.incident)),
        )
    });
    let opening = [heading, measures(&report.measures, report.scope.calibrated), coverage];
    let closing = [thresholds(&report.thresholds), sweep_verdict(report)];
    paragraphs(opening.into_iter().chain(failures).chain(closing))
}

fn sweep_verdict(report: &SweepReport) -> String {
    let ways = (!report.failures.is_empty())
        .then(|| format!("in {}", counted(report.failures.len() as u64, "way")));
    match ways.into_iter().chain(unmet(&report.thresholds)).collect::<Vec<_>>().as_slice() {
        [] => format!("ok: {} held", counted(report.seeds, "seed")),
        reasons => format!("FAILED {}", reasons.join(", ")),
    }
}

fn never<'a>(what: &str, names: impl Iterator<Item = &'a str>, of: usize) -> String {
    let names: Vec<String> = names.map(|name| format!("  {}\n", printable(name))).collect();
    format!("{what}: {} of {of}\n{}", names.len(), names.concat())
}

fn story(told: &Told, zone: &Zone) -> String {
    let earlier = (told.earlier > 0)
        .then(|| format!("({} earlier lines; --trace has them all)", count(told.earlier)));
    let lines = told.lines.iter().map(|line| line.show(zone));
    earlier
        .into_iter()
        .chain(lines)
        .chain([violation(&told.violation, zone)])
        .map(|line| line + "\n")
        .collect()
}

pub(super) fn paragraphs(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn heading(report: &RunReport, zone: &Zone) -> String {
    if report.is_journal() {
        let (from, to) = (zone.show(report.start), zone.show(report.end));
        return format!(
            "digest  {}\njournal {from} to {to} {}: {}\n",
            report.digest,
            zone.name(),
            counted(report.events, "input")
        );
    }
    let knobs = report
        .knobs
        .iter()
        .map(|(key, value)| format!("swarm   {}\n", printable(&format!("{key} = {value}"))));
    let run = format!(
        "seed    {}\ndigest  {}\nran     {} to {} {}: {}, {}, {}\n",
        report.seed,
        report.digest,
        zone.show(report.start),
        zone.show(report.end),
        zone.name(),
        counted(report.players, "player"),
        counted(report.plan.len() as u64, "plan step"),
        counted(report.events, "event"),
    );
    [run].into_iter().chain(knobs).collect()
}

pub fn violation(violation: &Violation, zone: &Zone) -> String {
    format!(
        "{}  X {} is broken: {}",
        zone.show(violation.at),
        violation.invariant,
        printable(&violation.breach.message)
    )
}

pub fn verdict(report: &RunReport) -> String {
    let findings = &report.findings;
    let broken = findings.broken().into_iter().map(printable).chain(unmet(&report.thresholds));
    let evaluated = findings.invariants.iter().filter(|invariant| invariant.checks > 0).count();
    let reached = findings.markers.iter().filter(|marker| marker.count > 0).count();
    match broken.collect::<Vec<_>>().as_slice() {
        [] => format!(
            "ok: {evaluated} invariants held, {} not evaluated; {reached} of {} markers reached",
            findings.invariants.len() - evaluated,
            findings.markers.len()
        ),
        broken => format!("FAILED: {}", broken.join(", ")),
    }
}

pub fn invariants(findings: &Findings) -> String {
    let rows = findings.invariants.iter().map(|invariant| {
        let result = match (invariant.checks, invariant.violations) {
            (0, _) => "not evaluated".to_owned(),
            (_, 0) => "held".to_owned(),
            (_, violations) => format!("BROKEN x{}", count(violations)),
        };
        vec![invariant.name.to_string(), count(invariant.checks), result]
    });
    table(&["invariant", "checks", "result"], rows)
}

pub fn latencies(histograms: &[HistogramSummary]) -> String {
    let rows = histograms.iter().map(|it| {
        let percentiles = [it.p50_us, it.p90_us, it.p99_us, it.max_us].map(micros);
        [it.name.clone(), it.clock.to_string(), count(it.count)]
            .into_iter()
            .chain(percentiles)
            .collect()
    });
    table(&["latency", "clock", "count", "p50", "p90", "p99", "max"], rows)
}

fn measures(measures: &Measures, calibrated: bool) -> String {
    let rows = measures.series.iter().map(|series| {
        let share = measures.share(&series.name).map(percent).unwrap_or_default();
        vec![series.name.clone(), series.show_total(), series.show_peak(), share]
    });
    let caveat = (measures.is_virtual() && !calibrated).then(|| format!("{UNCALIBRATED}\n"));
    paragraphs([
        latencies(&measures.histograms),
        table(&["load", "total", "peak", "share"], rows),
        caveat.unwrap_or_default(),
    ])
}

fn thresholds(results: &[ThresholdResult]) -> String {
    let rows = results.iter().map(|result| {
        let value = result.value.map(|_| result.detail.clone()).unwrap_or_default();
        vec![result.title(), value, outcome(result.outcome).to_owned()]
    });
    table(&["threshold", "measured", "result"], rows)
}

pub(super) fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Held => "held",
        Outcome::Failed => "FAILED",
        Outcome::Error => "ERROR",
        Outcome::Deferred => "not judged",
    }
}

fn unmet(results: &[ThresholdResult]) -> impl Iterator<Item = String> {
    let unmet = results.iter().filter(|result| !result.passes());
    unmet.map(|result| format!("threshold {}", printable(&result.title())))
}

/// The first column is set left and the others right. Empty if there are no rows.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut lines = vec![header.iter().map(|cell| printable(cell)).collect::<Vec<_>>()];
    lines.extend(rows.map(|row| row.iter().map(|cell| printable(cell)).collect()));
    if lines.len() == 1 {
        return String::new();
    }
    let widest = |column: usize| lines.iter().map(|line| line[column].width()).max();
    let widths: Vec<usize> = (0..header.len()).filter_map(widest).collect();
    let mut text = String::new();
    for line in &lines {
        let mut cells = line.iter().zip(&widths).map(|(cell, width)| (cell, width - cell.width()));
        let first = cells.next().map(|(cell, room)| cell.clone() + &" ".repeat(room));
        let row = cells.fold(first.unwrap_or_default(), |row, (cell, room)| {
            row + &" ".repeat(2 + room) + cell
        });
        let _ = writeln!(text, "{}", row.trim_end());
    }
    text
}
