//! What a schedule is asked with, and what it answers.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::time::{Time, Zone};

/// What fire times depend on besides the expression: the server's zone and dates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dates {
    pub zone: Zone,
    pub opened: Option<Time>,
    /// The latest merge.
    pub merged: Option<Time>,
}

impl Dates {
    /// A server that has neither opened nor merged.
    pub fn new(zone: Zone) -> Dates {
        Dates { zone, opened: None, merged: None }
    }
}

/// A date that an expression counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    #[serde(rename = "opened")]
    Opening,
    #[serde(rename = "merged")]
    Merge,
    /// The start of an activity's window.
    Start,
    /// The end of an activity's window.
    End,
}

impl fmt::Display for Anchor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Anchor::Opening => "the server's opening",
            Anchor::Merge => "the latest server merge",
            Anchor::Start => "the start",
            Anchor::End => "the end",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fire {
    At(Time),
    /// There is no fire in that direction.
    Never,
    /// The expression counts from a date that is not set.
    Waiting(Anchor),
}

impl Fire {
    #[inline]
    pub fn time(self) -> Option<Time> {
        match self {
            Fire::At(time) => Some(time),
            Fire::Never | Fire::Waiting(_) => None,
        }
    }

    #[inline]
    pub fn datetime(self) -> Option<DateTime<Utc>> {
        self.time().map(DateTime::from)
    }

    pub fn waiting(self) -> Option<Anchor> {
        match self {
            Fire::Waiting(anchor) => Some(anchor),
            Fire::At(_) | Fire::Never => None,
        }
    }

    /// `Never` in place of a time that is not wanted.
    pub(super) fn filter(self, wanted: impl FnOnce(Time) -> bool) -> Fire {
        match self {
            Fire::At(time) if !wanted(time) => Fire::Never,
            other => other,
        }
    }
}

impl From<Option<Time>> for Fire {
    #[inline]
    fn from(time: Option<Time>) -> Fire {
        time.map_or(Fire::Never, Fire::At)
    }
}
