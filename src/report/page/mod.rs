//! `report.html`: one file with its data, styles and scripts, which builds itself in the browser.
//!
//! Users' text reaches the page only as JSON, and the scripts only ever set it as text.

mod charts;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

pub(super) use self::charts::OverTime;
use super::chronicle::lanes::{Kind, Lanes};
use super::{Chronicle, Measures, RunReport, SweepReport, terminal, units};
use crate::check::Violation;
use crate::input::printable;
use crate::input::table::Listing;
use crate::time::Time;
use crate::world::Clock;

/// `report.json` has them all.
const VIOLATIONS_SHOWN: usize = 200;
const FINDINGS_SHOWN: usize = 100;
const DISCREPANCIES_SHOWN: usize = 20;
const WARNINGS_SHOWN: usize = 200;
const BOARDS_SHOWN: usize = 32;
/// A larger cup is shown from the round that has this many series.
const SERIES_SHOWN: usize = 32;
const TEXT_CHARACTERS_MAX: usize = 600;

const STYLES: &str = concat!(include_str!("uplot/uPlot.min.css"), include_str!("page.css"));
const SCRIPTS: &str = concat!(
    "/* uPlot. ",
    include_str!("uplot/LICENSE"),
    "*/\n",
    include_str!("uplot/uPlot.iife.min.js"),
    "</script>\n<script>\n'use strict';\n",
    include_str!("text.js"),
    include_str!("clock.js"),
    include_str!("charts.js"),
    include_str!("timeline.js"),
    include_str!("measures.js"),
    include_str!("findings.js"),
    include_str!("brackets.js"),
    include_str!("pages.js"),
);

pub(super) fn of_run(
    report: &RunReport,
    clock: Clock,
    chronicle: &Chronicle,
    over_time: &OverTime,
) -> String {
    let findings = &report.findings;
    let violation = |it: &Violation| {
        let told = report.stories.iter().find(|told| told.violation == *it);
        let lines = told.iter().flat_map(|told| &told.lines);
        let lines: Vec<_> = lines.map(|it| json!([it.at, it.fault, clip(&it.text)])).collect();
        json!({
            "invariant": it.invariant, "cause": it.breach.cause, "at": it.at,
            "message": clip(&it.breach.message), "lines": lines,
            "earlier": told.map_or(0, |told| told.earlier),
        })
    };
    let violations: Vec<_> =
        findings.violations.iter().take(VIOLATIONS_SHOWN).map(violation).collect();
    let data = json!({
        "page": "run", "ok": report.ok, "seed": report.seed.to_string(), "digest": report.digest,
        "events": report.events, "players": report.players, "steps": report.plan.len(),
        "command": report.command, "knobs": report.knobs, "live": live(&report.live), "clock": clock,
        "invariants": findings.invariants, "markers": findings.markers, "violations": violations,
        "thresholds": report.thresholds, "measures": measures(&report.measures, report.is_measured()),
        "timeline": timeline(&chronicle.lanes(report.end), &report.timezone, report.start, report.end),
        "over_time": over_time, "boards": boards(chronicle),
    });
    document(&data, &terminal::run(report, String::new(), &chronicle.zone))
}

pub(super) fn of_sweep(report: &SweepReport, command: impl Fn(&[&str]) -> String) -> String {
    let on_scenario = |verb: &str, option: &str, value: &str| {
        let arguments = report.scope.arguments.iter().map(String::as_str);
        command(&[verb].into_iter().chain(arguments).chain([option, value]).collect::<Vec<_>>())
    };
    let replay = |incident: &str| command(&["replay", incident]);
    // Seeds are text, since a script's numbers end at 2^53.
    let failures = report.failures.iter().map(|it| {
        json!({
            "invariant": it.invariant, "cause": it.cause, "message": clip(&it.message),
            "seed": it.seed.to_string(), "count": it.count, "steps_before": it.steps_before,
            "steps_after": it.steps_after, "command": replay(&it.incident),
        })
    });
    let slowest = report.slowest.iter().map(|it| {
        let (seed, p99) = (it.seed.to_string(), it.p99_us);
        let command = on_scenario("run", "--seed", &seed);
        json!({ "seed": seed, "histogram": it.histogram, "p99_us": p99, "command": command })
    });
    let ([first, end], shard) = (report.scope.range, report.scope.shard);
    let range = format!("{first}..{end}");
    let data = json!({
        "page": "sweep", "ok": report.ok, "seeds": report.seeds, "range": range,
        "shard": (shard.count > 1).then(|| shard.to_string()), "interrupted": report.interrupted,
        "digest": report.digest, "events": report.events, "clock": Clock::Virtual,
        "command": on_scenario("sweep", "--seeds", &range),
        "failures": failures.collect::<Vec<_>>(), "slowest": slowest.collect::<Vec<_>>(),
        "invariants": report.invariants, "markers": report.markers, "thresholds": report.thresholds,
        "measures": measures(&report.measures, report.scope.calibrated),
    });
    document(&data, &terminal::sweep(report, replay))
}

