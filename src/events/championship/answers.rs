//! What the championship tells its callers. Checks judge these, so they are part of the vocabulary.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Board, Bout, Dates, SeasonId, Stage, Step};
use crate::events::{PlayerId, Text};
use crate::time::Time;

/// A reply. `as_of` is the game time at which a query was answered.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    SignedUp {
        season: SeasonId,
        zone: u16,
    },
    /// One player's released fights, oldest first.
    Reports {
        season: SeasonId,
        as_of: Time,
        reports: Vec<Report>,
    },
    Standings(Standings),
    Bracket(BracketView),
    Deposited {
        order: u64,
        balance: u64,
    },
    BetPlaced {
        season: SeasonId,
        zone: u16,
        round: u16,
        balance: u64,
    },
    Balance {
        as_of: Time,
        coins: u64,
    },
    Dates {
        season: SeasonId,
        dates: Dates,
    },
    /// The expressions for seasons yet to begin.
    Timetable {
        steps: BTreeMap<Step, Text>,
        next_season: Option<Time>,
    },
}

/// One fight, as players see it. `a` moved first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub board: Board,
    pub stage: Stage,
    pub round: u16,
    pub game: u8,
    pub a: PlayerId,
    pub b: PlayerId,
    pub winner: PlayerId,
    pub a_power: u32,
    pub b_power: u32,
    /// The last one decides.
    pub bouts: SmallVec<[Bout; 16]>,
    /// The battle kept failing, so the fight was decided like a draw.
    pub flagged: bool,
    pub rules_version: u32,
}

/// The head of a qualifier's table, by most wins, then fewest losses, then id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Standings {
    pub season: SeasonId,
    pub zone: u16,
    pub board: Board,
    pub as_of: Time,
    /// How many rounds are released, those of the play-off included.
    pub rounds: u16,
    pub leaders: Vec<Standing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub player: PlayerId,
    pub wins: u16,
    pub losses: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct BracketView {
    pub season: SeasonId,
    pub zone: u16,
    pub board: Board,
    pub as_of: Time,
    /// The rounds whose pairings are public; none before the bracket is released.
    pub rounds: Vec<Vec<SeriesView>>,
    /// While the last of them takes bets: when that stops.
    pub bets_close: Option<Time>,
    pub champion: Option<PlayerId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SeriesView {
    pub players: [Option<PlayerId>; 2],
    pub wins: [u8; 2],
}

/// What a refused request tried to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    SignUp,
    Deposit { order: u64, coins: u64 },
    Bet { season: SeasonId, round: u16, on: PlayerId, stake: u64 },
    Reschedule { season: Option<SeasonId>, steps: BTreeMap<Step, Text> },
    EditTimetable { steps: BTreeMap<Step, Text> },
}

/// Why a request was turned down. A refusal changes nothing.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, thiserror::Error,
)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    #[error("the server does not know this player")]
    UnknownPlayer,
    #[error("sign-up is closed")]
    SignupClosed { next_season: Option<Time> },
    #[error("the player has already signed up for season {season}")]
    AlreadySignedUp { season: SeasonId },
    #[error("signing up takes level {min_level}, and the player has level {level}")]
    LevelTooLow { level: u16, min_level: u16 },
    #[error("there is no such season, or its reports have expired")]
    NoSuchSeason,
    #[error("nobody entered from this zone, or its reports have expired")]
    NoEntrants,
    #[error("the player did not enter this season")]
    NotAnEntrant,
    #[error("a deposit is at least 1 coin, and a balance at most {balance_max}")]
    BadDeposit { balance_max: u64 },
    #[error("this order was already deposited, with {coins} coins")]
    OrderReused { coins: u64 },
    #[error("a stake is from 1 to {stake_max} coins")]
    BadStake { stake_max: u64 },
    #[error("the player already has a bet on this round")]
    AlreadyBet,
    #[error("this round takes no bets now")]
    BetsClosed,
    #[error("no public series of this round has that player and an opponent")]
    NoSuchSeries,
    #[error("the balance is only {balance} coins")]
    CannotAfford { balance: u64 },
    #[error("{step} was due at {due}, so it can no longer be moved")]
    StepHasRun { step: Step, due: Time },
    #[error("{step} would be at {due}, which has passed")]
    InThePast { step: Step, due: Time },
    #[error("{step}: {cause}")]
    BadStep { step: Step, cause: Text },
    #[error("this design of the championship does not offer that")]
    Unsupported,
}
