//! `report.json`: the result of one run.

use serde::{Deserialize, Serialize};

use crate::check::Findings;
use crate::events::{Latency, Series};
use crate::input::Scenario;
use crate::time::Time;
use crate::world::{Clock, Plan, RunResult};

/// The version of the JSON that runs and sweeps write. Keys are only ever added to it.
pub const FORMAT: u32 = 1;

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramSummary {
    pub name: String,
    pub clock: Clock,
    pub count: u64,
    pub p50_us: u64,
    pub p90_us: u64,
    pub p99_us: u64,
    pub p999_us: u64,
    pub max_us: u64,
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
        let summary = |latency| HistogramSummary::new(latency, result.clock);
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
            end: scenario.end,
            players: scenario.players.ids().count() as u64,
            findings: result.findings.clone(),
            histograms,
            series,
            plan: plan.steps.iter().map(|(step, _)| step.to_table(&scenario.zone)).collect(),
        }
    }
}

impl HistogramSummary {
    pub fn new(latency: &Latency, clock: Clock) -> HistogramSummary {
        let at = |quantile| latency.histogram.value_at_quantile(quantile);
        HistogramSummary {
            name: latency.name(),
            clock,
            count: latency.histogram.len(),
            p50_us: at(0.5),
            p90_us: at(0.9),
            p99_us: at(0.99),
            p999_us: at(0.999),
            max_us: latency.histogram.max(),
        }
    }
}

impl SeriesSummary {
    fn new(series: &Series) -> SeriesSummary {
        SeriesSummary { name: series.name(), total: series.total(), peak: series.peak() }
    }
}
