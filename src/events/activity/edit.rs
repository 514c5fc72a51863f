//! Hot edits, and what they do.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ActivityId, RowSpec, Window};
use crate::events::Text;
use crate::time::{Time, Zone};

/// A change to the running calendar.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Sets cells of a row, by column.
    Change {
        activity: ActivityId,
        set: BTreeMap<Text, Text>,
    },
    Add {
        row: Box<RowSpec>,
    },
    /// Ended occurrences stay on show until they are cleared.
    Remove {
        activity: ActivityId,
    },
    /// Replaces the whole table. A row that is left out is removed.
    Reload {
        rows: Vec<RowSpec>,
    },
    /// Opens an occurrence until `end`, by default the end of the row's next window.
    OpenNow {
        activity: ActivityId,
        end: Option<Time>,
    },
    CloseNow {
        activity: ActivityId,
    },
    /// Continues the last occurrence until `end`, by default that of the window that contains now.
    Reopen {
        activity: ActivityId,
        end: Option<Time>,
    },
    /// Moves the end of the open occurrence, and leaves its row alone.
    MoveEnd {
        activity: ActivityId,
        end: Time,
    },
    /// Sets the date that `merge day N` counts from.
    SetMerge {
        merged: Time,
    },
}

impl Edit {
    /// A change of one cell.
    pub fn cell(activity: u64, column: &str, cell: &str) -> Edit {
        Edit::Change { activity: ActivityId(activity), set: [(column.into(), cell.into())].into() }
    }

    /// The row that this edit names, if it is about one alone.
    pub fn activity(&self) -> Option<ActivityId> {
        match *self {
            Edit::Change { activity, .. }
            | Edit::Remove { activity }
            | Edit::OpenNow { activity, .. }
            | Edit::CloseNow { activity }
            | Edit::Reopen { activity, .. }
            | Edit::MoveEnd { activity, .. } => Some(activity),
            Edit::Add { ref row } => Some(row.id),
            Edit::Reload { .. } | Edit::SetMerge { .. } => None,
        }
    }
}

/// What an edit does to one activity. An edit that changes nothing has none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub activity: ActivityId,
    pub row: RowChange,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RowChange {
    Added,
    Changed,
    Removed,
    Kept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The open occurrence carries on, with its progress.
    CarriesOn {
        end: Time,
    },
    EndsNow {},
    OpensNow {
        end: Time,
    },
    Reopens {
        end: Time,
    },
    /// A window contains now, but it began before the row's last occurrence ended.
    Spent {
        next: Option<Window>,
    },
    StaysClosed {
        next: Option<Window>,
    },
}

impl Change {
    /// The change in words, with times in a zone.
    pub fn describe(&self, zone: &Zone) -> String {
        self.words(|time| zone.show(time))
    }

    fn words(&self, show: impl Fn(Time) -> String) -> String {
        let id = self.activity;
        let then = |next: Option<Window>| match next {
            Some(window) => format!("it next opens at {}", show(window.start)),
            None => "it has no window ahead".to_owned(),
        };
        match self.effect {
            Effect::CarriesOn { end } => format!("activity {id} stays open until {}", show(end)),
            Effect::EndsNow {} => format!("ends activity {id} now"),
            Effect::OpensNow { end } => format!("opens activity {id} now, until {}", show(end)),
            Effect::Reopens { end } => format!("reopens activity {id} until {}", show(end)),
            Effect::Spent { next } => format!(
                "activity {id} stays closed: the window is spent, as it began before the last \
                 occurrence ended; {}",
                then(next)
            ),
            Effect::StaysClosed { next } => format!("activity {id} stays closed; {}", then(next)),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.words(|time| time.to_string()))
    }
}
