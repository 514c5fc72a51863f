//! Judges what clients were told against what was committed and released.
//!
//! A reply takes time to arrive. It may never show more than is public by then, and must show
//! exactly that if nothing has changed since it was made.

use super::ChampionshipCheck;
use super::contest::Contest;
use super::court::Court;
use super::invariants::*;
use super::seasons::Terms;
use crate::events::PlayerId;
use crate::events::championship::{
    Answer, BracketView, ContestId, Fought, Report, SeasonId, Stage, Standings,
};
use crate::time::Time;

impl ChampionshipCheck {
    pub(super) fn answer(
        &mut self,
        player: PlayerId,
        answer: &Answer,
        court: &mut Court<'_>,
    ) -> Option<()> {
        match *answer {
            Answer::SignedUp { season, zone } => {
                let entered = self.seasons.all.get(&season).and_then(|it| it.zones.get(&player));
                court.expect(ANSWERS, Some(&zone), entered, "an acknowledged sign-up was lost");
            }
            Answer::Deposited { order, .. } => {
                let kept = self.accounts.orders.contains_key(&(player, order));
                court.require(ANSWERS, kept, "an acknowledged deposit was lost");
            }
            Answer::BetPlaced { season, zone, round, .. } => {
                let kept = self.contests.get(&ContestId { season, zone }).is_some_and(|it| {
                    it.books.has_bet(player, round) || round <= it.cups.rounds_ended
                });
                court.require(ANSWERS, kept, "an acknowledged bet was lost");
            }
            Answer::Balance { as_of, coins } => {
                let (balance, changed) = self.accounts.balance(player);
                (changed < as_of)
                    .then(|| court.expect(ANSWERS, coins, balance, "the wrong balance"));
            }
            Answer::Reports { season, as_of, ref reports } => {
                let entered = self.seasons.all.get(&season)?.zones.get(&player).copied();
                let zone = court.find(ANSWERS, entered, "reports of a player who did not enter")?;
                let (contest, _) = self.shown(season, zone, as_of, court)?;
                contest.judge_reports(player, reports, as_of, court);
            }
            Answer::Standings(ref it) => {
                self.shown(it.season, it.zone, it.as_of, court)?.0.judge_standings(it, court);
            }
            Answer::Bracket(ref it) => {
                let (contest, terms) = self.shown(it.season, it.zone, it.as_of, court)?;
                contest.judge_bracket(it, terms, court);
            }
            Answer::Dates { season, ref dates } => {
                let season = self.seasons.all.get(&season)?;
                let known = season.terms.dates == *dates || season.earlier_dates.contains(dates);
                court.require(ANSWERS, known, "dates that the season never had");
            }
            Answer::Timetable { ref steps, .. } => {
                let known =
                    self.seasons.steps == *steps || self.seasons.earlier_steps.contains(steps);
                court.require(ANSWERS, known, "a timetable that was never in force");
            }
        }
        Some(())
    }

    /// An entrant may ask about the contest until it has expired.
    pub(super) fn query_refused(&self, player: PlayerId, season: SeasonId, court: &mut Court<'_>) {
        let running = self.seasons.all.get(&season).is_some_and(|found| {
            let contest = found.zones.get(&player).map(|&zone| ContestId { season, zone });
            let contest = contest.and_then(|id| self.contests.get(&id));
            contest.is_some_and(|it| {
                !it.qualifiers.is_empty()
                    && it.cups.ended(&found.terms).is_none_or(|ended| {
                        court.now + self.skew_max < ended + found.terms.rules.keep
                    })
            })
        });
        court.require(ANSWERS, !running, "an entrant's query was refused");
    }

    fn shown(
        &mut self,
        season: SeasonId,
        zone: u16,
        as_of: Time,
        court: &mut Court<'_>,
    ) -> Option<(&mut Contest, &Terms)> {
        let terms = &self.seasons.all.get(&season)?.terms;
        let contest = self.contests.get_mut(&ContestId { season, zone })?;
        let kept = contest.cups.ended(terms).is_none_or(|ended| as_of < ended + terms.rules.keep);
        court.require(SECRET, kept, "expired reports were shown");
        Some((contest, terms))
    }
}

