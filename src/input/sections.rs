//! The sections of a scenario that belong to no one system.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Problem, Rate};
use crate::events::{PlayerId, Text};
use crate::time::Span;

const PLAYERS_MAX: u32 = 5_000_000;
const HOUR: Span = Span::from_hours(1);

/// `[server]`: its dates, and what its work costs in the simulator.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSection {
    /// Part of every message key, and of announcements.
    pub name: Text,
    /// When the server opened to players. By default, the start.
    pub opened: Option<String>,
    /// The latest server merge.
    pub merged: Option<String>,
    /// How many requests are served at once.
    pub workers: u32,
    /// How many requests may wait before more are rejected.
    pub queue: u32,
    /// The time that one commit takes.
    pub commit: Span,
    /// The time that each kind of request or work takes; `request` stands for the unlisted requests.
    pub service: BTreeMap<String, Span>,
    /// Whether these times were measured on a real server.
    pub calibrated: bool,
    /// Whether a simulated server keeps the live journal, which is then replayed and judged.
    pub journal: bool,
}

impl Default for ServerSection {
    fn default() -> ServerSection {
        ServerSection {
            name: Text::new_static("s1"),
            opened: None,
            merged: None,
            workers: 1,
            queue: 10_000,
            commit: Span::from_millis(2),
            service: BTreeMap::new(),
            calibrated: false,
            journal: false,
        }
    }
}

impl ServerSection {
    pub(super) fn validate(&self) -> Result<(), Problem> {
        let costs = || Span::from_micros(1)..=HOUR;
        Problem::unless_within("server.workers", self.workers, 1..=1_024)?;
        Problem::unless_within("server.queue", self.queue, 0..=10_000_000)?;
        Problem::unless_within("server.commit", self.commit, costs())?;
        self.service.iter().try_for_each(|(kind, cost)| {
            Problem::unless_within(&format!("server.service.{kind}"), *cost, costs())
        })
    }
}

/// `[players]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlayersSection {
    /// Players have the ids 1 to `count`.
    pub count: u32,
    /// Leaves out all but these ids. The others behave as they would have.
    pub only: Option<Vec<u32>>,
    /// The lowest and the highest level, at the start.
    pub levels: [u16; 2],
    /// Players are dealt evenly into this many championship zones.
    pub zones: u16,
    pub visits_per_day: f64,
    /// Visits a second by players picked at random, on top of the daily rhythm.
    pub rate: Option<Rate>,
    /// The share of players who come at once when something opens.
    pub rush_share: f64,
    /// The time over which a rush arrives.
    pub rush_window: Span,
    /// The shortest and the longest one-way trip to the server.
    pub latency: [Span; 2],
    /// How long a client waits for an answer before it tries again.
    pub timeout: Span,
    /// How long a player keeps trying.
    pub patience: Span,
}

impl Default for PlayersSection {
    fn default() -> PlayersSection {
        PlayersSection {
            count: 100,
            only: None,
            levels: [30, 80],
            zones: 1,
            visits_per_day: 2.0,
            rate: None,
            rush_share: 0.2,
            rush_window: Span::from_mins(2),
            latency: [Span::from_millis(5), Span::from_millis(40)],
            timeout: Span::from_secs(10),
            patience: Span::from_mins(5),
        }
    }
}

impl PlayersSection {
    /// The players of the run, in id order.
    pub fn ids(&self) -> impl Iterator<Item = PlayerId> + '_ {
        let all = if self.only.is_none() { self.count } else { 0 };
        (1..=all).chain(self.only.iter().flatten().copied()).map(|id| PlayerId(id.into()))
    }

    pub(super) fn validate(&self) -> Result<(), Problem> {
        let ([low, high], [near, far]) = (self.levels, self.latency);
        Problem::unless_within("players.count", self.count, 0..=PLAYERS_MAX)?;
        if low > high || near > far {
            let key = if low > high { "players.levels" } else { "players.latency" };
            return Err(Problem::at(key, "is in the wrong order").help("write [lowest, highest]"));
        }
        let mut least = 1;
        for id in self.only.iter().flatten() {
            Problem::unless_within("players.only", *id, least..=self.count)
                .map_err(|problem| problem.help("list ids from 1 to `count`, in rising order"))?;
            least = id + 1;
        }
        Problem::unless_within("players.zones", self.zones, 1..=1_000)?;
        Problem::unless_within("players.visits_per_day", self.visits_per_day, 0.0..=86_400.0)?;
        Problem::unless_within("players.rush_share", self.rush_share, 0.0..=1.0)?;
        Problem::unless_within("players.rush_window", self.rush_window, Span::ZERO..=HOUR * 24)?;
        Problem::unless_within("players.latency", near, Span::ZERO..=HOUR)?;
        Problem::unless_within("players.latency", far, Span::ZERO..=HOUR)?;
        Problem::unless_within("players.timeout", self.timeout, Span::from_millis(10)..=HOUR)?;
        Problem::unless_within("players.patience", self.patience, Span::ZERO..=HOUR * 24)
    }
}

/// `[faults]`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct FaultsSection {
    #[serde(default)]
    pub profile: FaultProfile,
    /// The fault-free time at the end of the run, in which liveness is judged. By default an eighth
    /// of the run, and at most a day.
    pub quiet: Option<Span>,
    /// Faults a day, for each kind that should differ from the profile.
    #[serde(flatten)]
    #[schemars(with = "BTreeMap<String, f64>")]
    pub rates: toml::Table,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultProfile {
    #[default]
    None,
    Mild,
    Harsh,
}

/// Which implementation of a system runs: `"standard"`, `"naive"`, or a list of single defects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Design {
    Standard,
    /// The naive design, with these of its defects.
    Naive(Vec<&'static str>),
}
