//! Follows one board's qualifier and play-off, fight by fight. Entrants are numbered from 0.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::court::Court;
use super::invariants::*;
use crate::events::PlayerId;
use crate::events::championship::{Rules, Stage, Standing};
use crate::lookup::Lookup;

const LEADERS: usize = 32;

#[derive(Clone, Debug, Default)]
struct Record {
    contending: bool,
    /// How many rounds the entrant has been part of. They are always the first ones.
    rounds: u16,
    byes: u16,
    /// The position of each round that was lost, and who won. Every fight stands here once.
    losses: SmallVec<[(u16, u32); 5]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub stage: Stage,
    pub number: u16,
    bye: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Qualifier {
    seats: usize,
    losses_allowed: usize,
    records: Vec<Record>,
    contenders: Vec<u32>,
    pub seated: Vec<u32>,
    /// Those that have ended.
    pub rounds: Vec<Round>,
    current: Round,
    /// The current round's winners and losers.
    results: Vec<[u32; 2]>,
    rematches: Vec<[u32; 2]>,
    /// How many rounds are released.
    pub released: usize,
    /// By the number of rounds counted.
    leaders: Lookup<usize, Vec<Standing>>,
}

impl Qualifier {
    pub fn new(rules: &Rules, entrants: usize, contenders: Vec<u32>) -> Qualifier {
        let mut qualifier = Qualifier {
            seats: rules.seats as usize,
            losses_allowed: rules.losses.into(),
            records: vec![Record::default(); entrants],
            contenders: Vec::new(),
            seated: Vec::new(),
            rounds: Vec::new(),
            current: Round { stage: Stage::Qualifier, number: 1, bye: None },
            results: Vec::new(),
            rematches: Vec::new(),
            released: 0,
            leaders: Lookup::default(),
        };
        qualifier.go_on_with(contenders);
        qualifier
    }

    pub fn is_over(&self) -> bool {
        self.contenders.is_empty()
    }

    pub fn bye(&mut self, stage: Stage, round: u16, entrant: u32, court: &mut Court<'_>) {
        let byes = |entrant: &u32| self.records[*entrant as usize].byes;
        let fair =
            byes(&entrant) == 0 || self.contenders.iter().map(byes).min() == Some(byes(&entrant));
        let needed = self.contenders.len() % 2 == 1 && self.current.bye.is_none();
        if self.takes_turn(stage, round, &[entrant], court) {
            court.require(ROUNDS, needed, "a bye that was not needed");
            court.require(ROUNDS, fair, "a bye while others had fewer");
            self.records[entrant as usize].byes += 1;
            self.current.bye = Some(entrant);
            self.end_round_if_complete(court);
        }
    }

    /// Returns whether this loss cuts the loser.
    pub fn fight(
        &mut self,
        stage: Stage,
        round: u16,
        [winner, loser]: [u32; 2],
        court: &mut Court<'_>,
    ) -> bool {
        if !self.takes_turn(stage, round, &[winner, loser], court) {
            return false;
        }
        if stage == Stage::Qualifier && self.had_met(winner, loser) {
            self.rematches.push([winner, loser]);
        }
        let losses = &mut self.records[loser as usize].losses;
        losses.push((self.rounds.len() as u16, winner));
        let is_cut = stage == Stage::Qualifier && losses.len() == self.losses_allowed;
        self.results.push([winner, loser]);
        self.end_round_if_complete(court);
        is_cut
    }

    /// The position of the round in which `winner` beat `loser`, if it is the one named.
    pub fn position_of(
        &self,
        stage: Stage,
        number: u16,
        [winner, loser]: [u32; 2],
    ) -> Option<usize> {
        let losses = self.records[loser as usize].losses.iter();
        losses.filter(|(_, by)| *by == winner).map(|(at, _)| usize::from(*at)).find(|at| {
            let round = self.rounds.get(*at).unwrap_or(&self.current);
            (round.stage, round.number) == (stage, number)
        })
    }

    /// How many fights an entrant had in the first `rounds`.
    pub fn fights(&self, entrant: u32, rounds: usize) -> usize {
        let record = &self.records[entrant as usize];
        let present = &self.rounds[..rounds.min(record.rounds.into())];
        match record.byes {
            0 => present.len(),
            _ => present.iter().filter(|round| round.bye != Some(entrant)).count(),
        }
    }

