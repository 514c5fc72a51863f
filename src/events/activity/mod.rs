//! The words of the activity system: rows, requests, and what happened.

mod edit;
mod protocol;
mod row;
mod stored;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::edit::{Change, Edit, Effect, RowChange};
pub use self::protocol::{
    ActivityCall, ActivityRefusal, ActivityReply, Exchange, Listing, Tally, View,
};
pub use self::row::{
    ActivityId, BadCell, Definition, Missed, OccurrenceId, Phase, RowSpec, Scoring, Window,
};
pub use self::stored::{Earned, HookId, Life, Marks, Origin, Progress, Stage, Standing};
use super::{PlayerId, Text};
use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "activity.", serialize_all = "snake_case")]
pub enum ActivityEvent {
    /// The first boot, or the start of a baseline.
    Calendar {
        #[serde(flatten)]
        origin: Origin,
    },
    /// A row of the table, at the first boot.
    Loaded {
        activity: ActivityId,
        row: Arc<Definition>,
    },
    Started {
        activity: ActivityId,
        occurrence: OccurrenceId,
        start: Time,
        end: Time,
        why: Why,
    },
    Ended {
        activity: ActivityId,
        occurrence: OccurrenceId,
        start: Time,
        end: Time,
        why: Why,
    },
    Reopened {
        activity: ActivityId,
        occurrence: OccurrenceId,
        start: Time,
        end: Time,
    },
    /// This window, and any others that have ended since, passed while the server could not act.
    Skipped {
        activity: ActivityId,
        occurrence: OccurrenceId,
        start: Time,
        end: Time,
    },
    /// Results are no longer on show, and unclaimed rewards are mailed next.
    Expired {
        activity: ActivityId,
        occurrence: OccurrenceId,
    },
    Cleared {
        activity: ActivityId,
        occurrence: OccurrenceId,
        start: Time,
        end: Time,
    },
    Hook {
        activity: ActivityId,
        occurrence: OccurrenceId,
        hook: Text,
        due: Time,
        phase: Phase,
    },
    /// An edit was accepted. An `edited` follows for each activity that it changes.
    EditAccepted {
        key: Text,
        edit: Box<Edit>,
        confirm_end: bool,
        changes: u32,
    },
    /// `definition` is there if the row was added or changed.
    Edited {
        #[serde(flatten)]
        change: Change,
        definition: Option<Arc<Definition>>,
    },
    EditRefused {
        activity: Option<ActivityId>,
        edit: Box<Edit>,
        confirm_end: bool,
        refusal: Box<ActivityRefusal>,
        why: Text,
    },
    /// An action counted.
    Acted {
        activity: ActivityId,
        occurrence: OccurrenceId,
        player: PlayerId,
        key: Text,
        amount: u64,
        score: u64,
    },
    /// An order arrived. A `recharged` follows for each of the occurrences that now count it.
    OrderReceived {
        player: PlayerId,
        order: Text,
        amount: u64,
        paid: Time,
        counted: u32,
    },
    Recharged {
        activity: ActivityId,
        occurrence: OccurrenceId,
        player: PlayerId,
        score: u64,
    },
    /// The handler set a player's progress, as a ranking does at its end.
    Settled {
        activity: ActivityId,
        occurrence: OccurrenceId,
        player: PlayerId,
        score: u64,
        rank: Option<u32>,
    },
    /// The reward's message follows. `mailed` means that it was still unclaimed at the clearing.
    Paid {
        activity: ActivityId,
        occurrence: OccurrenceId,
        player: PlayerId,
        reward: Text,
        mailed: bool,
    },
    HandlerFailed {
        activity: ActivityId,
        occurrence: OccurrenceId,
        step: Text,
        attempt: u32,
        error: Text,
        gave_up: bool,
    },
    /// No call to the handler is waiting for this occurrence any more.
    HandlerRecovered {
        activity: ActivityId,
        occurrence: OccurrenceId,
    },
    /// Baseline: a row, or what is left of a removed one.
    StoredRow {
        activity: ActivityId,
        row: Option<Arc<Definition>>,
        marks: Box<Marks>,
    },
    /// Baseline: an occurrence, with each version of its row.
    StoredOccurrence {
        #[serde(flatten)]
        life: Box<Life>,
        versions: Vec<Arc<Definition>>,
        failing: bool,
    },
    /// Baseline: a player in an occurrence.
    StoredPlayer {
        activity: ActivityId,
        occurrence: OccurrenceId,
        player: PlayerId,
        standing: Box<Standing>,
    },
    /// Clients' view: what the server answered.
    Answered {
        activity: Option<ActivityId>,
        player: Option<PlayerId>,
        #[serde(flatten)]
        exchange: Box<Exchange>,
    },
}

/// Why an occurrence started or ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// Its time came.
    Scheduled,
    RowEdited,
    RowRemoved,
    MergeDateSet,
    OpenedByOperator,
    ClosedByOperator,
    /// An operator moved the end into the past.
    EndMoved,
}

impl From<Exchange> for ActivityEvent {
    fn from(exchange: Exchange) -> ActivityEvent {
        let (activity, player) = match exchange.call {
            ActivityCall::List { .. } => (None, None),
            ActivityCall::View { player, activity }
            | ActivityCall::Act { player, activity, .. }
            | ActivityCall::Claim { player, activity, .. } => (Some(activity), Some(player)),
            ActivityCall::Recharge { player, .. } => (None, Some(player)),
            ActivityCall::Edit { ref edit, .. } | ActivityCall::Preview { ref edit } => {
                (edit.activity(), None)
            }
        };
        ActivityEvent::Answered { activity, player, exchange: Box::new(exchange) }
    }
}