impl Contest {
    fn judge_reports(
        &self,
        player: PlayerId,
        reports: &[Report],
        as_of: Time,
        court: &mut Court<'_>,
    ) {
        for report in reports {
            let is_own = report.a == player || report.b == player;
            let bouts_fit = report.flagged == report.bouts.is_empty();
            let public = self.is_public(report).filter(|_| is_own && bouts_fit);
            if let Some(public) = court.find(ANSWERS, public, "a report of no such fight") {
                court.require(SECRET, public, "an unreleased report was shown");
            }
        }
        let order = |it: &Report| (it.stage == Stage::Cup, it.board, it.stage, it.round, it.game);
        court.require(
            ANSWERS,
            reports.is_sorted_by(|a, b| order(a) < order(b)),
            "reports out of order",
        );
        if self.changed < as_of {
            let entrant = self.numbers[&player];
            let before: usize =
                self.qualifiers.iter().map(|it| it.fights(entrant, it.released)).sum();
            let in_cup =
                self.cups.games.iter().filter(|it| it.a == player || it.b == player).count();
            court.expect(ANSWERS, reports.len(), before + in_cup, "reports missing");
        }
    }

    /// `None` if there was no such fight.
    fn is_public(&self, report: &Report) -> Option<bool> {
        let Report { board, stage, round, game, a, b, winner, a_power, b_power, .. } = *report;
        if stage == Stage::Cup {
            let (contest, bout) = (self.cups.games.first()?.contest, report.bouts.last().copied());
            let shown =
                Fought { contest, board, stage, round, game, a, b, winner, a_power, b_power, bout };
            return self.cups.games.contains(&shown).then_some(true);
        }
        let (first, second) = (*self.numbers.get(&a)?, *self.numbers.get(&b)?);
        let result = if winner == a { [first, second] } else { [second, first] };
        let qualifier = self.qualifiers.get(board as usize)?;
        let powers = [self.powers[first as usize], self.powers[second as usize]];
        let position = qualifier.position_of(stage, round, result)?;
        (powers == [a_power, b_power]).then_some(position < qualifier.released)
    }

    fn judge_standings(&mut self, shown: &Standings, court: &mut Court<'_>) {
        let (qualifier, rounds) =
            (self.qualifiers.get_mut(shown.board as usize), shown.rounds.into());
        let released = qualifier.as_ref().map_or(0, |it| it.released);
        if !court.require(SECRET, rounds <= released, "unreleased standings were shown") {
            return;
        }
        court.require(
            ANSWERS,
            rounds == released || self.changed >= shown.as_of,
            "stale standings",
        );
        let leaders = qualifier.map_or(&[][..], |it| it.leaders(rounds, &self.entrants));
        court.expect(ANSWERS, &shown.leaders[..], leaders, "the wrong standings");
    }

    fn judge_bracket(&self, shown: &BracketView, terms: &Terms, court: &mut Court<'_>) {
        let bracket = &self.cups.boards[shown.board as usize];
        let public = if bracket.released { &bracket.rounds[..] } else { &[] };
        let mut both = shown.rounds.iter().flatten().zip(public.iter().flatten());
        let within = shown.rounds.len() <= public.len()
            && shown.champion.is_none_or(|_| shown.champion == bracket.champion)
            && both.all(|(it, real)| it.wins[0] <= real.wins[0] && it.wins[1] <= real.wins[1]);
        if court.require(SECRET, within, "an unreleased bracket was shown")
            && self.changed < shown.as_of
        {
            let closes =
                self.cups.bets_close(terms).filter(|it| bracket.released && *it > shown.as_of);
            let found = (&shown.rounds[..], shown.champion, shown.bets_close);
            court.expect(ANSWERS, found, (public, bracket.champion, closes), "the wrong bracket");
        }
    }
}
