//! Requests to the championship.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::events::championship::{Answer, Board, Refusal, SeasonId, Step};
use crate::events::{PlayerId, Text};
use crate::machine::Call;

/// Every request is safe to repeat. A query that names no season is about the latest one whose
/// reports are due, or else the latest one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ChampionshipCall {
    /// Enters the season whose sign-up is open, in the player's zone.
    SignUp { player: PlayerId },
    /// A player's own released fights.
    Reports { player: PlayerId, season: Option<SeasonId> },
    /// The head of a qualifier's table, over its released rounds.
    Standings { zone: u16, board: Board, season: Option<SeasonId> },
    /// A cup's public pairings and scores.
    Bracket { zone: u16, board: Board, season: Option<SeasonId> },
    /// Adds coins to bet with. An order counts once, and is remembered for 30 days.
    Deposit { player: PlayerId, order: u64, coins: u64 },
    /// Stakes coins on a player of the bettor's zone to win a series of this round of the cup.
    Bet { player: PlayerId, season: SeasonId, round: u16, on: PlayerId, stake: u64 },
    /// A player's coins.
    Balance { player: PlayerId },
    /// When each step of a season is due; by default, of the latest season.
    Dates { season: Option<SeasonId> },
    /// The coins that rounding has left to the house.
    House {},
    /// Moves steps that have not run, in the latest season unless one is named.
    Reschedule { season: Option<SeasonId>, steps: BTreeMap<Step, Text> },
    /// Changes the timetable of seasons yet to begin. With no steps, it only reads it.
    EditTimetable { steps: BTreeMap<Step, Text> },
}

impl Call for ChampionshipCall {
    const PART: &'static str = "championship";
    type Reply = Answer;
    type Refusal = Refusal;

    fn kind(&self) -> &'static str {
        match self {
            Self::SignUp { .. } => "signup",
            Self::Reports { .. } => "reports",
            Self::Standings { .. } => "standings",
            Self::Bracket { .. } => "bracket",
            Self::Deposit { .. } => "deposit",
            Self::Bet { .. } => "bet",
            Self::Balance { .. } => "balance",
            Self::Dates { .. } => "dates",
            Self::House {} => "house",
            Self::Reschedule { .. } => "reschedule",
            Self::EditTimetable { .. } => "timetable",
        }
    }

    fn is_operator(&self) -> bool {
        matches!(self, Self::House {} | Self::Reschedule { .. } | Self::EditTimetable { .. })
    }
}
