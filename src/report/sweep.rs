//! `report.json` of a sweep, and the joining of shards.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{FORMAT, HistogramSummary, Measures, SeriesSummary, ThresholdResult};
use crate::check::{Findings, InvariantResult, MarkerResult};
use crate::input::thresholds::Threshold;
use crate::world::{Clock, Failure, SlowSeed, Tally};

/// A key that is added later needs a default, so that stored reports still open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepReport {
    pub format: u32,
    pub ok: bool,
    /// How many seeds ran.
    pub seeds: u64,
    pub failures: Vec<Failure>,
    #[serde(flatten)]
    pub scope: Scope,
    /// Whether it stopped before all its seeds had run.
    pub interrupted: bool,
    pub digest: String,
    pub events: u64,
    pub invariants: Vec<InvariantResult>,
    pub markers: Vec<MarkerResult>,
    pub thresholds: Vec<ThresholdResult>,
    /// Over all seeds; a series' peak is the highest in any of them.
    #[serde(flatten)]
    pub measures: Measures,
    pub slowest: Vec<SlowSeed>,
}

/// What a sweep was asked to cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// A fingerprint of the scenario, with its files and overrides.
    pub scenario: String,
    /// A fingerprint of the build's behaviour: the digest of the range's first seed.
    pub build: String,
    /// The scenario's file and overrides, as a command takes them.
    pub arguments: Vec<String>,
    /// Whether the simulator's service times were measured on a real server.
    pub calibrated: bool,
    /// The first seed, and the one after the last.
    pub range: [u64; 2],
    pub shard: Shard,
}

/// Every `count`th seed of a range, from the `index`th on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let parse = |(index, count): (&str, &str)| {
            Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        (text.split_once('/').and_then(parse))
            .filter(|shard| shard.index < shard.count)
            .ok_or("write K/N, with K from 0 to N-1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

impl SweepReport {
    pub fn new(
        tally: Tally,
        series: Vec<SeriesSummary>,
        scope: Scope,
        interrupted: bool,
    ) -> SweepReport {
        let Findings { mut invariants, mut markers, .. } = tally.findings;
        invariants.sort_by(|a, b| a.name.cmp(&b.name));
        markers.sort_by(|a, b| a.name.cmp(&b.name));
        SweepReport {
            format: FORMAT,
            ok: tally.failures.is_empty(),
            seeds: tally.seeds,
            failures: tally.failures,
            scope,
            interrupted,
            digest: format!("{:016x}", tally.digest),
            events: tally.events,
            invariants,
            markers,
            thresholds: Vec::new(),
            measures: Measures::new(tally.histograms, series, Clock::Virtual),
            slowest: tally.slowest,
        }
    }

    /// Adds the thresholds to the verdict. A shard only notes them, for [`SweepReport::merge`].
    pub fn judge(&mut self, thresholds: &[Threshold]) {
        let judge = |threshold| match self.scope.shard {
            Shard::WHOLE => ThresholdResult::judge(threshold, &self.measures),
            _ => ThresholdResult::deferred(threshold),
        };
        self.thresholds = thresholds.iter().map(judge).collect();
        self.ok &= self.thresholds.iter().all(ThresholdResult::passes);
    }

    /// Joins all the shards of one sweep, each named for messages, into the unsharded result.
    pub fn merge(mut shards: Vec<(String, SweepReport)>) -> Result<SweepReport, String> {
        shards.sort_by_key(|(_, report)| report.scope.shard.index);
        let (first_name, first) = shards.first().ok_or("there are no shards")?.clone();
        let damaged = |name: &str| format!("the report in {name} is damaged");
        let (mut total, mut series, mut previous) = (Tally::default(), Vec::new(), String::new());
        let count = first.scope.shard.count;
        let given = shards.len() as u32;
        for (name, report) in &shards {
            if let Some(what) = report.scope.mismatch(&first.scope) {
                return Err(format!("{name} and {first_name} do not match: they differ in {what}"));
            }
        }
        for (expected, (name, report)) in (0..).zip(shards) {
            let shard = report.scope.shard;
            if shard.index < expected {
                return Err(format!("shard {shard} is repeated, in {previous} and {name}"));
            } else if shard.index > expected {
                return Err(format!("shard {expected}/{count} is missing"));
            } else if report.interrupted {
                return Err(format!("shard {shard} in {name} was interrupted; run it again"));
            }
            report.measures.series.iter().for_each(|it| it.clone().add_to(&mut series));
            total.merge(report.into_tally().ok_or_else(|| damaged(&name))?);
            previous = name;
        }
        if given < count {
            return Err(format!("shard {given}/{count} is missing"));
        }
        let thresholds = first.thresholds.iter().map(|it| Threshold::parse(&it.name, &it.rule));
        let thresholds: Result<Vec<_>, _> = thresholds.collect();
        let mut whole =
            SweepReport::new(total, series, Scope { shard: Shard::WHOLE, ..first.scope }, false);
        whole.judge(&thresholds.map_err(|_| damaged(&first_name))?);
        Ok(whole)
    }

    fn into_tally(self) -> Option<Tally> {
        let decode = |summary: HistogramSummary| {
            summary.histogram().map(|histogram| (summary.name, histogram))
        };
        Some(Tally {
            seeds: self.seeds,
            events: self.events,
            digest: u64::from_str_radix(&self.digest, 16).ok()?,
            findings: Findings {
                invariants: self.invariants,
                markers: self.markers,
                violations: Vec::new(),
            },
            failures: self.failures,
            histograms: self.measures.histograms.into_iter().map(decode).collect::<Option<_>>()?,
            slowest: self.slowest,
        })
    }
}

impl Scope {
    fn mismatch(&self, other: &Scope) -> Option<&'static str> {
        let differences = [
            (self.scenario != other.scenario, "their scenario"),
            (self.range != other.range, "their range of seeds"),
            (self.shard.count != other.shard.count, "their number of shards"),
            (self.build != other.build, "the build that ran them"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}
