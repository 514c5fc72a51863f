//! `report.json`: the result of one run.

use serde::{Deserialize, Serialize};

use super::story::{Line, Story};
use super::{FORMAT, HistogramSummary};
use crate::check::{Findings, Violation};
use crate::events::{Latency, Series};
use crate::input::Scenario;
use crate::time::{Time, Zone};
use crate::world::{Plan, RunResult};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunReport {
    pub format: u32,
    pub ok: bool,
    pub seed: u64,
    pub digest: String,
    pub events: u64,
    pub timezone: String,
    pub start: Time,
    pub end: Time,
    pub players: u64,
    #[serde(flatten)]
    pub findings: Findings,
    pub histograms: Vec<HistogramSummary>,
    pub series: Vec<SeriesSummary>,
    /// Every step, scripted or drawn, as an `[[at]]` table.
    pub plan: Vec<toml::Table>,
    /// The keys that `[swarm]` set for this seed.
    pub knobs: toml::Table,
    /// For the first violation of each cause.
    pub stories: Vec<Told>,
}

/// A violation, with the faults and events that led to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Told {
    pub violation: Violation,
    pub lines: Vec<Line>,
    /// How many earlier lines are left out.
    pub earlier: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeriesSummary {
    pub name: String,
    pub total: u64,
    /// The most in one second, or the highest level.
    pub peak: u64,
}

impl RunReport {
    pub fn new(scenario: &Scenario, plan: &Plan, result: &RunResult) -> RunReport {
        let summary = |latency: &Latency| {
            HistogramSummary::new(latency.name(), &latency.histogram(), result.clock)
        };
        let mut histograms: Vec<_> = result.metrics.latencies().iter().map(summary).collect();
        histograms.sort_by(|a, b| a.name.cmp(&b.name));
        let mut series: Vec<_> = result.metrics.series().iter().map(SeriesSummary::new).collect();
        series.sort_by(|a, b| a.name.cmp(&b.name));
        RunReport {
            format: FORMAT,
            ok: result.ok(),
            seed: result.seed,
            digest: result.digest.to_string(),
            events: result.events,
            timezone: scenario.zone.name().to_owned(),
            start: scenario.start,
            end: result.end,
            players: scenario.players.ids().count() as u64,
            findings: result.findings.clone(),
            histograms,
            series,
            plan: plan.steps.iter().map(|(step, _)| step.to_table(&scenario.zone)).collect(),
            knobs: plan.knobs.clone(),
            stories: Vec::new(),
        }
    }

    pub fn tell<'a>(
        &mut self,
        stories: impl Iterator<Item = (&'a Violation, &'a Story)>,
        zone: &Zone,
    ) {
        self.stories.extend(stories.map(|(violation, story)| Told {
            violation: violation.clone(),
            lines: story.lines(zone),
            earlier: story.dropped(),
        }));
    }
}

impl SeriesSummary {
    fn new(series: &Series) -> SeriesSummary {
        SeriesSummary { name: series.name(), total: series.total(), peak: series.peak() }
    }
}