    /// The head of the table after the first `rounds`.
    pub fn leaders(&mut self, rounds: usize, entrants: &[PlayerId]) -> &[Standing] {
        if !self.leaders.contains_key(&rounds) {
            let rank = |row: &Standing| (Reverse(row.wins), row.losses, row.player);
            let row = |(entrant, (&player, record)): (u32, (&PlayerId, &Record))| {
                let losses = record.losses.partition_point(|(at, _)| usize::from(*at) < rounds);
                let fights = self.fights(entrant, rounds);
                let (wins, losses) = ((fights - losses) as u16, losses as u16);
                (fights > 0).then_some(Standing { player, wins, losses })
            };
            let mut table: Vec<_> =
                (0..).zip(entrants.iter().zip(&self.records)).filter_map(row).collect();
            if table.len() > LEADERS {
                table.select_nth_unstable_by_key(LEADERS, rank);
                table = table[..LEADERS].to_vec();
            }
            table.sort_unstable_by_key(rank);
            self.leaders.insert(rounds, table);
        }
        &self.leaders[&rounds]
    }

    fn takes_turn(&mut self, stage: Stage, round: u16, who: &[u32], court: &mut Court<'_>) -> bool {
        let (current, rounds) =
            ((self.current.stage, self.current.number), self.rounds.len() as u16);
        let is_done = |it: &Round| (it.stage, it.number) == (stage, round);
        let in_turn = (stage, round) == current && !self.is_over();
        court.require(FINAL, in_turn || !self.rounds.iter().any(is_done), "a round played again")
            && court.require(ROUNDS, in_turn, "a round out of turn")
            && who.iter().all(|entrant| {
                let record = &mut self.records[*entrant as usize];
                let holds = court.require(CUT, record.contending, "a player who is out plays on")
                    && court.require(ROUNDS, record.rounds == rounds, "a player twice in a round");
                record.rounds += u16::from(holds);
                holds
            })
    }

    /// Before the current round.
    fn had_met(&self, a: u32, b: u32) -> bool {
        let beat = |winner: u32, loser: u32| {
            let losses = &self.records[loser as usize].losses;
            losses.iter().any(|&(at, by)| by == winner && usize::from(at) < self.rounds.len())
        };
        beat(a, b) || beat(b, a)
    }

    fn end_round_if_complete(&mut self, court: &mut Court<'_>) {
        if 2 * self.results.len() + usize::from(self.current.bye.is_some()) < self.contenders.len()
        {
            return;
        }
        let ended = self.current;
        self.current = Round { number: ended.number + 1, bye: None, ..ended };
        let going_on = match ended.stage {
            Stage::Qualifier => self.after_qualifier_round(court),
            _ => self.after_playoff_round(ended.bye, court),
        };
        self.rounds.push(ended);
        self.results.clear();
        self.go_on_with(going_on);
    }

    fn after_qualifier_round(&mut self, court: &mut Court<'_>) -> Vec<u32> {
        let fresh = |a, b| !self.had_met(a, b);
        let avoidable = self.rematches.iter().any(|&[a, b]| {
            let mut others = self.results.iter().filter(|pair| **pair != [a, b]);
            others.any(|&[c, d]| fresh(a, c) && fresh(b, d) || fresh(a, d) && fresh(b, c))
        });
        court.require(REMATCH, !avoidable, "an avoidable rematch");
        court.mark_if(!self.rematches.is_empty(), REMATCH_STOOD);
        self.rematches.clear();
        let is_alive = |it: &u32| self.records[*it as usize].losses.len() < self.losses_allowed;
        let (alive, cut): (Vec<u32>, Vec<u32>) =
            self.contenders.iter().copied().partition(is_alive);
        if alive.len() >= self.seats {
            return alive;
        }
        court.mark_if(true, PLAYOFF);
        self.seated = alive;
        self.current = Round { stage: Stage::Playoff, number: 1, bye: None };
        cut
    }

    fn after_playoff_round(&mut self, odd: Option<u32>, court: &mut Court<'_>) -> Vec<u32> {
        let too_few_winners = self.seated.len() + self.results.len() < self.seats;
        court.mark_if(too_few_winners, PLAYOFF_SEATED_WINNERS);
        if too_few_winners {
            self.seated.extend(self.results.iter().map(|[winner, _]| winner));
        }
        self.results.iter().map(|result| result[usize::from(too_few_winners)]).chain(odd).collect()
    }

    fn go_on_with(&mut self, mut contenders: Vec<u32>) {
        self.contenders.iter().for_each(|it| self.records[*it as usize].contending = false);
        if self.seated.len() + contenders.len() <= self.seats {
            self.seated.append(&mut contenders);
            self.results = Vec::new();
        }
        contenders.iter().for_each(|it| self.records[*it as usize].contending = true);
        self.contenders = contenders;
    }
}
