//! The championship: sign-up, two qualifiers, two cups, bets and rewards.
//!
//! [`Battle`], [`Qualifier`], [`Cup`], [`Pool`] and [`Awards`] are the rules, and work by
//! themselves. [`Championship`] runs them to a [`Timetable`], as a part of the server.

mod agenda;
mod bank;
mod battle;
mod config;
mod contest;
mod cup;
mod draws;
mod ledger;
pub(crate) mod messages;
mod pairing;
mod part;
mod pool;
mod prizes;
mod protocol;
mod qualifier;
mod requests;
mod seasons;
mod tables;
mod timetable;
pub(crate) mod trace;

pub use self::battle::{Battle, BattleError, Bouts, Rated, Teams, Verdict};
pub use self::config::{Config, RuleError};
pub use self::cup::{Cup, Game, Series};
pub use self::draws::Draws;
pub use self::ledger::{Entrant, Fight, LOSSES_MAX, Ledger, Round};
pub use self::part::Championship;
pub use self::pool::Pool;
pub use self::prizes::Awards;
pub use self::protocol::ChampionshipCall;
pub use self::qualifier::Qualifier;
pub use self::timetable::{Timetable, TimetableError};
pub use crate::events::championship::{
    Answer, Board, Bout, Prizes, Refusal, Rules, SeasonId, Stage, Step,
};
