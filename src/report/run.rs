//! `report.json`: the result of one run.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::story::{Line, Story};
use super::{FORMAT, Measures, ThresholdResult};
use crate::check::{Findings, Violation};
use crate::input::Scenario;
use crate::input::thresholds::Threshold;
use crate::time::{Time, Zone};
use crate::world::{Plan, RunResult};

/// A key that is added later needs a default, so that stored reports still open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunReport {
    pub format: u32,
    /// Whether every invariant and threshold held.
    pub ok: bool,
    pub seed: u64,
    pub digest: String,
    pub events: u64,
    pub timezone: String,
    pub start: Time,
    pub end: Time,
    pub players: u64,
    /// The command that runs it again.
    pub command: String,
    /// Whether the simulator's service times were measured on a real server.
    pub calibrated: bool,
    #[serde(flatten)]
    pub findings: Findings,
    pub thresholds: Vec<ThresholdResult>,
    #[serde(flatten)]
    pub measures: Measures,
    /// Every step, scripted or drawn, as an `[[at]]` table.
    pub plan: Vec<toml::Table>,
    /// The keys that `[swarm]` set for this seed.
    pub knobs: toml::Table,
    /// For the first violation of each cause.
    pub stories: Vec<Told>,
    /// What only a live driver has to say.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub live: Map<String, Value>,
}

/// A violation, with the faults and events that led to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Told {
    pub violation: Violation,
    pub lines: Vec<Line>,
    /// How many earlier lines are left out.
    pub earlier: u64,
}

impl RunReport {
    pub fn new(scenario: &Scenario, plan: &Plan, result: &RunResult) -> RunReport {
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
            command: String::new(),
            calibrated: scenario.server.calibrated,
            findings: result.findings.clone(),
            thresholds: Vec::new(),
            measures: Measures::of_run(&result.metrics, result.clock),
            plan: plan.steps.iter().map(|(step, _)| step.to_table(&scenario.zone)).collect(),
            knobs: plan.knobs.clone(),
            stories: Vec::new(),
            live: Map::new(),
        }
    }

    /// Adds the thresholds to the verdict, unless the run stopped before `end`.
    pub fn judge(&mut self, thresholds: &[Threshold], end: Time) {
        let judge = |threshold| match self.end < end {
            true => ThresholdResult::deferred(threshold),
            false => ThresholdResult::judge(threshold, &self.measures),
        };
        self.thresholds = thresholds.iter().map(judge).collect();
        self.ok &= self.thresholds.iter().all(ThresholdResult::passes);
    }

    /// Whether this is a server's database run again, which has no seed, players or plan.
    pub(super) fn is_journal(&self) -> bool {
        self.live.contains_key("journal")
    }

    /// Whether its latencies, if they are virtual, rest on no assumed service time.
    pub(super) fn is_measured(&self) -> bool {
        self.calibrated || self.is_journal()
    }

    pub(crate) fn tell<'a>(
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
