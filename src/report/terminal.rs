//! A run's result, for a person at a terminal.

use std::fmt::Write;

use super::{HistogramSummary, RunReport};
use crate::check::{Findings, Violation};
use crate::input::printable;
use crate::time::{Span, Zone};

/// The whole result, with the verdict last, where the eye lands.
pub fn run(report: &RunReport, zone: &Zone) -> String {
    let mut text = format!(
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
    for section in [invariants(&report.findings), latencies(&report.histograms), series(report)] {
        if !section.is_empty() {
            let _ = write!(text, "\n{section}");
        }
    }
    text.push('\n');
    text.extend(report.findings.violations.iter().map(|found| violation(found, zone) + "\n"));
    text + &verdict(&report.findings)
}

pub fn violation(violation: &Violation, zone: &Zone) -> String {
    format!(
        "{}  {}: {}",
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
