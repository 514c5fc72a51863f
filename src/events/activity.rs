//! Events of the activity system.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;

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

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(prefix = "activity.", serialize_all = "snake_case")]
pub enum ActivityEvent {
    Placeholder,
}
