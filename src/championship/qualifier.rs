//! The qualifier: how any number of entrants come down to exactly one board's seats.
//!
//! 1. With no more entrants than seats, all are seated.
//! 2. While more are alive than there are seats, they play a round of single games in random
//!    pairs, and the fifth loss cuts a player.
//! 3. If that leaves seats open, those cut in the last round play off for them.

use super::battle::{Battle, Verdict};
use super::draws::Draws;
use super::ledger::{Entrant, Fight, Ledger, Round};
use super::pairing::{avoid_rematches, pair_at_random};
use crate::events::Snapshot;
use crate::events::championship::{Board, Rules, Stage};
use crate::random::{Random, Seed};

/// One board's qualifier. Entrants are positions in a list of snapshots, which is in id order.
///
/// ```
/// use liveops_sim::championship::{Board, Draws, Qualifier, Rated, Rules};
/// use liveops_sim::events::Snapshot;
/// use liveops_sim::random::Seed;
///
/// let field: Vec<_> = (1..=50).map(|power| Snapshot { power, ..Snapshot::default() }).collect();
/// let mut heaven = Qualifier::heaven(&Rules::default(), Draws::from_seed(Seed(1)), field.len());
/// assert_eq!(heaven.play_out(&Rated, &field).len(), 32);
/// assert_eq!(heaven.earth().play_out(&Rated, &field).len(), 18);
/// ```
#[derive(Clone, Debug)]
pub struct Qualifier {
    board: Board,
    seats: usize,
    losses_to_cut: u8,
    draws: Draws,
    stage: Stage,
    /// Those who play in the current round, in id order.
    contenders: Vec<Entrant>,
    seated: Vec<Entrant>,
    /// The current round's pairs, from when it is drawn until its last fight.
    pairs: Vec<[Entrant; 2]>,
    ledger: Ledger,
}

impl Qualifier {
    /// The qualifier of all entrants.
    ///
    /// # Panics
    /// If `rules.losses` is not from 1 to [`LOSSES_MAX`](super::LOSSES_MAX).
    pub fn heaven(rules: &Rules, draws: Draws, entrants: usize) -> Qualifier {
        let everyone = (0..entrants as u32).map(Entrant).collect();
        let ledger = Ledger::new(entrants, rules.losses);
        Qualifier::new(Board::Heaven, rules.seats as usize, rules.losses, draws, everyone, ledger)
    }

    /// The qualifier of everyone whom this one did not seat, with losses, byes and meetings reset.
    #[must_use]
    pub fn earth(&self) -> Qualifier {
        let everyone = (0..self.ledger.entrants() as u32).map(Entrant);
        let rest = everyone.filter(|entrant| self.seated.binary_search(entrant).is_err()).collect();
        let ledger = Ledger::new(self.ledger.entrants(), self.losses_to_cut);
        Qualifier::new(Board::Earth, self.seats, self.losses_to_cut, self.draws, rest, ledger)
    }

    fn new(
        board: Board,
        seats: usize,
        losses_to_cut: u8,
        draws: Draws,
        contenders: Vec<Entrant>,
        ledger: Ledger,
    ) -> Qualifier {
        let mut qualifier = Qualifier {
            board,
            seats,
            losses_to_cut,
            draws,
            stage: Stage::Qualifier,
            contenders,
            seated: Vec::new(),
            pairs: Vec::new(),
            ledger,
        };
        qualifier.seat_all_if_they_fit();
        qualifier
    }

    pub fn board(&self) -> Board {
        self.board
    }

    /// The stage of the next fight, or `None` once the board is seated.
    pub fn stage(&self) -> Option<Stage> {
        (!self.contenders.is_empty()).then_some(self.stage)
    }

    /// Those who have a seat so far, in id order.
    pub fn seated(&self) -> &[Entrant] {
        &self.seated
    }

    /// Every round and fight so far.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Plays to the end, and returns those who are seated.
    pub fn play_out<B: Battle + ?Sized>(&mut self, battle: &B, field: &[Snapshot]) -> &[Entrant] {
        while self.play(battle, field, usize::MAX) > 0 {}
        &self.seated
    }

