//! Follows one zone's season, from sign-up to expiry.

use super::coins::Books;
use super::court::Court;
use super::cup::Cups;
use super::invariants::*;
use super::qualifier::Qualifier;
use super::roster::Roster;
use super::seasons::Terms;
use crate::events::championship::{Board, Bout, Fought, Stage};
use crate::events::{Items, PlayerId};
use crate::lookup::Lookup;
use crate::time::Time;

/// Something that each entrant must get once.
#[derive(Debug, Default)]
pub(super) struct Checklist {
    done: Vec<bool>,
    left: usize,
}

impl Checklist {
    fn add(&mut self) {
        self.done.push(false);
        self.left += 1;
    }

    pub fn is_open(&self, entrant: u32) -> bool {
        self.done.get(entrant as usize) == Some(&false)
    }

    pub fn tick(&mut self, entrant: u32) {
        if self.is_open(entrant) {
            self.done[entrant as usize] = true;
            self.left -= 1;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Contest {
    pub entrants: Vec<PlayerId>,
    pub numbers: Lookup<PlayerId, u32>,
    pub closed: bool,
    pub mailed: Checklist,
    pub paid: Checklist,
    /// Powers that have changed since the qualifier was due.
    pub frozen: Lookup<PlayerId, u32>,
    /// Each entrant's power as of then, from the first fight on.
    pub powers: Vec<u32>,
    pub qualifiers: Vec<Qualifier>,
    /// Who has just lost for the last time, and has not been told.
    cut_owed: Option<PlayerId>,
    releases: i64,
    pub cups: Cups,
    pub books: Books,
    /// The last time that anything a query shows may have changed.
    pub changed: Time,
}

impl Contest {
    pub fn enter(&mut self, player: PlayerId) {
        self.numbers.insert(player, self.entrants.len() as u32);
        self.entrants.push(player);
        self.mailed.add();
        self.paid.add();
    }

    pub fn close(&mut self, entrants: u32, terms: &Terms, court: &mut Court<'_>) {
        let in_turn = !self.closed && terms.dates.signup_closes <= court.now;
        court.require(TIMING, in_turn, "sign-up closed early or again");
        court.expect(ELIGIBLE, entrants as usize, self.entrants.len(), "entrants lost or made up");
        self.closed = true;
    }

    /// The board's qualifier, which starts now if this is its first event.
    fn qualifier(
        &mut self,
        board: Board,
        terms: &Terms,
        roster: &Roster,
        court: &mut Court<'_>,
    ) -> Option<&mut Qualifier> {
        if self.cut_owed.take().is_some() {
            court.require(CUT, false, "a last loss without a cut");
        }
        if self.qualifiers.len() == board as usize {
            let mut contenders: Vec<u32> = (0..self.entrants.len() as u32).collect();
            if let Some(heaven) = self.qualifiers.first_mut() {
                court.require(TIMING, heaven.is_over(), "Earth began before Heaven was seated");
                heaven.seated.sort_unstable();
                contenders.retain(|entrant| heaven.seated.binary_search(entrant).is_err());
            } else {
                let is_due = self.closed && terms.dates.qualifier <= court.now;
                court.require(TIMING, is_due, "an early qualifier");
                let frozen = std::mem::take(&mut self.frozen);
                let power =
                    |player| frozen.get(player).copied().or(roster.get(*player).map(|it| it.power));
                self.powers =
                    self.entrants.iter().map(|player| power(player).unwrap_or(0)).collect();
            }
            self.qualifiers.push(Qualifier::new(&terms.rules, self.entrants.len(), contenders));
        }
        court.find(TIMING, self.qualifiers.get_mut(board as usize), "Earth began before Heaven")
    }

    #[inline]
    fn number(&self, player: PlayerId, court: &mut Court<'_>) -> Option<u32> {
        court.find(ELIGIBLE, self.numbers.get(&player).copied(), "a player who never signed up")
    }

    pub fn bye(
        &mut self,
        (board, stage, round): (Board, Stage, u16),
        player: PlayerId,
        terms: &Terms,
        roster: &Roster,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let entrant = self.number(player, court)?;
        self.qualifier(board, terms, roster, court)?.bye(stage, round, entrant, court);
        Some(())
    }

    pub fn fight(
        &mut self,
        fight: &Fought,
        terms: &Terms,
        roster: &Roster,
        court: &mut Court<'_>,
    ) -> Option<()> {
        judge_winner(fight, court);
        let powers = if fight.stage == Stage::Cup {
            let due = self.cups.play(fight, terms, court)?;
            self.changed = court.now;
            [roster.power_as_of(fight.a, due)?, roster.power_as_of(fight.b, due)?]
        } else {
            let (a, b) = (self.number(fight.a, court)?, self.number(fight.b, court)?);
            let (result, loser) =
                if fight.winner == fight.a { ([a, b], fight.b) } else { ([b, a], fight.a) };
            let qualifier = self.qualifier(fight.board, terms, roster, court)?;
            let is_cut = qualifier.fight(fight.stage, fight.round, result, court);
            self.cut_owed = (is_cut && !court.retold).then_some(loser);
            [self.powers[a as usize], self.powers[b as usize]]
        };
        court.expect(SNAPSHOT, [fight.a_power, fight.b_power], powers, "the wrong snapshot");
        Some(())
    }

    pub fn cut(&mut self, player: PlayerId, court: &mut Court<'_>) -> Option<()> {
        court
            .expect(CUT, Some(player), self.cut_owed.take(), "a cut without a last loss")
            .then_some(())
    }

    pub fn seat(
        &mut self,
        board: Board,
        slots: &[Option<PlayerId>],
        terms: &Terms,
        roster: &Roster,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let is_first = self.cups.boards[board as usize].rounds.is_empty();
        court.require(FINAL, is_first, "a board seated again").then_some(())?;
        let earned = self.qualifier(board, terms, roster, court)?.seated.clone();
        let mut earned: Vec<_> = earned.iter().map(|it| self.entrants[*it as usize]).collect();
        let mut seated: Vec<_> = slots.iter().flatten().copied().collect();
        earned.sort_unstable();
        seated.sort_unstable();
        let seats = terms.rules.seats as usize;
        let size = self.entrants.len().saturating_sub(seats * board as usize).min(seats);
        if court.expect(
            SEATS,
            (seated.len(), slots.len()),
            (size, seats),
            "a board of the wrong size",
        ) {
            court.expect(SEATS, seated, earned, "the wrong players seated");
        }
        self.cups.seat(board, slots, court);
        Some(())
    }

    /// When the next release is due, once there is something to release.
    fn release_due(&self, terms: &Terms) -> Option<Time> {
        let [_, earth] = &self.cups.boards;
        let due = terms.dates.reports + terms.rules.report_every * self.releases;
        (!earth.rounds.is_empty() && !earth.released).then_some(due)
    }

    pub fn release(
        &mut self,
        found: (Board, Stage, u16, Time),
        terms: &Terms,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let due =
            court.find(TIMING, self.release_due(terms), "a release with nothing to release")?;
        let board = if self.cups.boards[0].released { Board::Earth } else { Board::Heaven };
        let qualifier = self.qualifiers.get_mut(board as usize)?;
        let next = qualifier.rounds.get(qualifier.released);
        let (stage, round) = next.map_or((Stage::Cup, 1), |round| (round.stage, round.number));
        court
            .expect(TIMING, found, (board, stage, round, due), "a release out of turn")
            .then_some(())?;
        court.require(TIMING, due <= court.now, "an early release");
        if stage == Stage::Cup {
            self.cups.boards[board as usize].released = true;
            self.cups.since = court.now;
        } else {
            qualifier.released += 1;
        }
        (self.releases, self.changed) = (self.releases + 1, court.now);
        Some(())
    }

    /// The prize that a player is owed and has not been sent.
    pub fn prize_owed<'a>(&self, player: PlayerId, terms: &'a Terms) -> Option<&'a Items> {
        self.cups.ended(terms).filter(|_| self.paid.is_open(self.numbers[&player]))?;
        let prizes = &terms.rules.prizes;
        let is_seated = |it: &Qualifier| it.seated.contains(&self.numbers[&player]);
        let reached = self.qualifiers.iter().any(is_seated).then(|| self.cups.reached(player));
        let prize = reached.flatten().and_then(|(board, rounds_not_won)| {
            let ladder = if board == Board::Heaven { &prizes.heaven } else { &prizes.earth };
            ladder.iter().take(rounds_not_won + 1).next_back()
        });
        Some(prize.unwrap_or(&prizes.entrant))
    }

    pub fn expire(&self, terms: &Terms, court: &mut Court<'_>) {
        let is_due = self.cups.ended(terms).is_some_and(|it| it + terms.rules.keep <= court.now);
        court.require(TIMING, is_due, "reports expired early");
        court.require(PRIZES, self.paid.left == 0, "a contest expired with prizes unpaid");
        court.require(BETS, self.books.is_empty(), "a contest expired with bets unsettled");
        court.mark_if(true, EXPIRED);
    }

    pub fn restart(&self, terms: &Terms, court: &mut Court<'_>) {
        let in_qualifier = !self.qualifiers.is_empty() && self.cups.boards[1].rounds.is_empty();
        court.mark_if(in_qualifier, RESTART_IN_QUALIFIER);
        court.mark_if(self.cups.in_series(), RESTART_IN_SERIES);
        court.mark_if(self.cups.ended(terms).is_some() && self.paid.left > 0, RESTART_WHILE_PAYING);
    }

    /// What must happen next, and from when.
    pub fn awaited(&self, terms: &Terms) -> (&'static str, Time) {
        let (cups, dates) = (&self.cups, &terms.dates);
        let uncrowned = cups.boards.iter().any(|it| it.champion.is_some() && !it.crowned);
        match (self.release_due(terms), cups.due(terms), cups.ended(terms)) {
            _ if self.mailed.left > 0 => ("entrants were never mailed", dates.signup_closes),
            _ if self.books.has_ended(cups.rounds_ended) => ("bets were never settled", cups.since),
            (_, _, Some(ended)) if uncrowned => ("a champion was never named", ended),
            (_, _, Some(ended)) if self.paid.left > 0 => ("prizes were never paid", ended),
            (_, _, Some(ended)) => ("reports never expired", ended + terms.rules.keep),
            (_, Some(_), _) if !cups.reminded && cups.undecided(terms).next().is_some() => {
                ("players were never reminded", dates.reminders[usize::from(cups.rounds_ended)])
            }
            (_, Some(due), _) => ("the cup stalled", due),
            (Some(due), _, _) => ("reports were never released", due),
            (None, None, None) => ("the qualifier never ended", dates.qualifier),
        }
    }
}

#[inline]
fn judge_winner(fight: &Fought, court: &mut Court<'_>) {
    let (a_won, b_won) = (fight.winner == fight.a, fight.winner == fight.b);
    let rightly = match fight.bout {
        Some(Bout::First) => a_won,
        Some(Bout::Second) => b_won,
        Some(Bout::Draw) | None => {
            a_won && fight.a_power >= fight.b_power || b_won && fight.b_power >= fight.a_power
        }
    };
    court.require(WINNER, rightly, "the wrong winner");
    court.mark_if(fight.bout.is_none(), FLAGGED);
}
