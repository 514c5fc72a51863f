//! A run's result, for a person at a terminal.

use std::fmt::Write;

use super::{HistogramSummary, RunReport, Scope, SweepReport, Told};
use crate::check::{Findings, Violation};
use crate::input::printable;
use crate::time::{Span, Zone};

/// The whole result, with the verdict last, where the eye lands.
pub fn run(report: &RunReport, zone: &Zone) -> String {
    let firsts = report.findings.first_of_each_cause();
    let violations = firsts.map(|found| violation(found, zone) + "\n").collect();
    paragraphs([
        heading(report, zone),
        invariants(&report.findings),
        latencies(&report.histograms),
        series(report),
        violations,
        verdict(&report.findings),
    ])
}

/// What led to each violation, or else the faults that were survived.
pub fn replay(report: &RunReport, zone: &Zone) -> String {
    let stories = report.stories.iter().map(|told| story(told, zone));
    paragraphs(
        [heading(report, zone)].into_iter().chain(stories).chain([verdict(&report.findings)]),
    )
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
            "{} ({}): {} seeds, the first {}\n  {}\n  shrunk from {} plan steps to {} in {} runs\n  {}\n",
            printable(&failure.invariant), printable(&failure.cause), count(failure.count), failure.seed,
            printable(&failure.message), failure.steps_before, failure.steps_after, failure.runs,
            printable(&replay_command(&failure.incident)),
        )
    });
    let verdict = match report.failures.len() {
        0 => format!("ok: {} seeds held", count(report.seeds)),
        kinds => format!("FAILED in {kinds} ways"),
    };
    paragraphs(
        [heading, latencies(&report.histograms), coverage]
            .into_iter()
            .chain(failures)
            .chain([verdict]),
    )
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

fn paragraphs(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn heading(report: &RunReport, zone: &Zone) -> String {
    let knobs = report
        .knobs
        .iter()
        .map(|(key, value)| format!("swarm   {}\n", printable(&format!("{key} = {value}"))));
    let run = format!(
        "seed    {}\ndigest  {}\nran     {} to {} {}: {} players, {} plan steps, {} events\n",
        report.seed,
        report.digest,
        zone.show(report.start),
        zone.show(report.end),
        zone.name(),
        count(report.players),
        count(report.plan.len() as u64),
        count(report.events),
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

pub fn verdict(findings: &Findings) -> String {
    let evaluated = findings.invariants.iter().filter(|invariant| invariant.checks > 0).count();
    let reached = findings.markers.iter().filter(|marker| marker.count > 0).count();
    match findings.broken().as_slice() {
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

fn series(report: &RunReport) -> String {
    let rows = report.series.iter().map(|series| {
        let total = if series.total > 0 { count(series.total) } else { String::new() };
        let unit = if series.total > 0 { "/s" } else { "" };
        vec![series.name.clone(), total, count(series.peak) + unit]
    });
    table(&["load", "total", "peak"], rows)
}

/// The first column is set left and the others right. Empty if there are no rows.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut lines = vec![header.iter().map(ToString::to_string).collect::<Vec<_>>()];
    lines.extend(rows.map(|row| row.iter().map(|cell| printable(cell)).collect()));
    if lines.len() == 1 {
        return String::new();
    }
    let widest = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<usize> = (0..header.len()).filter_map(widest).collect();
    let mut text = String::new();
    for line in &lines {
        let _ = write!(text, "{:<1$}", line[0], widths[0]);
        for (cell, width) in line.iter().zip(&widths).skip(1) {
            let _ = write!(text, "  {cell:>width$}");
        }
        text.push('\n');
    }
    text
}

/// With commas between the thousands.
pub fn count(number: u64) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1_000),
    }
}

/// A latency to about three figures.
pub fn micros(micros: u64) -> String {
    let scaled = |unit: f64, name: &str| {
        let value = micros as f64 / unit;
        let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
        format!("{value:.decimals$}{name}")
    };
    match micros {
        0..1_000 => format!("{micros}us"),
        1_000..1_000_000 => scaled(1e3, "ms"),
        1_000_000..60_000_000 => scaled(1e6, "s"),
        _ => Span::from_secs((micros / 1_000_000) as i64).to_string(),
    }
}
