//! The numbers that a season is played by.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::events::{Item, Items};
use crate::time::Span;

/// A season keeps the rules with which it began.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Rules {
    pub min_level: u16,
    /// On each board; a power of two.
    pub seats: u32,
    /// The loss that cuts a player from the qualifier.
    pub losses: u8,
    /// The wins that take a series of the cup.
    pub wins: u8,
    /// Between the releases of two rounds' reports.
    pub report_every: Span,
    /// Between two games of the cup.
    pub game_every: Span,
    /// How late a game may start, and the notice that players get when it is later than that.
    pub grace: Span,
    /// How long reports stay after the finals.
    pub keep: Span,
    pub stake_max: u64,
    pub prizes: Prizes,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            min_level: 40,
            seats: 32,
            losses: 5,
            wins: 3,
            report_every: Span::from_mins(5),
            game_every: Span::from_hours(1),
            grace: Span::from_mins(15),
            keep: Span::from_days(30),
            stake_max: 1_000,
            prizes: Prizes::default(),
        }
    }
}

/// A board's list starts with the champion's prize, then the finalist's, the semi-finalists', and
/// so on. Its last entry also serves those who went out earlier.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prizes {
    pub heaven: Vec<Items>,
    pub earth: Vec<Items>,
    /// For an entrant who got no seat.
    pub entrant: Items,
}

impl Default for Prizes {
    fn default() -> Prizes {
        let gems = |count| Items::from([Item { item: "gem".into(), count }]);
        Prizes {
            heaven: [5_000, 3_000, 2_000, 1_500, 1_200, 1_000].map(gems).into(),
            earth: [900, 700, 500, 400, 300, 200].map(gems).into(),
            entrant: gems(50),
        }
    }
}
