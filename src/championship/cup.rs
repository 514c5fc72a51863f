//! The cup: a knockout of best-of series on a bracket that is fixed once it is drawn.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::battle::{Battle, Verdict};
use super::draws::Draws;
use crate::events::championship::{Board, Stage};
use crate::events::{PlayerId, Snapshot};
use crate::random::{Random, Seed};

/// Two slots of the bracket, and the games won from each.
pub use crate::events::championship::SeriesView as Series;

/// One game of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    pub round: u16,
    /// From 1 in its series.
    pub number: u8,
    /// The first mover, then the other.
    pub players: [PlayerId; 2],
    pub powers: [u32; 2],
    pub verdict: Verdict,
    pub rules_version: u32,
    /// The series' position in its round.
    series: u32,
}

impl Game {
    pub fn winner(&self) -> PlayerId {
        self.players[usize::from(!self.verdict.first_won())]
    }
}

/// One board's cup.
///
/// ```
/// use liveops_sim::championship::{Board, Cup, Draws, Rated};
/// use liveops_sim::events::{PlayerId, Snapshot};
/// use liveops_sim::random::Seed;
///
/// let players: Vec<_> = (1..=5).map(PlayerId).collect();
/// let mut cup = Cup::draw(Board::Heaven, 8, 3, Draws::from_seed(Seed(1)), &players);
/// let snapshot = Snapshot { power: 1_000, ..Snapshot::default() };
/// assert!(cup.play_out(&Rated, |_| &snapshot).is_some());
/// assert!((4 * 3..=4 * 5).contains(&cup.games().len()));
/// ```
#[derive(Clone, Debug)]
pub struct Cup {
    board: Board,
    seats: usize,
    wins_needed: u8,
    draws: Draws,
    /// Every series whose players are known, round after round.
    series: Vec<Series>,
    round: u16,
    games: Vec<Game>,
}

impl Cup {
    /// Draws seats at random, spread so that the halves of every sub-bracket differ by at most one.
    ///
    /// # Panics
    /// If the players do not fit the seats, and as [`Cup::seated`] does.
    pub fn draw(board: Board, seats: usize, wins: u8, draws: Draws, players: &[PlayerId]) -> Cup {
        assert!(players.len() <= seats, "{} players do not fit {seats} seats", players.len());
        let mut random = draws.pairing(board, Stage::Cup, 1);
        let mut players = players.to_vec();
        players.sort_unstable();
        random.shuffle(&mut players);
        let mut slots = vec![None; seats];
        spread(&players, &mut slots, &mut random);
        Cup::seated(board, wins, draws, &slots)
    }

    /// A cup on a given bracket, in which slots 2i and 2i+1 meet.
    ///
    /// # Panics
    /// Unless the number of slots is a power of two from 2 up, and `wins` is from 1 to 127.
    pub fn seated(board: Board, wins: u8, draws: Draws, slots: &[Option<PlayerId>]) -> Cup {
        let seats = slots.len();
        assert!(seats >= 2 && seats.is_power_of_two(), "a cup cannot have {seats} seats");
        assert!((1..=127).contains(&wins), "a series cannot take {wins} wins");
        let mut series = Vec::with_capacity(seats - 1);
        series.extend(slots.as_chunks().0.iter().map(|&players| Series { players, wins: [0, 0] }));
        let games = Vec::with_capacity(seats - 1);
        Cup { board, seats, wins_needed: wins, draws, series, round: 1, games }
    }

    pub fn board(&self) -> Board {
        self.board
    }

    pub fn slots(&self) -> impl Iterator<Item = Option<PlayerId>> {
        self.pairings(1).iter().flat_map(|series| series.players)
    }

    /// The round in play, which is one past the final when the cup is over.
    pub fn round(&self) -> u16 {
        self.round
    }

    /// The number of the final.
    pub fn rounds(&self) -> u16 {
        self.seats.ilog2() as u16
    }

    /// The series of a round, or none if its players are not known yet.
    pub fn pairings(&self, round: u16) -> &[Series] {
        self.series.get(self.positions(round)).unwrap_or_default()
    }

    pub fn games(&self) -> &[Game] {
        &self.games
    }

    /// The pairs of the current round who have another game to play.
    pub fn undecided(&self) -> impl Iterator<Item = [PlayerId; 2]> {
        self.pairings(self.round).iter().filter_map(|series| self.opponents(series))
    }

    /// Who goes on from a series: the first to the wins needed, or a player with no opponent.
    pub fn winner(&self, series: &Series) -> Option<PlayerId> {
        match series.players {
            [alone, None] | [None, alone] => alone,
            [top, _] if series.wins[0] >= self.wins_needed => top,
            [_, bottom] if series.wins[1] >= self.wins_needed => bottom,
            _ => None,
        }
    }

