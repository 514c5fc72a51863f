//! Follows both boards' cups: the bracket, each series, and when its games may be played.

use super::court::Court;
use super::invariants::*;
use super::seasons::Terms;
use crate::events::PlayerId;
use crate::events::championship::{Board, Fought, SeriesView};
use crate::time::Time;

#[derive(Debug, Default)]
pub(super) struct Bracket {
    /// Those whose pairings are known; none until the board is seated.
    pub rounds: Vec<Vec<SeriesView>>,
    pub released: bool,
    pub champion: Option<PlayerId>,
    pub crowned: bool,
}

#[derive(Debug, Default)]
pub(super) struct Cups {
    pub boards: [Bracket; 2],
    pub games: Vec<Fought>,
    pub rounds_ended: u16,
    /// When the current round's pairings came out, or the finals ended.
    pub since: Time,
    pub not_before: Time,
    /// The number of the current round's latest game, and when it was due.
    latest: (u8, Time),
    pub reminded: bool,
    postponed: bool,
}

/// Who goes on from a series, if anyone does yet.
pub(super) fn winner(series: &SeriesView, terms: &Terms) -> Option<PlayerId> {
    let goes_on =
        |side: usize| series.wins[side] == terms.rules.wins || series.players[1 - side].is_none();
    (0..2).filter(|side| goes_on(*side)).find_map(|side| series.players[side])
}

fn is_spread(slots: &[Option<PlayerId>]) -> bool {
    let (top, bottom) = slots.split_at(slots.len() / 2);
    let count = |half: &[Option<PlayerId>]| half.iter().flatten().count();
    slots.len() < 2
        || count(top).abs_diff(count(bottom)) <= 1 && is_spread(top) && is_spread(bottom)
}

impl Cups {
    pub fn round(&self) -> u16 {
        self.rounds_ended + 1
    }

    pub fn ended(&self, terms: &Terms) -> Option<Time> {
        (usize::from(self.rounds_ended) == terms.dates.rounds.len()).then_some(self.since)
    }

    /// When the next game is due, while the cup is running.
    pub fn due(&self, terms: &Terms) -> Option<Time> {
        let timetabled = terms.dates.rounds.get(usize::from(self.rounds_ended))?;
        self.boards[1].released.then_some(self.not_before.max(*timetabled))
    }

    /// When bets on the current round close, unless they already have for good.
    pub fn bets_close(&self, terms: &Terms) -> Option<Time> {
        let timetabled = terms.dates.rounds.get(usize::from(self.rounds_ended))?;
        let open = self.boards[0].released && self.latest.0 == 0 && !self.postponed;
        open.then_some(self.not_before.max(*timetabled))
    }

    pub fn in_series(&self) -> bool {
        self.latest.0 > 0
    }

