//! What the calendar stores, and describes in its baseline. These types are part of the format.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{ActivityId, OccurrenceId, Window};
use crate::events::Text;
use crate::time::Time;

/// What is kept for the calendar as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    /// Nothing that was due before this runs.
    pub first_boot: Time,
    pub merged: Option<Time>,
}

/// A relative hook, whatever time an edit gives it: its name, and how many before it share that.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HookId(pub Text, pub u8);

/// How far a row has got. It outlives the row, so that a reused id cannot run a window again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marks {
    /// A window that starts before this is spent.
    pub spent_before: Time,
    /// Windows that ended by this time have been dealt with.
    pub seen_through: Time,
    /// The last run of skipped windows lies within this.
    pub skipped: Option<Window>,
    /// The relative hooks that have fired ahead of each of the next windows.
    pub fired_ahead: Vec<Vec<HookId>>,
    /// For each hook that is not relative, the time through which it has fired.
    pub fired_through: Vec<Time>,
}

/// An occurrence, without its players.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Life {
    pub activity: ActivityId,
    pub occurrence: OccurrenceId,
    /// As now scheduled.
    pub window: Window,
    pub stage: Stage,
    /// From each earlier end to its reopening.
    pub gaps: Vec<Window>,
    pub fired: Vec<HookId>,
    /// The handler's own.
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Open,
    Results {
        until: Time,
    },
    /// Unclaimed rewards are being mailed. Players see it as cleared.
    Clearing,
}

/// What a handler keeps for one player in one occurrence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Progress {
    pub score: u64,
    /// When the score last changed. The calendar sets it.
    pub scored_at: Time,
    /// From 1, once a ranking is settled.
    pub rank: Option<u32>,
    /// The handler's own.
    pub data: Vec<u8>,
}

/// One player in one occurrence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Standing {
    pub progress: Progress,
    /// The version of the row against which `earned` was last brought up to date.
    pub version: u32,
    pub earned: SmallVec<[Earned; 4]>,
}

/// A reward, by its place in the version of the row under which it was earned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Earned {
    pub version: u32,
    pub index: u8,
    pub claimed: bool,
}