    /// The winner, once the final has ended. An empty board has none.
    pub fn champion(&self) -> Option<PlayerId> {
        self.series.last().filter(|_| self.round > self.rounds()).and_then(|last| self.winner(last))
    }

    /// Plays the next game of every undecided series, and returns those games.
    pub fn play<'a, B: Battle + ?Sized>(
        &mut self,
        battle: &B,
        snapshot: impl Fn(PlayerId) -> &'a Snapshot,
    ) -> &[Game] {
        let (before, round) = (self.games.len(), self.round);
        let latest = self.games.last().filter(|game| game.round == round);
        let number = latest.map_or(1, |game| game.number + 1);
        let mut seeds = self.draws.fights(self.board, Stage::Cup, round, number);
        for (series, position) in (0..).zip(self.positions(round)) {
            let seed = Seed(seeds.next_u64());
            let Some([top, bottom]) = self.opponents(&self.series[position]) else { continue };
            let players = if number % 2 == 1 { [top, bottom] } else { [bottom, top] };
            let [first, second] = players.map(&snapshot);
            let verdict = Verdict::reach(battle, first, second, seed);
            let (powers, rules_version) = ([first.power, second.power], battle.version());
            self.score(
                position,
                Game { round, number, players, powers, verdict, rules_version, series },
            );
        }
        &self.games[before..]
    }

    /// Sends the winners on to the next round, unless a series is undecided or the cup is over.
    pub fn end_round(&mut self) -> bool {
        if self.round > self.rounds() || self.undecided().next().is_some() {
            return false;
        }
        if self.round < self.rounds() {
            for top in self.positions(self.round).step_by(2) {
                let players = [top, top + 1].map(|position| self.winner(&self.series[position]));
                self.series.push(Series { players, wins: [0, 0] });
            }
        }
        self.round += 1;
        true
    }

    /// Plays to the end on unchanging snapshots, and returns the champion.
    pub fn play_out<'a, B: Battle + ?Sized>(
        &mut self,
        battle: &B,
        snapshot: impl Fn(PlayerId) -> &'a Snapshot,
    ) -> Option<PlayerId> {
        while self.round <= self.rounds() {
            if !self.end_round() {
                self.play(battle, &snapshot);
            }
        }
        self.champion()
    }

    /// Takes back a game from before a restart. Returns false if it cannot be the next one.
    pub fn restore(&mut self, game: Game) -> bool {
        self.advance_to(game.round);
        let position = self.positions(self.round).nth(game.series as usize);
        let expected = |position: &usize| {
            let [a, b] = game.players;
            let opponents = self.opponents(&self.series[*position]);
            game.round == self.round && (opponents == Some([a, b]) || opponents == Some([b, a]))
        };
        position.filter(expected).map(|position| self.score(position, game)).is_some()
    }

    /// Ends rounds up to this one, and says whether it is then the current round.
    pub(crate) fn advance_to(&mut self, round: u16) -> bool {
        while self.round < round && self.end_round() {}
        self.round == round
    }

    /// Each seated player, with how many more rounds they had to win: 0 for the champion.
    pub(super) fn placings(&self) -> impl Iterator<Item = (PlayerId, usize)> {
        let losers = (1..=self.rounds()).flat_map(move |round| {
            self.pairings(round).iter().filter_map(move |series| {
                let winner = self.winner(series)?;
                let loser =
                    series.players.into_iter().flatten().find(|player| *player != winner)?;
                Some((loser, usize::from(self.rounds() - round) + 1))
            })
        });
        losers.chain(self.champion().map(|champion| (champion, 0)))
    }

    #[inline]
    fn score(&mut self, position: usize, game: Game) {
        let series = &mut self.series[position];
        series.wins[usize::from(series.players[1] == Some(game.winner()))] += 1;
        self.games.push(game);
    }

    #[inline]
    fn opponents(&self, series: &Series) -> Option<[PlayerId; 2]> {
        let open = series.wins.iter().all(|wins| *wins < self.wins_needed);
        open.then_some([series.players[0]?, series.players[1]?])
    }

    /// Where a round's series stand in the list of all.
    fn positions(&self, round: u16) -> Range<usize> {
        if !(1..=self.rounds()).contains(&round) {
            return 0..0;
        }
        self.seats - (self.seats >> (round - 1))..self.seats - (self.seats >> round)
    }
}

fn spread(players: &[PlayerId], slots: &mut [Option<PlayerId>], random: &mut impl Random) {
    if players.len() == slots.len() {
        slots.iter_mut().zip(players).for_each(|(slot, player)| *slot = Some(*player));
    } else if !players.is_empty() {
        let odd_one_goes_up = random.below(2) as usize;
        let (upper, lower) = players.split_at((players.len() + odd_one_goes_up) / 2);
        let (top, bottom) = slots.split_at_mut(slots.len() / 2);
        spread(upper, top, random);
        spread(lower, bottom, random);
    }
}
