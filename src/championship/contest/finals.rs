//! Both cups, to the timetable: reminders, games, postponements and the champion.

use serde::{Deserialize, Serialize};

use super::{Contest, Context, Phase, current_snapshot};
use crate::championship::seasons::Terms;
use crate::championship::tables::GAMES;
use crate::championship::trace;
use crate::events::championship::Board;
use crate::events::{ChampionshipEvent, PlayerId};
use crate::machine::Tx;
use crate::time::Time;

/// The cup's next game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::championship) struct Cursor {
    pub(super) round: u16,
    pub(super) game: u8,
    pub(super) state: RoundState,
    /// An hour after the game before, or the end of a grace.
    pub(super) not_before: Time,
    /// When the round's pairings came out.
    pub(super) since: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum RoundState {
    Paired,
    Reminded,
    /// Its first game fell due, and was played or postponed.
    Begun,
}

impl Cursor {
    pub(super) fn paired(round: u16, not_before: Time, since: Time) -> Cursor {
        Cursor { round, game: 1, state: RoundState::Paired, not_before, since }
    }

    pub(super) fn due(self, terms: &Terms) -> Time {
        terms.dates.rounds[usize::from(self.round) - 1].max(self.not_before)
    }
}

impl Contest {
    pub(super) fn next_in_cup(&self, cursor: Cursor, terms: &Terms) -> Time {
        if cursor.state == RoundState::Paired && self.playing().next().is_some() {
            terms.dates.reminders[usize::from(cursor.round) - 1]
        } else {
            cursor.due(terms)
        }
    }

    pub(super) fn step_in_cup(&mut self, cursor: Cursor, context: &Context<'_>, tx: &mut Tx<'_>) {
        let (terms, due) = (context.terms, cursor.due(context.terms));
        tx.triggered(self.next_in_cup(cursor, terms));
        let phase = if self.playing().next().is_none() {
            self.end_round(cursor, tx)
        } else if tx.now() > due + terms.rules.grace || due <= cursor.since {
            // A game that was due before anyone knew of it needs notice too, however slight the delay.
            self.postpone(cursor, terms, tx)
        } else if cursor.state == RoundState::Paired {
            tx.emit(ChampionshipEvent::Reminded { contest: self.id, round: cursor.round });
            self.remind(cursor.round, due, None, tx);
            Phase::Cup(Cursor { state: RoundState::Reminded, ..cursor })
        } else {
            self.play(cursor, context, tx)
        };
        self.set_phase(phase, tx);
    }

    /// Those who have another game in this round.
    fn playing(&self) -> impl Iterator<Item = PlayerId> {
        self.cups.iter().flat_map(|cup| cup.undecided()).flatten()
    }

    fn remind(&self, round: u16, at: Time, missed: Option<Time>, tx: &mut Tx<'_>) {
        let herald = self.herald(tx);
        self.playing().for_each(|player| tx.send(herald.reminder(player, round, at, missed)));
    }

    fn postpone(&self, cursor: Cursor, terms: &Terms, tx: &mut Tx<'_>) -> Phase {
        let (Cursor { round, game, .. }, until) = (cursor, tx.now() + terms.rules.grace);
        tx.emit(ChampionshipEvent::Postponed { contest: self.id, round, game, until });
        self.remind(round, until, Some(cursor.due(terms)), tx);
        Phase::Cup(Cursor { state: RoundState::Begun, not_before: until, ..cursor })
    }

    fn play(&mut self, cursor: Cursor, context: &Context<'_>, tx: &mut Tx<'_>) -> Phase {
        for board in Board::BOTH {
            let before: usize = self.cups.iter().map(|cup| cup.games().len()).sum();
            let cup = &mut self.cups[board as usize];
            let games = cup.play(context.battle, |player| current_snapshot(player, tx)).to_vec();
            for game in &games {
                tx.emit(ChampionshipEvent::Fight(trace::game(self.id, board, game)));
            }
            if !games.is_empty() {
                tx.work("fight", games.len() as u64);
                tx.put(GAMES, self.group(), before as u64, &(board, games));
            }
        }
        let not_before = cursor.due(context.terms) + context.terms.rules.game_every;
        let next = Cursor { game: cursor.game + 1, state: RoundState::Begun, not_before, ..cursor };
        if self.playing().next().is_some() { Phase::Cup(next) } else { self.end_round(next, tx) }
    }

    fn end_round(&mut self, Cursor { round, not_before, .. }: Cursor, tx: &mut Tx<'_>) -> Phase {
        for cup in &mut self.cups {
            assert!(cup.end_round(), "every series of round {round} is decided");
        }
        tx.emit(ChampionshipEvent::RoundEnded { contest: self.id, round });
        let heaven = &self.cups[Board::Heaven as usize];
        let Some(champion) = heaven.champion() else {
            if self.playing().next().is_some() {
                tx.send(self.herald(tx).pairings(round + 1));
            }
            return Phase::Cup(Cursor::paired(round + 1, not_before, tx.now()));
        };
        self.cups.iter().filter_map(|cup| trace::champion(self.id, cup)).for_each(|it| tx.emit(it));
        let name = tx.player(champion).map_or("", |profile| &profile.name);
        tx.send(self.herald(tx).champion(champion, name));
        Phase::Paying { ended: tx.now(), paid: 0 }
    }
}
