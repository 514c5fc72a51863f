//! Events of the championship, and the words that they are made of.

mod answers;
mod dates;
mod rules;

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::answers::{
    Answer, Attempt, BracketView, Refusal, Report, SeriesView, Standing, Standings,
};
pub use self::dates::{Dates, Step};
pub use self::rules::{Prizes, Rules};
use super::{PlayerId, Text};
use crate::time::Time;

/// The `source` of rewards, and the `topic` of mail and announcements.
pub mod topic {
    pub const PRIZE: &str = "championship";
    pub const BET: &str = "bet";
    /// The item in which bets are paid out.
    pub const COIN: &str = "coin";
    /// Mail to every entrant, when sign-up closes.
    pub const ENTERED: &str = "championship.entered";
    /// Mail to those who are about to play in the cup.
    pub const REMINDER: &str = "championship.reminder";
    /// An announcement whose subject is the season. That of the others is the zone.
    pub const SIGNUP: &str = "championship.signup";
    pub const REPORTS: &str = "championship.reports";
    pub const PAIRINGS: &str = "championship.pairings";
    pub const CHAMPION: &str = "championship.champion";
}

/// A season is named by its scheduled beginning, in seconds since 1970, so no restart renames it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct SeasonId(pub u64);

impl fmt::Display for SeasonId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A contest is one zone's championship in one season.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ContestId {
    pub season: SeasonId,
    pub zone: u16,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Board {
    Heaven,
    Earth,
}

impl Board {
    pub const BOTH: [Board; 2] = [Board::Heaven, Board::Earth];
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Qualifier,
    Playoff,
    Cup,
}

/// How one bout ended: for the side that moved first in the fight, for the other, or for neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Bout {
    First,
    Second,
    Draw,
}

/// One game. `a` moved first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Fought {
    #[serde(flatten)]
    pub contest: ContestId,
    pub board: Board,
    pub stage: Stage,
    /// From 1 in each stage.
    pub round: u16,
    /// From 1 in a series of the cup, and always 1 elsewhere.
    pub game: u8,
    pub a: PlayerId,
    pub b: PlayerId,
    pub winner: PlayerId,
    pub a_power: u32,
    pub b_power: u32,
    /// The deciding bout. `None` flags a battle that kept failing.
    pub bout: Option<Bout>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "championship.", serialize_all = "snake_case")]
pub enum ChampionshipEvent {
    /// The expressions for seasons yet to begin: at every boot.
    Timetable {
        steps: BTreeMap<Step, Text>,
    },
    TimetableEdited {
        steps: BTreeMap<Step, Text>,
    },
    SeasonBegan {
        season: SeasonId,
        dates: Box<Dates>,
        rules: Box<Rules>,
    },
    /// Its sign-up passed while the server was down, or its steps are out of order.
    SeasonSkipped {
        season: SeasonId,
        why: Text,
    },
    Rescheduled {
        season: SeasonId,
        steps: BTreeMap<Step, Text>,
        dates: Box<Dates>,
    },
    SignedUp {
        #[serde(flatten)]
        contest: ContestId,
        player: PlayerId,
        level: u16,
    },
    SignupClosed {
        #[serde(flatten)]
        contest: ContestId,
        entrants: u32,
    },
    Fight(Fought),
    /// A player sits out a round of the qualifier or the play-off.
    Bye {
        #[serde(flatten)]
        contest: ContestId,
        board: Board,
        stage: Stage,
        round: u16,
        player: PlayerId,
    },
    /// The last loss that the qualifier allows. Only a play-off can bring the player back.
    Cut {
        #[serde(flatten)]
        contest: ContestId,
        board: Board,
        round: u16,
        player: PlayerId,
        losses: u8,
    },
    Seated {
        #[serde(flatten)]
        contest: ContestId,
        board: Board,
        slots: Box<[Option<PlayerId>]>,
    },
    /// A round's reports became public or, for round 1 of the cup, the board's bracket did.
    Released {
        #[serde(flatten)]
        contest: ContestId,
        board: Board,
        stage: Stage,
        round: u16,
        due: Time,
    },
    Reminded {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
    },
    /// An overdue game got a new due time, and its players a new reminder.
    Postponed {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
        game: u8,
        until: Time,
    },
    /// Every series of a cup round is decided, on both boards, and the next pairings are public.
    RoundEnded {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
    },
    Champion {
        #[serde(flatten)]
        contest: ContestId,
        board: Board,
        player: PlayerId,
    },
    /// The contest's reports were deleted.
    Expired {
        #[serde(flatten)]
        contest: ContestId,
    },
    Deposited {
        player: PlayerId,
        order: u64,
        coins: u64,
        balance: u64,
    },
    BetPlaced {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
        player: PlayerId,
        on: PlayerId,
        stake: u64,
        balance: u64,
    },
    BetSettled {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
        player: PlayerId,
        payout: u64,
    },
    /// The last bet on a round is settled. `house` is that account's balance, with the remainder.
    BookClosed {
        #[serde(flatten)]
        contest: ContestId,
        round: u16,
        house: u64,
    },
    Refused {
        #[serde(skip_serializing_if = "Option::is_none")]
        player: Option<PlayerId>,
        attempt: Box<Attempt>,
        refusal: Box<Refusal>,
    },
    /// Clients' view: what the server replied.
    Answered {
        player: PlayerId,
        answer: Box<Answer>,
    },
    /// Clients' view: the server turned down a query about the player's own zone.
    QueryRefused {
        player: PlayerId,
        season: SeasonId,
        refusal: Box<Refusal>,
    },
    /// The events from here to `BaselineEnded` retell stored state. They are not happening now.
    BaselineBegan,
    /// In a baseline: how far a contest's mail and prizes have got, in entrants by id.
    Progress {
        #[serde(flatten)]
        contest: ContestId,
        mailed: u32,
        paid: u32,
        /// The cup's next game is not due before this.
        not_before: Time,
        /// When the current round's pairings came out or, after the finals, when those ended.
        since: Time,
    },
    /// In a baseline: a player's coins.
    Balance {
        player: PlayerId,
        coins: u64,
    },
    /// In a baseline: the power with which a player enters the qualifier.
    Frozen {
        #[serde(flatten)]
        contest: ContestId,
        player: PlayerId,
        power: u32,
    },
    BaselineEnded {
        house: u64,
        /// No season begins before this.
        next_season_from: Time,
    },
    /// Clients' view: the server confirmed an order of this many coins.
    DepositConfirmed {
        player: PlayerId,
        order: u64,
        coins: u64,
    },
    /// Clients' view: the server turned down a sign-up, a deposit or a bet.
    RefusalReceived {
        player: PlayerId,
    },
}
