//! The results of many seeds, summed so that neither their order nor their grouping matters.

use std::collections::BTreeMap;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use super::RunResult;
use crate::check::Findings;

/// How many of the slowest seeds are remembered.
const SLOWEST_KEPT: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub seeds: u64,
    pub events: u64,
    /// The wrapping sum of the runs' digests.
    pub digest: u64,
    /// Counts only; the violations are in `failures`.
    pub findings: Findings,
    /// In order of invariant and cause.
    pub failures: Vec<Failure>,
    pub histograms: BTreeMap<String, Histogram<u64>>,
    pub slowest: Vec<SlowSeed>,
}

/// One way to fail, with the lowest seed that shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub invariant: String,
    pub cause: String,
    pub message: String,
    pub seed: u64,
    /// How many seeds failed this way.
    pub count: u64,
    pub steps_before: usize,
    pub steps_after: usize,
    /// How many runs shrinking took.
    pub runs: u32,
    /// The saved file's path.
    pub incident: String,
}

/// A seed, with the kind of request whose 99th percentile was highest in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlowSeed {
    pub seed: u64,
    pub histogram: String,
    pub p99_us: u64,
}

impl Tally {
    pub fn add_run(&mut self, run: &RunResult) {
        self.seeds += 1;
        self.events += run.events;
        self.digest = self.digest.wrapping_add(std::hash::Hasher::finish(&run.digest));
        self.findings.add_counts(&run.findings);
        for violation in run.findings.first_of_each_cause() {
            self.add_failure(Failure {
                invariant: violation.invariant.to_string(),
                cause: violation.breach.cause.to_string(),
                message: violation.breach.message.clone(),
                seed: run.seed,
                count: 1,
                ..Failure::default()
            });
        }
        let mut slowest = None;
        for latency in run.metrics.latencies() {
            let name = latency.name();
            if name.starts_with("request.") {
                slowest = slowest.max(Some((latency.quantile(0.99), name.clone())));
            }
            latency.add_to(self.histogram(name));
        }
        self.add_slow(slowest.map(|(p99_us, histogram)| SlowSeed {
            seed: run.seed,
            histogram,
            p99_us,
        }));
    }

    pub fn merge(&mut self, other: Tally) {
        self.seeds += other.seeds;
        self.events += other.events;
        self.digest = self.digest.wrapping_add(other.digest);
        self.findings.add_counts(&other.findings);
        other.failures.into_iter().for_each(|failure| self.add_failure(failure));
        for (name, histogram) in other.histograms {
            self.histogram(name).add(histogram).expect("the histogram grows to fit");
        }
        self.add_slow(other.slowest);
    }

    fn histogram(&mut self, name: String) -> &mut Histogram<u64> {
        self.histograms.entry(name).or_insert_with(crate::events::new_histogram)
    }

    fn add_failure(&mut self, failure: Failure) {
        let kind = (&failure.invariant, &failure.cause);
        match self.failures.binary_search_by(|known| (&known.invariant, &known.cause).cmp(&kind)) {
            Ok(index) => {
                let known = &mut self.failures[index];
                let count = known.count + failure.count;
                if failure.seed < known.seed {
                    *known = failure;
                }
                known.count = count;
            }
            Err(index) => self.failures.insert(index, failure),
        }
    }

    fn add_slow(&mut self, seeds: impl IntoIterator<Item = SlowSeed>) {
        self.slowest.extend(seeds);
        self.slowest.sort_by_key(|slow| (std::cmp::Reverse(slow.p99_us), slow.seed));
        self.slowest.truncate(SLOWEST_KEPT);
    }
}