    /// Plays up to `limit` fights of one round, and says how many. The limit changes no result.
    pub fn play<B: Battle + ?Sized>(
        &mut self,
        battle: &B,
        field: &[Snapshot],
        limit: usize,
    ) -> usize {
        let Some((round, played)) = self.current_round() else { return 0 };
        let mut seeds = self.draws.fights(self.board, round.stage, round.number, 1);
        seeds.seek(played as u64);
        let count = limit.min(self.pairs.len() - played);
        self.ledger.note_version(battle.version());
        for &[a, b] in &self.pairs[played..][..count] {
            let seed = Seed(seeds.next_u64());
            let verdict = Verdict::reach(battle, &field[a.index()], &field[b.index()], seed);
            self.ledger.record(Fight { a, b, verdict });
        }
        self.end_round_if_played();
        count
    }

    /// Takes back what one call of [`Qualifier::play`] did before a restart, without fighting.
    /// Returns false, and records no fight, if these cannot be the next fights.
    pub fn restore(&mut self, bye: Option<Entrant>, fights: &[Fight], version: u32) -> bool {
        let Some((round, played)) = self.current_round() else { return false };
        let known = |entrant: Entrant| entrant.index() < self.ledger.entrants();
        let fits = played + fights.len() <= self.pairs.len()
            && bye.is_some() == round.bye.is_some()
            && bye.is_none_or(known)
            && fights.iter().all(|fight| known(fight.a) && known(fight.b));
        if fits {
            self.ledger.correct_bye(bye);
            self.ledger.note_version(version);
            fights.iter().for_each(|fight| self.ledger.record(*fight));
            self.end_round_if_played();
        }
        fits
    }

    /// The round in play, drawn now if need be, and how many of its fights are done.
    fn current_round(&mut self) -> Option<(Round, usize)> {
        let stage = self.stage()?;
        if self.pairs.is_empty() {
            let number = self.ledger.next_round_number(stage);
            let mut random = self.draws.pairing(self.board, stage, number);
            let bye = pair_at_random(&self.contenders, &self.ledger, &mut random, &mut self.pairs);
            if stage == Stage::Qualifier {
                avoid_rematches(&mut self.pairs, &self.ledger);
            }
            self.ledger.begin_round(stage, number, bye);
        }
        self.ledger.latest_round()
    }

    fn end_round_if_played(&mut self) {
        let Some((round, played)) = self.ledger.latest_round() else { return };
        if played < self.pairs.len() {
            return;
        }
        self.pairs.clear();
        if round.stage == Stage::Qualifier {
            self.cut_the_beaten();
        } else {
            let fights = self.ledger.latest(played);
            let (winners, losers) = fights.map(|fight| (fight.winner(), fight.loser())).unzip();
            self.narrow_the_playoff(winners, losers, round.bye);
        }
        self.seat_all_if_they_fit();
    }

    /// If too few are left, they are seated, and those just cut play off for the other seats.
    fn cut_the_beaten(&mut self) {
        let beaten = |entrant: &mut Entrant| self.ledger.losses(*entrant) >= self.losses_to_cut;
        let cut: Vec<Entrant> = self.contenders.extract_if(.., beaten).collect();
        if self.contenders.len() < self.seats {
            self.seated = std::mem::replace(&mut self.contenders, cut);
            self.stage = Stage::Playoff;
        }
    }

    /// With enough winners for the open seats, the losers are out and the winners go on. Otherwise
    /// the winners are seated and the losers go on. The odd player goes on either way.
    fn narrow_the_playoff(
        &mut self,
        winners: Vec<Entrant>,
        losers: Vec<Entrant>,
        odd: Option<Entrant>,
    ) {
        if winners.len() >= self.open_seats() {
            self.contenders = winners;
        } else {
            self.seated.extend(winners);
            self.contenders = losers;
        }
        self.contenders.extend(odd);
        self.contenders.sort_unstable();
    }

    fn seat_all_if_they_fit(&mut self) {
        if self.contenders.len() <= self.open_seats() {
            self.seated.extend(std::mem::take(&mut self.contenders));
            self.seated.sort_unstable();
            self.pairs = Vec::new();
        }
    }

    fn open_seats(&self) -> usize {
        self.seats - self.seated.len()
    }
}
