//! What queries show, which is only ever what has been released.

use std::cmp::Reverse;

use super::Contest;
use crate::championship::seasons::Terms;
use crate::championship::{Entrant, Ledger, Verdict, trace};
use crate::events::PlayerId;
use crate::events::championship::{Board, BracketView, Fought, Report, Standing, Standings};
use crate::time::Time;

/// How many players the standings list.
const LEADERS: usize = 32;

/// A qualifier's standings. They are brought up to date when somebody asks.
#[derive(Debug, Default)]
pub(super) struct Table {
    rounds: usize,
    /// Each entrant's wins and losses.
    scores: Vec<(u16, u16)>,
    leaders: Vec<Standing>,
}

impl Table {
    fn count(&mut self, rounds: usize, ledger: &Ledger, entrants: &[PlayerId]) {
        self.scores.resize(entrants.len(), (0, 0));
        for fight in (self.rounds..rounds).flat_map(|position| ledger.round(position).1) {
            self.scores[fight.winner().index()].0 += 1;
            self.scores[fight.loser().index()].1 += 1;
        }
        self.rounds = rounds;
        self.leaders.clear();
        let rank = |row: &Standing| (Reverse(row.wins), row.losses, row.player);
        for (&player, &(wins, losses)) in entrants.iter().zip(&self.scores) {
            let row = Standing { player, wins, losses };
            let last_place = self.leaders.get(LEADERS - 1);
            if wins + losses > 0 && last_place.is_none_or(|last| rank(&row) < rank(last)) {
                self.leaders.truncate(LEADERS - 1);
                self.leaders.insert(self.leaders.partition_point(|it| rank(it) < rank(&row)), row);
            }
        }
    }
}

impl Contest {
    pub fn standings(&mut self, board: Board, as_of: Time) -> Standings {
        let rounds = self.public(board).rounds;
        let table = &mut self.standings[board as usize];
        if table.rounds < rounds {
            table.count(rounds, self.qualifiers[board as usize].ledger(), &self.entrants);
        }
        let (season, zone, leaders) = (self.id.season, self.id.zone, table.leaders.clone());
        Standings { season, zone, board, as_of, rounds: rounds as u16, leaders }
    }

    pub fn bracket(&self, board: Board, terms: &Terms, as_of: Time) -> BracketView {
        let cup = self.cups.get(board as usize).filter(|_| self.public(board).bracket);
        let rounds = (cup.into_iter())
            .flat_map(|cup| (1..=cup.rounds()).map(|round| cup.pairings(round).to_vec()))
            .take_while(|pairings| !pairings.is_empty())
            .collect();
        let bets_close = cup.and(self.betting(terms, as_of)).map(|(_, closes)| closes);
        let (season, zone, champion) =
            (self.id.season, self.id.zone, cup.and_then(|it| it.champion()));
        BracketView { season, zone, board, as_of, rounds, bets_close, champion }
    }

    pub fn reports(&self, player: PlayerId) -> Vec<Report> {
        let mut reports = Vec::new();
        for qualifier in &self.qualifiers {
            let Ok(position) = self.entrants.binary_search(&player) else { break };
            let (board, ledger, first) = (qualifier.board(), qualifier.ledger(), reports.len());
            let (released, scribe) = (self.public(board).rounds, self.scribe(board));
            for (round, fight, version) in ledger.fights_of(Entrant(position as u32)) {
                if round < released {
                    let fought = scribe.fight(ledger.round(round).0, fight);
                    reports.push(report(fought, fight.verdict, version));
                }
            }
            reports[first..].reverse();
        }
        for cup in &self.cups {
            reports.extend(cup.games().iter().filter(|it| it.players.contains(&player)).map(
                |it| report(trace::game(self.id, cup.board(), it), it.verdict, it.rules_version),
            ));
        }
        reports
    }
}

fn report(fought: Fought, verdict: Verdict, rules_version: u32) -> Report {
    let Fought { board, stage, round, game, a, b, winner, a_power, b_power, .. } = fought;
    let (bouts, flagged) = (verdict.bouts().collect(), verdict.flagged());
    Report {
        board,
        stage,
        round,
        game,
        a,
        b,
        winner,
        a_power,
        b_power,
        bouts,
        flagged,
        rules_version,
    }
}
