//! The championship's key space. These types, and those in them, are the stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bank::Order;
use super::contest::{Bet, Phase, Settled};
use super::seasons::Terms;
use super::{Entrant, Fight, Game};
use crate::events::championship::{Board, ContestId, SeasonId, Step};
use crate::events::{PlayerId, Snapshot, Text};
use crate::machine::Table;
use crate::time::Time;

/// An operator's expressions, which outrank the configured ones.
pub(super) const EDITS: Table<BTreeMap<Step, Text>> = Table::new(0);
pub(super) const NEXT_SEASON_FROM: Table<Time> = Table::new(1);
pub(super) const HOUSE: Table<u64> = Table::new(2);
/// By season.
pub(super) const SEASONS: Table<Terms> = Table::new(3);
/// By player.
pub(super) const BALANCES: Table<u64> = Table::new(4);
/// By serial number.
pub(super) const ORDERS: Table<Order> = Table::new(5);

// The rest are grouped by contest.
pub(super) const PHASES: Table<Phase> = Table::new(6);
/// By player, until the field is complete.
pub(super) const ENTRANTS: Table<()> = Table::new(7);
/// By player, until the field is complete: snapshots replaced since the qualifier was due.
pub(super) const HELD: Table<Snapshot> = Table::new(8);
/// By the position of the first entrant.
pub(super) const FIELD: Table<Vec<(PlayerId, Snapshot)>> = Table::new(9);
/// By the number of fights before, on both boards.
pub(super) const SLICES: Table<Slice> = Table::new(10);
/// By board.
pub(super) const SLOTS: Table<Vec<Option<PlayerId>>> = Table::new(11);
/// By the number of games before, on both boards.
pub(super) const GAMES: Table<(Board, Vec<Game>)> = Table::new(12);

// And these by contest and round.
/// By player.
pub(super) const BETS: Table<Bet> = Table::new(13);
pub(super) const SETTLED: Table<Settled> = Table::new(14);

/// Some fights of one round of a qualifier.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Slice {
    pub bye: Option<Entrant>,
    pub fights: Vec<Fight>,
    pub rules_version: u32,
}

/// The group of a contest's records or, with a round of the cup, of that round's.
pub(super) fn group(contest: ContestId, round: u16) -> u64 {
    contest.season.0 << 24 | u64::from(contest.zone) << 8 | u64::from(round)
}

pub(super) fn ungroup(group: u64) -> (ContestId, u16) {
    (ContestId { season: SeasonId(group >> 24), zone: (group >> 8) as u16 }, group as u16 & 0xFF)
}
