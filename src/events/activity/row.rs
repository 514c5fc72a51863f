//! Rows of the activity table, and what names their runs.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::events::Text;
use crate::time::Time;

/// A row's id.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct ActivityId(pub u64);

impl fmt::Display for ActivityId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A row of the activity table, as text. An empty cell is one that was left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RowSpec {
    pub id: ActivityId,
    #[serde(default)]
    pub name: Text,
    /// Names the handler.
    #[serde(default, rename = "type")]
    pub kind: Text,
    pub start: Text,
    pub end: Text,
    /// Hooks, as `expression=name;...`.
    #[serde(default)]
    pub cron: Text,
    /// As `id:threshold=item*count;...`.
    #[serde(default)]
    pub rewards: Text,
    #[serde(default)]
    pub min_level: Text,
    /// How long results stay on show after the end has run.
    #[serde(default)]
    pub keep: Text,
    /// Any other columns, for the handler.
    #[serde(default)]
    pub other: BTreeMap<Text, Text>,
}

impl RowSpec {
    /// The columns that the calendar reads, apart from `id`.
    pub const COLUMNS: [&str; 8] =
        ["name", "type", "start", "end", "cron", "rewards", "min_level", "keep"];

    pub fn new(id: u64, start: &str, end: &str) -> RowSpec {
        RowSpec { id: ActivityId(id), start: start.into(), end: end.into(), ..RowSpec::default() }
    }

    /// Every cell but the id, with the name of its column.
    pub fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        let RowSpec { name, kind, start, end, cron, rewards, min_level, keep, other, .. } = self;
        let own = RowSpec::COLUMNS
            .into_iter()
            .zip([name, kind, start, end, cron, rewards, min_level, keep]);
        let other = other.iter().map(|(column, cell)| (column.as_str(), cell));
        own.chain(other).map(|(column, cell)| (column, cell.as_str()))
    }

    /// Sets a cell by the name of its column.
    pub fn set(&mut self, column: &str, cell: &str) {
        let cell = Text::from(cell.trim());
        match column {
            "name" => self.name = cell,
            "type" => self.kind = cell,
            "start" => self.start = cell,
            "end" => self.end = cell,
            "cron" => self.cron = cell,
            "rewards" => self.rewards = cell,
            "min_level" => self.min_level = cell,
            "keep" => self.keep = cell,
            _ if cell.is_empty() => drop(self.other.remove(column)),
            _ => drop(self.other.insert(column.into(), cell)),
        }
    }

    #[must_use]
    pub fn with(mut self, column: &str, cell: &str) -> RowSpec {
        self.set(column, cell);
        self
    }
}

/// One run of a row: the scheduled start at which it first opened, in microseconds since 1970.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct OccurrenceId(pub i64);

impl OccurrenceId {
    pub const fn starting(start: Time) -> OccurrenceId {
        OccurrenceId(start.micros())
    }

    pub const fn first_start(self) -> Time {
        Time::from_micros(self.0)
    }
}

impl fmt::Display for OccurrenceId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    pub start: Time,
    pub end: Time,
}

impl Window {
    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time < self.end
    }
}

/// Where an occurrence is in its life, until it is cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Upcoming,
    Open,
    Results,
}

/// What becomes of a hook's firings when they are late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Missed {
    /// Each runs, in order.
    RunAll,
    /// Only the latest runs, as for a shop refresh.
    LatestOnly,
    /// None runs once the window is over, as for a countdown.
    Perishable,
}

/// How a handler keeps score. It tells the invariants which amounts to expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    /// Takes no actions.
    Nothing,
    /// One for each calendar day with an action.
    Days,
    /// The sum of the actions' amounts.
    Points,
    /// Like `Points`, but rewards go by the rank at the end.
    Rank,
    /// The sum of the recharges.
    Recharges,
    /// The invariants leave amounts and eligibility unjudged.
    Custom,
}

/// A row with what its handler declares about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Definition {
    #[serde(flatten)]
    pub spec: RowSpec,
    pub scoring: Scoring,
    /// For each hook, in the order of the `cron` cell.
    pub missed: Vec<Missed>,
}

/// A cell that cannot be used.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[error("{column}: {cause}")]
pub struct BadCell {
    pub column: Text,
    pub cause: String,
}

impl BadCell {
    pub fn new(column: &str, cause: impl ToString) -> BadCell {
        BadCell { column: column.into(), cause: cause.to_string() }
    }
}