#[cfg(feature = "cli")]
pub(super) fn of_vary(report: &super::vary::VaryReport) -> String {
    let runs = report.runs.iter().map(|run| {
        json!({
            "value": run.value, "folder": run.folder, "ok": run.report.ok,
            "result": run.result(), "sizing": run.sizing,
        })
    });
    let data = json!({
        "page": "vary", "ok": report.ok, "seed": report.seed.to_string(), "key": report.key,
        "command": report.command, "clock": Clock::Virtual, "table": report.table(),
        "caveat": (!report.calibrated).then_some(terminal::UNCALIBRATED),
        "runs": runs.collect::<Vec<_>>(),
    });
    document(&data, &report.text())
}

/// The page that shows designers what an activity table will do.
pub fn of_table(title: &str, listing: &Listing) -> String {
    let mut lanes = Lanes::default();
    for activity in &listing.activities {
        let lane = lanes.activity(activity.id.0, &activity.name);
        for window in &activity.windows {
            lanes.mark(lane, Kind::Window, (window.start, window.end), "");
        }
        for hook in &activity.hooks {
            hook.times.iter().for_each(|at| lanes.mark(lane, Kind::Hook, (*at, *at), &hook.name));
        }
    }
    let warnings = listing.warnings.iter().map(|it| format!("{}: {}", it.place, it.message));
    let changes = listing.changes.as_ref().map(|all| first_few(all.iter().map(|it| &it.words)));
    let data = json!({
        "page": "table", "title": printable(title), "rows": listing.activities.len(),
        "truncated": listing.is_truncated(), "warnings": first_few(warnings), "changes": changes,
        "timeline": timeline(&lanes, &listing.timezone, listing.from, listing.until),
    });
    document(&data, "Run `liveops check` without --html for the same as text.")
}

fn first_few(lines: impl ExactSizeIterator<Item = impl AsRef<str>>) -> Value {
    let count = lines.len();
    let shown: Vec<_> = lines.take(WARNINGS_SHOWN).map(|line| clip(line.as_ref())).collect();
    json!({ "count": count, "shown": shown })
}

fn timeline(lanes: &Lanes, timezone: &str, start: Time, end: Time) -> Value {
    json!({ "timezone": timezone, "start": start, "end": end, "lanes": lanes.shown(start) })
}

fn measures(measures: &Measures, calibrated: bool) -> Value {
    let histograms: Vec<_> = measures.histograms.iter().map(charts::by_percentile).collect();
    let series = measures.series.iter().map(|it| {
        let share = measures.share(&it.name).map(units::percent);
        json!([it.name, it.show_total(), it.show_peak(), share])
    });
    let caveat = (measures.is_virtual() && !calibrated).then_some(terminal::UNCALIBRATED);
    json!({ "histograms": histograms, "series": series.collect::<Vec<_>>(), "caveat": caveat })
}

/// A ledger can hold millions of discrepancies, so the page gets the first of each finding, counted.
fn live(live: &Map<String, Value>) -> Map<String, Value> {
    let shown = |(key, value): (&String, &Value)| {
        let Some(all) = value.as_array().filter(|_| key == "ledger") else {
            return (key.clone(), value.clone());
        };
        let mut findings: BTreeMap<Option<&str>, Vec<&Value>> = BTreeMap::new();
        all.iter()
            .for_each(|found| findings.entry(found["finding"].as_str()).or_default().push(found));
        let first_few = findings.values().take(FINDINGS_SHOWN).flat_map(|alike| {
            alike.iter().take(DISCREPANCIES_SHOWN).map(|found| {
                let mut found = (*found).clone();
                found["alike"] = alike.len().into();
                found
            })
        });
        (key.clone(), first_few.collect())
    };
    live.iter().map(shown).collect()
}

fn boards(chronicle: &Chronicle) -> Value {
    let shown = chronicle.brackets.boards().take(BOARDS_SHOWN).map(|board| {
        let mut board = board.clone();
        board.rounds.retain(|round| round.len() <= SERIES_SHOWN);
        board
    });
    json!({ "count": chronicle.brackets.boards().count(), "shown": shown.collect::<Vec<_>>() })
}

fn clip(text: &str) -> String {
    units::clip(text, TEXT_CHARACTERS_MAX)
}

/// `plain` is shown where scripts do not run, as in the preview of a ticket's attachment.
fn document(data: &Value, plain: &str) -> String {
    // With no `<`, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    let plain = quick_xml::escape::partial_escape(plain);
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>liveops report</title>
<style>{STYLES}</style>
</head>
<body>
<noscript><pre>{plain}</pre></noscript>
<script id="data" type="application/json">{data}</script>
<script>{SCRIPTS}</script>
</body>
</html>
"#
    )
}
