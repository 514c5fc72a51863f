//! Retells a contest's stored state as events, for checks that start in mid-history.

use super::finals::{Cursor, RoundState};
use super::{Contest, Phase, release};
use crate::championship::seasons::Terms;
use crate::championship::trace;
use crate::events::ChampionshipEvent as Told;
use crate::events::championship::Board;
use crate::lookup::sorted;
use crate::machine::Tx;
use crate::time::Time;

impl Contest {
    pub fn baseline(&self, terms: &Terms, tx: &mut Tx<'_>) {
        self.retell_entrants(tx);
        self.retell_qualifiers(terms, tx);
        self.retell_cups(terms, tx);
        self.retell_bets(tx);
        let (all, never) = (self.entrants.len() as u32, Time::EPOCH);
        let (mailed, paid, not_before, since) = match self.phase {
            Phase::SigningUp => (0, 0, never, never),
            Phase::Mailing { mailed } => (mailed, 0, never, never),
            Phase::Qualifying | Phase::Releasing { .. } => (all, 0, never, never),
            Phase::Cup(cursor) => (all, 0, cursor.not_before, cursor.since),
            Phase::Paying { ended, paid } => (all, paid, never, ended),
            Phase::Over { ended } => (all, all, never, ended),
        };
        tx.emit(Told::Progress { contest: self.id, mailed, paid, not_before, since });
    }

    fn retell_entrants(&self, tx: &mut Tx<'_>) {
        let contest = self.id;
        for &player in &self.entrants {
            let level = tx.player(player).map_or(0, |profile| profile.level);
            tx.emit(Told::SignedUp { contest, player, level });
        }
        if self.phase != Phase::SigningUp {
            tx.emit(self.signup_closed());
        }
        let taken = self.entrants.iter().copied().zip(&self.field);
        for (player, snapshot) in sorted(&self.held).into_iter().chain(taken) {
            tx.emit(Told::Frozen { contest, player, power: snapshot.power });
        }
    }

    fn retell_qualifiers(&self, terms: &Terms, tx: &mut Tx<'_>) {
        for qualifier in &self.qualifiers {
            let scribe = self.scribe(qualifier.board());
            for (round, fights) in qualifier.ledger().rounds() {
                scribe.bye(round).into_iter().for_each(|bye| tx.emit(bye));
                fights.for_each(|fight| tx.emit(Told::Fight(scribe.fight(round, fight))));
            }
            if let Some(cup) = self.cups.get(qualifier.board() as usize) {
                tx.emit(trace::seated(self.id, cup));
            }
        }
        let releases = Board::BOTH.into_iter().flat_map(|board| {
            let public = self.public(board);
            (0..public.rounds + usize::from(public.bracket)).map(move |position| (board, position))
        });
        for (released, (board, position)) in (0..).zip(releases) {
            tx.emit(self.released(board, position, release::due(released, terms)));
        }
    }

    fn retell_cups(&self, terms: &Terms, tx: &mut Tx<'_>) {
        let contest = self.id;
        for round in 1..=terms.dates.rounds.len() as u16 {
            for cup in &self.cups {
                let games = cup.games().iter().filter(|game| game.round == round);
                games
                    .for_each(|game| tx.emit(Told::Fight(trace::game(contest, cup.board(), game))));
            }
            if self.cups.first().is_some_and(|cup| cup.round() > round) {
                tx.emit(Told::RoundEnded { contest, round });
            }
        }
        self.cups.iter().filter_map(|cup| trace::champion(contest, cup)).for_each(|it| tx.emit(it));
        match self.phase {
            Phase::Cup(Cursor { round, game: 1, state: RoundState::Begun, not_before, .. }) => {
                tx.emit(Told::Postponed { contest, round, game: 1, until: not_before });
            }
            Phase::Cup(Cursor {
                round, state: RoundState::Reminded | RoundState::Begun, ..
            }) => {
                tx.emit(Told::Reminded { contest, round });
            }
            _ => {}
        }
    }

    fn retell_bets(&self, tx: &mut Tx<'_>) {
        let contest = self.id;
        for (&round, book) in &self.books {
            for (&player, bet) in &book.bets {
                let (on, stake) = (bet.on, bet.stake);
                tx.emit(Told::BetPlaced { contest, round, player, on, stake, balance: 0 });
            }
            for (&player, &bet) in &book.bets {
                if Some(player) <= book.settled.through {
                    let payout = self.payout(round, bet);
                    tx.emit(Told::BetSettled { contest, round, player, payout });
                }
            }
        }
    }
}
