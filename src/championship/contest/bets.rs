//! Bets on the series of a round: taking them, and settling them a slice at a time.

use std::collections::BTreeMap;
use std::ops::Bound;

use serde::{Deserialize, Serialize};

use super::finals::RoundState;
use super::{Contest, Phase, Worked};
use crate::championship::seasons::Terms;
use crate::championship::tables::{BETS, SETTLED, group};
use crate::championship::{Cup, Pool, Series};
use crate::events::championship::{Board, Refusal};
use crate::events::{ChampionshipEvent, PlayerId};
use crate::lookup::Lookup;
use crate::machine::Tx;
use crate::time::Time;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::championship) struct Bet {
    pub on: PlayerId,
    pub stake: u64,
}

/// How far a book is settled. Bettors are taken in id order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(in crate::championship) struct Settled {
    pub(super) through: Option<PlayerId>,
    paid_out: u64,
}

/// One round's bets.
#[derive(Debug, Default)]
pub(super) struct Book {
    pub bets: BTreeMap<PlayerId, Bet>,
    pub settled: Settled,
    staked_on: Lookup<PlayerId, u64>,
    staked: u64,
}

impl Book {
    pub fn add(&mut self, player: PlayerId, bet: Bet) {
        self.bets.insert(player, bet);
        *self.staked_on.entry(bet.on).or_default() += bet.stake;
        self.staked += bet.stake;
    }
}

impl Contest {
    /// The round that takes bets on its public pairings, and when it stops.
    pub(super) fn betting(&self, terms: &Terms, now: Time) -> Option<(u16, Time)> {
        let (round, closes) = match self.phase {
            Phase::Releasing { .. } if self.public(Board::Heaven).bracket => {
                (1, terms.dates.rounds[0])
            }
            Phase::Cup(next) if next.state != RoundState::Begun => (next.round, next.due(terms)),
            _ => return None,
        };
        (now < closes).then_some((round, closes))
    }

    /// No refusal tells a bettor anything that is not public.
    pub fn admit_bet(
        &self,
        player: PlayerId,
        round: u16,
        bet: Bet,
        terms: &Terms,
        now: Time,
    ) -> Result<(), Refusal> {
        let stake_max = terms.rules.stake_max;
        let is_public = |(cup, _): (&Cup, _)| self.public(cup.board()).bracket;
        if self.books.get(&round).is_some_and(|book| book.bets.contains_key(&player)) {
            Err(Refusal::AlreadyBet)
        } else if !(1..=stake_max).contains(&bet.stake) {
            Err(Refusal::BadStake { stake_max })
        } else if self.betting(terms, now).is_none_or(|(open, _)| open != round) {
            Err(Refusal::BetsClosed)
        } else if !self.series_of(bet.on, round).is_some_and(is_public) {
            Err(Refusal::NoSuchSeries)
        } else {
            Ok(())
        }
    }

    pub fn place_bet(&mut self, player: PlayerId, round: u16, bet: Bet, tx: &mut Tx<'_>) {
        tx.put(BETS, group(self.id, round), player.0, &bet);
        self.books.entry(round).or_default().add(player, bet);
    }

    /// The earliest round that has ended and has bets.
    pub(super) fn book_to_settle(&self) -> Option<u16> {
        self.books.keys().next().copied().filter(|round| match self.phase {
            Phase::Cup(cursor) => *round < cursor.round,
            phase => matches!(phase, Phase::Paying { .. }),
        })
    }

    pub(super) fn settle(&mut self, round: u16, slice: usize, tx: &mut Tx<'_>) -> Worked {
        let (book, group) = (&self.books[&round], group(self.id, round));
        let mut settled = book.settled;
        let after = settled.through.map_or(Bound::Unbounded, Bound::Excluded);
        let mut unsettled = book.bets.range((after, Bound::Unbounded));
        let mut count = 0;
        for (&player, &bet) in unsettled.by_ref().take(slice) {
            let payout = self.payout(round, bet);
            tx.emit(ChampionshipEvent::BetSettled { contest: self.id, round, player, payout });
            if payout > 0 {
                tx.send(self.herald(tx).payout(player, round, payout));
            }
            settled = Settled { through: Some(player), paid_out: settled.paid_out + payout };
            count += 1;
        }
        tx.work("message", count);
        if unsettled.next().is_some() {
            tx.put(SETTLED, group, 0, &settled);
            self.books.entry(round).or_default().settled = settled;
            return Worked::Slice;
        }
        let remainder = book.staked - settled.paid_out;
        self.books.remove(&round);
        tx.delete_group(BETS, group);
        tx.delete_group(SETTLED, group);
        Worked::BookClosed { round, remainder }
    }

    /// Takes back how far a book was settled, unless its bets would not have paid that much.
    pub(super) fn restore_settled(&mut self, round: u16, settled: Settled) -> bool {
        let bets = self.books.get(&round).into_iter().flat_map(|book| &book.bets);
        let paid = bets.take_while(|(player, _)| Some(**player) <= settled.through);
        paid.map(|(_, bet)| self.payout(round, *bet)).sum::<u64>() == settled.paid_out
            && self.books.get_mut(&round).map(|book| book.settled = settled).is_some()
    }

    /// What a bet on a round that has ended pays.
    pub(super) fn payout(&self, round: u16, bet: Bet) -> u64 {
        let (cup, series) = self.series_of(bet.on, round).expect("bets are on real series");
        let (winner, mut pool) = (cup.winner(series), Pool::default());
        for player in series.players.into_iter().flatten() {
            let side =
                if Some(player) == winner { &mut pool.on_winner } else { &mut pool.on_loser };
            *side = self.books[&round].staked_on.get(&player).copied().unwrap_or(0);
        }
        pool.payout(bet.stake, Some(bet.on) == winner)
    }

    /// A player's series in a round, unless it is a bye.
    pub(super) fn series_of(&self, player: PlayerId, round: u16) -> Option<(&Cup, &Series)> {
        self.cups.iter().find_map(|cup| {
            let series =
                cup.pairings(round).iter().find(|it| it.players.contains(&Some(player)))?;
            (!series.players.contains(&None)).then_some((cup, series))
        })
    }
}
