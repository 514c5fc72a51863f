//! Judges refusals: each states something about the moment at which it was given.

use std::collections::BTreeMap;

use super::ChampionshipCheck;
use crate::events::championship::{Attempt, ContestId, Refusal, SeasonId, Step};
use crate::events::{PlayerId, Text};
use crate::time::Time;

impl ChampionshipCheck {
    pub(super) fn is_true(
        &self,
        player: Option<PlayerId>,
        attempt: &Attempt,
        refusal: &Refusal,
        now: Time,
    ) -> bool {
        match (player, attempt) {
            (Some(player), _) if self.roster.get(player).is_none() => {
                *refusal == Refusal::UnknownPlayer
            }
            (Some(player), Attempt::SignUp) => self.bars_sign_up(player, refusal, now),
            (Some(player), &Attempt::Deposit { order, coins }) => match *refusal {
                Refusal::OrderReused { coins: before } => {
                    before != coins
                        && self.accounts.orders.get(&(player, order)).is_none_or(|it| *it == before)
                }
                Refusal::BadDeposit { balance_max } => {
                    coins == 0
                        || self.accounts.balance(player).0.saturating_add(coins) > balance_max
                }
                _ => false,
            },
            (Some(player), &Attempt::Bet { season, round, on, stake }) => {
                self.bars_bet(player, (season, round), (on, stake), refusal, now)
            }
            (_, Attempt::Reschedule { season, steps }) => {
                self.bars_move(*season, steps, refusal, now)
            }
            (_, Attempt::EditTimetable { steps }) => !self.seasons.accepts(steps, now),
            (None, _) => false,
        }
    }

    fn bars_sign_up(&self, player: PlayerId, refusal: &Refusal, now: Time) -> bool {
        let latest = self.seasons.all.last_key_value();
        let open = latest.filter(|(_, season)| season.takes_entrants(now));
        match *refusal {
            _ if self.seasons.overdue(now).is_some() => false,
            Refusal::SignupClosed { next_season } => {
                open.is_none() && next_season == self.seasons.upcoming(now)
            }
            Refusal::AlreadySignedUp { season } => {
                latest.is_some_and(|(id, it)| *id == season && it.zones.contains_key(&player))
            }
            Refusal::LevelTooLow { level, min_level } => {
                level < min_level
                    && self.roster.get(player).is_some_and(|it| it.level == level)
                    && open.is_some_and(|(_, it)| it.terms.rules.min_level == min_level)
            }
            _ => false,
        }
    }

    fn bars_bet(
        &self,
        player: PlayerId,
        (season, round): (SeasonId, u16),
        (on, stake): (PlayerId, u64),
        refusal: &Refusal,
        now: Time,
    ) -> bool {
        let Some(found) = self.seasons.all.get(&season) else {
            return matches!(refusal, Refusal::NoSuchSeason | Refusal::NoEntrants);
        };
        let contest = self
            .zone_of(player, season)
            .and_then(|zone| self.contests.get(&ContestId { season, zone }));
        let Some(contest) = contest else {
            return *refusal == Refusal::NoEntrants
                || *refusal == Refusal::NoSuchSeason && found.is_stale(now);
        };
        let (cups, cap) = (&contest.cups, found.terms.rules.stake_max);
        let is_open = round == cups.round() && cups.bets_close(&found.terms) > Some(now);
        let is_public = cups.public_series(on, round).is_some();
        match *refusal {
            Refusal::AlreadyBet => contest.books.has_bet(player, round),
            Refusal::BadStake { stake_max } => stake_max == cap && (stake == 0 || stake > cap),
            Refusal::BetsClosed => !is_open,
            Refusal::NoSuchSeries => is_open && !is_public,
            // Said of a hidden pairing, it would give that pairing away.
            Refusal::CannotAfford { balance } => {
                is_open
                    && is_public
                    && balance < stake
                    && balance == self.accounts.balance(player).0
            }
            _ => false,
        }
    }

    fn bars_move(
        &self,
        season: Option<SeasonId>,
        steps: &BTreeMap<Step, Text>,
        refusal: &Refusal,
        now: Time,
    ) -> bool {
        let all = &self.seasons.all;
        let Some(found) = season.map_or(all.values().next_back(), |id| all.get(&id)) else {
            return true;
        };
        let (old, moved) = (&found.terms.dates, self.seasons.moved(&found.terms.dates, steps));
        let new = |step| Some(moved.as_ref()?.iter().find(|(it, _)| *it == step)?.1);
        match *refusal {
            Refusal::NoSuchSeason => found.is_stale(now),
            Refusal::BadStep { .. } => moved.is_none(),
            Refusal::StepHasRun { step, due } => {
                due <= now && old.get(step) == Some(due) && new(step) != Some(due)
            }
            Refusal::InThePast { step, due } => {
                due <= now && new(step) == Some(due) && old.get(step) != Some(due)
            }
            _ => false,
        }
    }

    /// Where a player bets: the zone entered, or else the player's own.
    pub(super) fn zone_of(&self, player: PlayerId, season: SeasonId) -> Option<u16> {
        let entered = self.seasons.all.get(&season)?.zones.get(&player).copied();
        entered.or(self.roster.get(player).map(|it| it.zone))
    }
}
