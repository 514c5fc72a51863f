//! Requests to the calendar, and its answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{ActivityId, BadCell, Change, Edit, OccurrenceId, Phase, Window};
use crate::events::{Items, PlayerId, Text};
use crate::time::Time;

/// Every request is safe to repeat.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ActivityCall {
    /// Lists the open activities by id, a page at a time.
    List { after: Option<ActivityId> },
    /// Shows a player the open occurrence, and the ended ones that they took part in.
    View { player: PlayerId, activity: ActivityId },
    /// Signs in, scores points, or whatever the handler makes of `action`. A key counts once.
    Act {
        player: PlayerId,
        activity: ActivityId,
        key: Text,
        #[serde(default)]
        action: Text,
        #[serde(default)]
        amount: u64,
    },
    /// Counts an order once for each occurrence that takes recharges and contains `paid`.
    Recharge { player: PlayerId, order: Text, amount: u64, paid: Time },
    /// Pays a reward that was earned.
    Claim { player: PlayerId, activity: ActivityId, occurrence: OccurrenceId, reward: Text },
    /// Applies a hot edit. Sent again with its `key`, it gives its first reply again.
    Edit {
        #[serde(default)]
        key: Text,
        edit: Edit,
        /// Allows the edit to end an open occurrence.
        #[serde(default)]
        confirm_end: bool,
    },
    /// Says what an edit would do now.
    Preview { edit: Edit },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActivityReply {
    List {
        now: Time,
        open: Vec<Listing>,
        more: bool,
    },
    View {
        now: Time,
        occurrences: Vec<View>,
        next: Option<Window>,
    },
    Acted {
        repeated: bool,
        tally: Tally,
    },
    /// One tally for each occurrence that has counted the order, now or earlier. Repeat the
    /// request while `failed` names an activity whose handler failed.
    Recharged {
        counted: Vec<Tally>,
        failed: Vec<ActivityId>,
    },
    Claimed {
        repeated: bool,
        items: Items,
    },
    Edited {
        repeated: bool,
        changes: Vec<Change>,
    },
    Previewed {
        now: Time,
        changes: Vec<Change>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub activity: ActivityId,
    pub occurrence: OccurrenceId,
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: Text,
    pub end: Time,
}

/// Where a player stands in an occurrence.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub activity: ActivityId,
    pub occurrence: OccurrenceId,
    pub score: u64,
    /// The ids of the rewards that are earned and not yet claimed.
    pub claimable: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct View {
    pub tally: Tally,
    pub phase: Phase,
    pub window: Window,
    /// Whether the player may take part.
    pub admitted: bool,
    pub rank: Option<u32>,
    pub claimed: SmallVec<[Text; 2]>,
    /// Whatever else the handler shows.
    pub detail: Text,
}

#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
pub enum ActivityRefusal {
    #[error("the calendar is still running overdue steps; repeat the request")]
    CatchingUp,
    #[error("the server does not know this player")]
    UnknownPlayer,
    #[error("there is no activity {activity}")]
    UnknownActivity { activity: ActivityId },
    #[error("the activity is not open")]
    NotOpen,
    #[error("the player may not take part")]
    NotAdmitted,
    #[error("{why}")]
    Rejected { now: Time, why: Text },
    #[error("the activity's handler failed: {error}; repeat the request later")]
    HandlerFailed { error: Text },
    #[error("a key or order id has 1 to {bytes_max} bytes")]
    BadKey { bytes_max: usize },
    #[error("the order was paid after {now}, the server's time; repeat the request later")]
    PaidInFuture { now: Time },
    #[error("there is no such occurrence, or it has been cleared")]
    NoOccurrence,
    #[error("the player has not earned this reward")]
    NotEarned,
    #[error("activity {activity}: {}", list(cells))]
    BadRow { activity: ActivityId, cells: Vec<BadCell> },
    #[error("the id {activity} is taken")]
    RepeatedId { activity: ActivityId },
    #[error("a calendar holds at most {rows_max} rows")]
    TooManyRows { rows_max: usize },
    #[error("this would end activity {activity} now; send it with confirm_end if that is meant")]
    WouldEnd { activity: ActivityId },
    #[error("the occurrence needs an end that is after now")]
    NeedsEnd,
    #[error("the activity is open already")]
    AlreadyOpen,
    #[error("an occurrence of this activity began at this very instant")]
    JustStarted,
    #[error("the occurrence has been settled, so it cannot be reopened")]
    Settled,
    #[error("this scheduler does not offer the request")]
    Unsupported,
    #[error("this key or order id was already used for something else")]
    KeyReused,
}

fn list(cells: &[BadCell]) -> String {
    cells.iter().map(BadCell::to_string).collect::<Vec<_>>().join("; ")
}

/// A request with its answer, as a client saw them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Exchange {
    /// The true time at which the request was first sent.
    pub sent: Time,
    pub call: ActivityCall,
    pub outcome: Result<ActivityReply, ActivityRefusal>,
}
