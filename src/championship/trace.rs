//! Fights and seats as events.

use super::{Cup, Fight, Game, Ledger, Round};
use crate::events::championship::{Board, ContestId, Fought, Stage};
use crate::events::{ChampionshipEvent, PlayerId, Snapshot};
use crate::machine::Tx;

/// Describes the rounds of one qualifier.
pub(crate) struct Scribe<'a> {
    pub contest: ContestId,
    pub board: Board,
    pub entrants: &'a [PlayerId],
    pub field: &'a [Snapshot],
}

impl Scribe<'_> {
    pub fn bye(&self, round: Round) -> Option<ChampionshipEvent> {
        Some(ChampionshipEvent::Bye {
            contest: self.contest,
            board: self.board,
            stage: round.stage,
            round: round.number,
            player: self.entrants[round.bye?.index()],
        })
    }

    #[inline]
    pub fn fight(&self, round: Round, fight: Fight) -> Fought {
        Fought {
            contest: self.contest,
            board: self.board,
            stage: round.stage,
            round: round.number,
            game: 1,
            a: self.entrants[fight.a.index()],
            b: self.entrants[fight.b.index()],
            winner: self.entrants[fight.winner().index()],
            a_power: self.field[fight.a.index()].power,
            b_power: self.field[fight.b.index()].power,
            bout: fight.verdict.deciding_bout(),
        }
    }

    /// Emits the last `count` fights, which are of one round, with its bye and those whom they cut.
    pub fn tell(&self, ledger: &Ledger, count: usize, losses: u8, tx: &mut Tx<'_>) -> Round {
        let (round, so_far) = ledger.latest_round().expect("a round was just played");
        if let Some(bye) = self.bye(round).filter(|_| so_far == count) {
            tx.emit(bye);
        }
        let Scribe { contest, board, entrants, .. } = *self;
        for fight in ledger.latest(count) {
            tx.emit(ChampionshipEvent::Fight(self.fight(round, fight)));
            if round.stage == Stage::Qualifier && ledger.losses(fight.loser()) == losses {
                let (round, player) = (round.number, entrants[fight.loser().index()]);
                tx.emit(ChampionshipEvent::Cut { contest, board, round, player, losses });
            }
        }
        round
    }
}

pub(crate) fn seated(contest: ContestId, cup: &Cup) -> ChampionshipEvent {
    ChampionshipEvent::Seated { contest, board: cup.board(), slots: cup.slots().collect() }
}

pub(crate) fn game(contest: ContestId, board: Board, game: &Game) -> Fought {
    let Game { round, number, players: [a, b], powers: [a_power, b_power], .. } = *game;
    let (stage, winner, bout) = (Stage::Cup, game.winner(), game.verdict.deciding_bout());
    Fought { contest, board, stage, round, game: number, a, b, winner, a_power, b_power, bout }
}

pub(crate) fn champion(contest: ContestId, cup: &Cup) -> Option<ChampionshipEvent> {
    Some(ChampionshipEvent::Champion { contest, board: cup.board(), player: cup.champion()? })
}