    /// The current round's undecided series.
    pub fn undecided<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = &'a SeriesView> {
        let current =
            self.boards.iter().filter_map(|it| it.rounds.get(usize::from(self.rounds_ended)));
        current.flatten().filter(|it| it.players != [None; 2] && winner(it, terms).is_none())
    }

    /// A player's series in a round, if it is public and is not a bye.
    pub fn public_series(&self, player: PlayerId, round: u16) -> Option<&SeriesView> {
        let public = self.boards.iter().filter(|board| board.released);
        let mut series =
            public.filter_map(|it| it.rounds.get(usize::from(round).checked_sub(1)?)).flatten();
        series.find(|it| it.players.contains(&Some(player)) && !it.players.contains(&None))
    }

    pub fn seat(&mut self, board: Board, slots: &[Option<PlayerId>], court: &mut Court<'_>) {
        court.require(SEATS, is_spread(slots), "a lopsided bracket");
        court.mark_if(slots.iter().all(Option::is_none), EMPTY_BOARD);
        let pairs = slots.as_chunks().0.iter().map(|&players| SeriesView { players, wins: [0; 2] });
        self.boards[board as usize].rounds = vec![pairs.collect()];
    }

    pub fn remind(&mut self, round: u16, terms: &Terms, court: &mut Court<'_>) {
        let in_turn = self.due(terms).is_some() && round == self.round() && !self.reminded;
        if court.require(TIMING, in_turn, "a reminder out of turn") {
            let due = terms.dates.reminders.get(usize::from(self.rounds_ended));
            court.require(TIMING, due <= Some(&court.now), "an early reminder");
            self.reminded = true;
        }
    }

    pub fn postpone(&mut self, next: (u16, u8), until: Time, terms: &Terms, court: &mut Court<'_>) {
        let Some(due) = court.find(TIMING, self.due(terms), "a postponement out of turn") else {
            return;
        };
        let (overdue, unannounced) = (court.now > due + terms.rules.grace, due <= self.since);
        court.expect(TIMING, next, (self.round(), self.latest.0 + 1), "the wrong game postponed");
        court.require(TIMING, overdue || unannounced, "a needless postponement");
        court.expect(TIMING, until, court.now + terms.rules.grace, "the wrong grace");
        court.mark_if(overdue, POSTPONED);
        court.mark_if(unannounced, PAIRED_LATE);
        (self.not_before, self.reminded, self.postponed) = (until, true, true);
    }

    /// Returns when the game was due.
    pub fn play(&mut self, game: &Fought, terms: &Terms, court: &mut Court<'_>) -> Option<Time> {
        let due = court.find(TIMING, self.due(terms), "a game outside the cup")?;
        let (top, bottom) = if game.game % 2 == 1 { (game.a, game.b) } else { (game.b, game.a) };
        let round = self.boards[game.board as usize]
            .rounds
            .get_mut(usize::from(game.round).wrapping_sub(1));
        let series = round.and_then(|it| it.iter_mut().find(|it| it.players.contains(&Some(top))));
        let series = court.find(SERIES, series, "a game that is not in the bracket")?;
        let played = series.wins[0] + series.wins[1];
        let sound = court.require(FINAL, game.game > played, "a game played again")
            && court.require(SERIES, winner(series, terms).is_none(), "a game in a decided series")
            && court.expect(SERIES, [Some(top), Some(bottom)], series.players, "the wrong sides")
            && court.expect(SERIES, game.game, played + 1, "a game out of turn");
        if !sound {
            return None;
        }
        series.wins[usize::from(game.winner == bottom)] += 1;
        self.games.push(*game);
        if game.game > self.latest.0 {
            let behind = self.undecided(terms).any(|it| it.wins[0] + it.wins[1] < played);
            court.require(SERIES, !behind, "a series left behind");
            (self.latest, self.not_before) = ((game.game, due), due + terms.rules.game_every);
        }
        let (_, due) = self.latest;
        let noticed = self.reminded && self.since < due && court.now <= due + terms.rules.grace;
        court.require(TIMING, due <= court.now, "an early game");
        court.require(TIMING, noticed, "a game without due notice");
        Some(due)
    }

    pub fn end_round(&mut self, round: u16, terms: &Terms, court: &mut Court<'_>) -> bool {
        let in_turn = self.due(terms).is_some() && round == self.round();
        if !court.require(TIMING, in_turn, "a round ended out of turn") {
            return false;
        }
        let is_due = self.in_series() || self.due(terms) <= Some(court.now);
        court.require(TIMING, is_due, "a round of byes ended early");
        court.require(SERIES, self.undecided(terms).next().is_none(), "a series cut short");
        for board in &mut self.boards {
            let last = board.rounds.last().into_iter().flatten();
            match &last.map(|series| winner(series, terms)).collect::<Vec<_>>()[..] {
                [champion] => board.champion = *champion,
                winners => {
                    let pairs = winners.as_chunks().0.iter();
                    board
                        .rounds
                        .push(pairs.map(|&players| SeriesView { players, wins: [0; 2] }).collect());
                }
            }
        }
        (self.rounds_ended, self.since) = (round, court.now);
        (self.latest, self.reminded, self.postponed) = Default::default();
        true
    }

    pub fn crown(&mut self, board: Board, player: PlayerId, court: &mut Court<'_>) {
        let board = &mut self.boards[board as usize];
        court.expect(SERIES, Some(player), board.champion, "the wrong champion");
        court.require(
            FINAL,
            !std::mem::replace(&mut board.crowned, true),
            "a champion named again",
        );
    }

    /// The board of a player who had a seat, and how many rounds the player did not win.
    pub fn reached(&self, player: PlayerId) -> Option<(Board, usize)> {
        Board::BOTH.into_iter().zip(&self.boards).find_map(|(board, bracket)| {
            let has_player = |round: &&Vec<SeriesView>| {
                round.iter().any(|it| it.players.contains(&Some(player)))
            };
            let rounds_in = bracket.rounds.iter().take_while(has_player).count();
            let is_champion = bracket.champion == Some(player);
            (rounds_in > 0)
                .then(|| (board, bracket.rounds.len() - rounds_in + usize::from(!is_champion)))
        })
    }
}
