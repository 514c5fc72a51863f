//! The life of the server, and the faults done to it.

use serde::Serialize;

use super::Text;
use crate::time::Span;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "server.", serialize_all = "snake_case")]
pub enum ServerEvent {
    Started,
    Crashed,
    /// A commit failed or its fate is unknown, so the server dropped what it held in memory.
    CommitFailed,
    /// Like `Started`, after a failed commit.
    Reloaded,
    /// The wall clock leapt forwards by more than game time follows unasked.
    ClockHeld {
        ahead: Span,
    },
    /// The wall clock came back to within reach, and game time follows it again.
    ClockReleased,
    ClockAccepted {
        ahead: Span,
    },
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "fault.", serialize_all = "snake_case")]
pub enum FaultEvent {
    /// A step of the plan was carried out.
    Injected { step: u32, verb: Text, detail: Text, lasts: Span },
    /// The server's wall clock now differs from true time by `skew`.
    ClockSkewed { skew: Span },
    /// The store is back to what it held earlier.
    BackupRestored,
}
