//! How each request is answered.

use super::contest::{Bet, Contest};
use super::seasons::Terms;
use super::{Championship, ChampionshipCall as Call};
use crate::events::championship::{Answer, Attempt, ContestId, Refusal, SeasonId};
use crate::events::{ChampionshipEvent, PlayerId};
use crate::machine::Tx;
use crate::time::Time;

type Answered = Result<Answer, Refusal>;

impl Championship {
    pub(super) fn answer(&mut self, call: &Call, tx: &mut Tx<'_>) -> Answered {
        let outcome = self.dispatch(call, tx);
        // So that the journal can say why somebody is not in, and checks can judge the reason.
        if let Err(refusal) = &outcome
            && let Some((player, attempt)) = attempt(call)
        {
            let (attempt, refusal) = (attempt.into(), refusal.clone().into());
            tx.emit(ChampionshipEvent::Refused { player, attempt, refusal });
        }
        outcome
    }

    fn dispatch(&mut self, call: &Call, tx: &mut Tx<'_>) -> Answered {
        let now = tx.now();
        match *call {
            Call::SignUp { player } => self.sign_up(player, tx),
            Call::Reports { player, season } => self.reports(player, season, now),
            Call::Standings { zone, board, season } => {
                let (contest, _) = self.on_show(season, zone, now)?;
                Ok(Answer::Standings(contest.standings(board, now)))
            }
            Call::Bracket { zone, board, season } => {
                let (contest, terms) = self.on_show(season, zone, now)?;
                Ok(Answer::Bracket(contest.bracket(board, terms, now)))
            }
            Call::Deposit { player, order, coins } => {
                tx.player(player).ok_or(Refusal::UnknownPlayer)?;
                Ok(Answer::Deposited {
                    order,
                    balance: self.bank.deposit(player, order, coins, tx)?,
                })
            }
            Call::Bet { player, season, round, on, stake } => {
                self.bet(player, season, round, Bet { on, stake }, tx)
            }
            Call::Balance { player } => {
                tx.player(player).ok_or(Refusal::UnknownPlayer)?;
                Ok(Answer::Balance { as_of: now, coins: self.bank.balance(player) })
            }
            Call::House {} => Ok(Answer::Balance { as_of: now, coins: self.bank.house() }),
            Call::Dates { season } => {
                let (season, found) = self.seasons.find(season)?;
                Ok(Answer::Dates { season, dates: found.terms.dates.clone() })
            }
            Call::Reschedule { season, ref steps } => {
                let (season, _) = self.seasons.find(season)?;
                let answer = self.seasons.reschedule(season, steps, tx)?;
                self.plan(self.contests_of(season).collect::<Vec<_>>());
                Ok(answer)
            }
            Call::EditTimetable { ref steps } => {
                self.seasons.edit(steps, tx).inspect(|_| self.plan([]))
            }
        }
    }

    fn sign_up(&mut self, player: PlayerId, tx: &mut Tx<'_>) -> Answered {
        let profile = tx.player(player).ok_or(Refusal::UnknownPlayer)?;
        let closed = Refusal::SignupClosed { next_season: self.seasons.next() };
        let Some((&id, season)) = self.seasons.all.iter_mut().next_back() else {
            return Err(closed);
        };
        let (level, min_level, zone) = (profile.level, season.terms.rules.min_level, profile.zone);
        if season.zones.contains_key(&player) {
            return Err(Refusal::AlreadySignedUp { season: id });
        } else if tx.now() >= season.terms.dates.signup_closes {
            return Err(closed);
        } else if level < min_level {
            return Err(Refusal::LevelTooLow { level, min_level });
        }
        season.zones.insert(player, zone);
        let contest = ContestId { season: id, zone };
        let entry = self.contests.entry(contest);
        entry.or_insert_with(|| Contest::new(contest, &season.terms)).enter(player, tx);
        tx.emit(ChampionshipEvent::SignedUp { contest, player, level });
        self.plan([contest]);
        Ok(Answer::SignedUp { season: id, zone })
    }

    fn reports(&mut self, player: PlayerId, season: Option<SeasonId>, now: Time) -> Answered {
        let (season, found) = self.seasons.on_show(season, now)?;
        let zone = *found.zones.get(&player).ok_or(Refusal::NotAnEntrant)?;
        // The player's zone had a contest, so if there is none now, it has expired.
        let (contest, _) = self.on_show(Some(season), zone, now).or(Err(Refusal::NoSuchSeason))?;
        Ok(Answer::Reports { season, as_of: now, reports: contest.reports(player) })
    }

    fn on_show(
        &mut self,
        season: Option<SeasonId>,
        zone: u16,
        now: Time,
    ) -> Result<(&mut Contest, &Terms), Refusal> {
        let (season, found) = self.seasons.on_show(season, now)?;
        let contest =
            self.contests.get_mut(&ContestId { season, zone }).ok_or(Refusal::NoEntrants)?;
        if contest.expires(&found.terms).is_some_and(|expiry| expiry <= now) {
            return Err(Refusal::NoSuchSeason);
        }
        Ok((contest, &found.terms))
    }

    fn bet(
        &mut self,
        player: PlayerId,
        season: SeasonId,
        round: u16,
        bet: Bet,
        tx: &mut Tx<'_>,
    ) -> Answered {
        let profile = tx.player(player).ok_or(Refusal::UnknownPlayer)?;
        let (_, found) = self.seasons.find(Some(season))?;
        let zone = found.zones.get(&player).copied().unwrap_or(profile.zone);
        let id = ContestId { season, zone };
        let contest = self.contests.get_mut(&id).ok_or(Refusal::NoEntrants)?;
        contest.admit_bet(player, round, bet, &found.terms, tx.now())?;
        let balance = self.bank.take(player, bet.stake, tx)?;
        contest.place_bet(player, round, bet, tx);
        let Bet { on, stake } = bet;
        tx.emit(ChampionshipEvent::BetPlaced { contest: id, round, player, on, stake, balance });
        Ok(Answer::BetPlaced { season, zone, round, balance })
    }
}

/// What a request tries to change, and for whom. Queries change nothing.
fn attempt(call: &Call) -> Option<(Option<PlayerId>, Attempt)> {
    Some(match *call {
        Call::SignUp { player } => (Some(player), Attempt::SignUp),
        Call::Deposit { player, order, coins } => (Some(player), Attempt::Deposit { order, coins }),
        Call::Bet { player, season, round, on, stake } => {
            (Some(player), Attempt::Bet { season, round, on, stake })
        }
        Call::Reschedule { season, ref steps } => {
            (None, Attempt::Reschedule { season, steps: steps.clone() })
        }
        Call::EditTimetable { ref steps } => {
            (None, Attempt::EditTimetable { steps: steps.clone() })
        }
        _ => return None,
    })
}
