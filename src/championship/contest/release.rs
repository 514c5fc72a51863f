//! The timed release of results: each of Heaven's rounds and then its bracket, and Earth's likewise.

use super::finals::Cursor;
use super::{Contest, Phase};
use crate::championship::seasons::Terms;
use crate::events::ChampionshipEvent;
use crate::events::championship::{Board, Stage};
use crate::machine::Tx;
use crate::time::Time;

/// How much of a board anyone may see.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Public {
    /// Of the qualifier and its play-off.
    pub rounds: usize,
    pub bracket: bool,
}

pub(super) fn due(released: u32, terms: &Terms) -> Time {
    terms.dates.reports + terms.rules.report_every * released.into()
}

impl Contest {
    pub(super) fn public(&self, board: Board) -> Public {
        let released = match self.phase {
            Phase::SigningUp | Phase::Mailing { .. } | Phase::Qualifying => {
                return Public::default();
            }
            Phase::Releasing { released } => released as usize,
            Phase::Cup(_) | Phase::Paying { .. } | Phase::Over { .. } => usize::MAX,
        };
        let of_board = match board {
            Board::Heaven => released,
            Board::Earth => released.saturating_sub(self.rounds_of(Board::Heaven) + 1),
        };
        let rounds = self.rounds_of(board);
        Public { rounds: of_board.min(rounds), bracket: of_board > rounds }
    }

    pub(super) fn release(&mut self, released: u32, terms: &Terms, tx: &mut Tx<'_>) {
        let board = if self.public(Board::Heaven).bracket { Board::Earth } else { Board::Heaven };
        let (position, due) = (self.public(board).rounds, due(released, terms));
        tx.triggered(due);
        tx.emit(self.released(board, position, due));
        let is_bracket = position == self.rounds_of(board);
        if is_bracket && self.cups[board as usize].slots().any(|slot| slot.is_some()) {
            tx.send(self.herald(tx).bracket(board));
        } else if !is_bracket && position == 0 {
            tx.send(self.herald(tx).reports(board));
        }
        let phase = match board {
            Board::Earth if is_bracket => Phase::Cup(Cursor::paired(1, Time::EPOCH, tx.now())),
            _ => Phase::Releasing { released: released + 1 },
        };
        self.set_phase(phase, tx);
    }

    /// The release of a board's round at this position or, after the last, of its bracket.
    pub(super) fn released(&self, board: Board, position: usize, due: Time) -> ChampionshipEvent {
        let round = self.qualifiers[board as usize].ledger().rounds().nth(position);
        let (stage, round) =
            round.map_or((Stage::Cup, 1), |(round, _)| (round.stage, round.number));
        ChampionshipEvent::Released { contest: self.id, board, stage, round, due }
    }

    fn rounds_of(&self, board: Board) -> usize {
        self.qualifiers[board as usize].ledger().rounds().len()
    }
}
