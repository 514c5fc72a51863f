//! Requests that the server answers itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::OutboxPage;
use crate::events::{PlayerId, Profile};
use crate::machine::Call;
use crate::time::{Span, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ServerCall {
    /// Sets a player's level and snapshot. Parts refuse a player who was never set.
    UpdatePlayer { player: PlayerId, profile: Profile },
    /// Reads the unacknowledged messages past a cursor.
    ReadOutbox { after: u64, limit: u32 },
    /// Lets the server forget the messages up to a cursor.
    AcknowledgeOutbox { through: u64 },
    /// Reads game time.
    Status {},
    /// Makes game time follow a large forward step of the wall clock. This cannot be undone.
    AcceptClock {},
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ServerReply {
    Done {},
    Outbox(OutboxPage),
    Status { now: Time, clock_held: Span, players: u64, outbox: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum ServerRefusal {
    #[error("the outbox ends at {end}")]
    PastOutboxEnd { end: u64 },
    #[error("no step of the clock is being held")]
    NoClockStep,
    #[error("a profile holds a name of at most {name_bytes_max} bytes and {stats_max} stats")]
    ProfileTooLarge { name_bytes_max: usize, stats_max: usize },
}

impl Call for ServerCall {
    const PART: &'static str = "server";
    type Reply = ServerReply;
    type Refusal = ServerRefusal;

    fn kind(&self) -> &'static str {
        match self {
            ServerCall::UpdatePlayer { .. } => "login",
            ServerCall::ReadOutbox { .. } => "outbox_read",
            ServerCall::AcknowledgeOutbox { .. } => "outbox_ack",
            ServerCall::Status {} => "status",
            ServerCall::AcceptClock {} => "accept_clock",
        }
    }

    fn is_operator(&self) -> bool {
        matches!(self, ServerCall::AcceptClock {})
    }
}
