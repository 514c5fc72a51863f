//! How hard players come, and how a load test runs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Problem;
use crate::time::Span;

const RATE_MAX: f64 = 1e6;

/// `players.rate`: visits a second, on top of the daily rhythm.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a number, or points such as [[\"0s\", 100], [\"1m\", 5000]]")]
pub enum Rate {
    Constant(f64),
    /// Times since the start, each with its rate. Straight lines join them, and the last one holds.
    Points(Vec<(Span, f64)>),
}

impl Rate {
    /// From the start on.
    pub fn points(&self) -> Vec<(Span, f64)> {
        match self {
            Rate::Constant(rate) => vec![(Span::ZERO, *rate)],
            Rate::Points(points) => points.clone(),
        }
    }

    /// Checks the points, and says how many visits they make in `duration`, at most.
    pub(super) fn visits(&self, duration: Span) -> Result<f64, Problem> {
        let (mut visits, mut last) = (0.0, (Span::ZERO, 0.0_f64));
        for (time, rate) in self.points() {
            Problem::unless_within("players.rate", rate, 0.0..=RATE_MAX)?;
            Problem::unless_within("players.rate", time, last.0..=Span::LIMIT)
                .map_err(|problem| problem.help("list the points in time order"))?;
            visits += (time.min(duration) - last.0.min(duration)).secs_f64() * rate.max(last.1);
            last = (time, rate);
        }
        Ok(visits + (duration - last.0.min(duration)).secs_f64() * last.1)
    }
}

/// `[load]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoadSection {
    /// The real time into which the scenario's duration is fitted. By default a scenario of up to an
    /// hour runs in real time, and a longer one in a minute.
    pub lasts: Option<Span>,
    /// The most connections to the server. Requests wait for one, and the wait counts as latency.
    pub connections: u32,
    /// How many of the players really download. The others only call the server.
    pub downloaders: u32,
}

impl Default for LoadSection {
    fn default() -> LoadSection {
        LoadSection { lasts: None, connections: 256, downloaders: 8 }
    }
}

impl LoadSection {
    /// Checks the section, and says how much faster than real time a scenario's clock runs.
    pub fn speed(&self, duration: Span) -> Result<f64, Problem> {
        Problem::unless_within("load.connections", self.connections, 1..=20_000)?;
        Problem::unless_within("load.downloaders", self.downloaders, 0..=256)?;
        let usual = if duration <= Span::from_hours(1) { duration } else { Span::from_mins(1) };
        let lasts = self.lasts.unwrap_or(usual);
        Problem::unless_within(
            "load.lasts",
            lasts,
            (duration / 1_000_000).max(Span::from_millis(1))..=duration,
        )?;
        Ok(duration.secs_f64() / lasts.secs_f64())
    }
}
