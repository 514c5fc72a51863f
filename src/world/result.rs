//! What a run found, whichever driver ran it.

use serde::{Deserialize, Serialize};

use crate::check::Findings;
use crate::events::{Digest, Metrics};
use crate::time::Time;

/// Whether latencies were simulated or measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Clock {
    Virtual,
    Real,
}

#[derive(Clone, Debug)]
pub struct RunResult {
    pub seed: u64,
    pub digest: Digest,
    /// The true time at which the run stopped.
    pub end: Time,
    /// How many events the driver dispatched.
    pub events: u64,
    pub findings: Findings,
    pub metrics: Metrics,
    pub clock: Clock,
}

impl RunResult {
    /// Whether every invariant held.
    pub fn ok(&self) -> bool {
        self.findings.violations.is_empty()
    }
}
