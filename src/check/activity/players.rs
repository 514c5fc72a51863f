//! Judges actions, recharges, ranks and payments.

use std::collections::BTreeSet;

use super::invariants::{EARNED_KEPT, LATE_RECHARGE, MAILED, PROGRESS, REWARDS};
use super::model::{Court, Run};
use super::{Calendar, Sequel};
use crate::events::activity::{ActivityId, OccurrenceId, Phase, Scoring, Stage};
use crate::events::{Digest, PlayerId, Text};
use crate::time::Time;

pub(super) const KEY_BYTES_MAX: usize = 128;

/// One player in one occurrence.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub activity: ActivityId,
    pub occurrence: OccurrenceId,
    pub player: PlayerId,
}

impl Seat {
    fn about(self) -> (ActivityId, PlayerId) {
        (self.activity, self.player)
    }
}

/// The order whose `recharged` events are coming in.
#[derive(Default)]
pub(super) struct Order {
    player: PlayerId,
    id: Text,
    amount: u64,
    paid: Time,
    /// How many of them are still to come.
    left: u32,
    /// The activities that must count it.
    must: BTreeSet<ActivityId>,
}

pub(super) fn action_key(player: PlayerId, key: &str) -> u64 {
    Digest::of(&(player, key))
}

/// An order with what it was for.
pub(super) fn payment_key(order: u64, player: PlayerId, amount: u64) -> u64 {
    Digest::of(&(order, player, amount))
}

pub(super) fn order_key(order: &str) -> u64 {
    Digest::of(&order)
}

impl Run {
    /// Whether players can still see it at `now`.
    fn is_shown_at(&self, now: Time) -> bool {
        self.phase().is_some() && self.expires().is_none_or(|expires| now < expires)
    }

    /// Takes a new score, which must be the old one and `gain` unless the scoring is custom.
    fn count(
        &mut self,
        seat: Seat,
        key: u64,
        gain: Option<u64>,
        score: u64,
        court: &mut Court<'_>,
    ) {
        let Seat { player, .. } = seat;
        court.require(PROGRESS, self.keys.insert(key), seat.about(), "counted twice", |_| {
            format!("counted a repeated request of player {player}")
        });
        let share = self.shares.entry(player).or_default();
        let (old, expected) = (share.score, gain.map(|gain| share.score.saturating_add(gain)));
        let right = self.terms.scoring == Scoring::Custom || expected == Some(score);
        court.require(PROGRESS, right, seat.about(), "wrong score", |_| match expected {
            Some(expected) => {
                format!("took player {player} from {old} to {score}, not to {expected}")
            }
            None => format!("counted a request of player {player} that its rules do not allow"),
        });
        share.set_score(score, &self.terms, court.now);
        share.changed = (court.at, Some(key));
    }
}

impl Calendar {
    fn level(&self, player: PlayerId) -> Option<u16> {
        self.levels.get(&player).map(|&(level, _)| level)
    }

    pub(super) fn seated(&mut self, seat: Seat) -> Option<&mut Run> {
        self.activities.get_mut(&seat.activity)?.run_mut(seat.occurrence)
    }

    pub(super) fn acted(
        &mut self,
        seat: Seat,
        key: &str,
        amount: u64,
        score: u64,
        court: &mut Court<'_>,
    ) {
        let (Seat { player, .. }, now) = (seat, court.now);
        court.require(
            PROGRESS,
            (1..=KEY_BYTES_MAX).contains(&key.len()),
            seat.about(),
            "bad key",
            |_| format!("took a key of {} bytes from player {player}", key.len()),
        );
        let (level, key) = (self.level(player), action_key(player, key));
        let runs = self.activities.get_mut(&seat.activity).map(|activity| &mut activity.runs);
        let mut runs = runs.into_iter().flat_map(|runs| runs.iter_mut().rev());
        let run = runs.next().filter(|run| {
            run.life.occurrence == seat.occurrence
                && run.life.stage == Stage::Open
                && now < run.life.window.end
        });
        court.require(PROGRESS, run.is_some(), seat.about(), "acted while closed", |show| {
            format!("let player {player} act at {}, when it was not open", show(now))
        });
        let Some(run) = run else { return };
        let repeated =
            runs.next().is_some_and(|last| last.phase().is_some() && last.keys.contains(&key));
        court.require(PROGRESS, !repeated, seat.about(), "counted twice", |_| {
            format!("counted an action of player {player} in two occurrences")
        });
        court.require(
            PROGRESS,
            level >= Some(run.terms.min_level),
            seat.about(),
            "under level",
            |_| format!("let player {player} act below its level"),
        );
        let gain = match run.terms.scoring {
            Scoring::Days => (!run.signed_in_on(now, player, court)).then_some(1),
            Scoring::Points | Scoring::Rank => Some(amount),
            Scoring::Nothing | Scoring::Recharges | Scoring::Custom => None,
        };
        run.count(seat, key, gain, score, court);
    }

    pub(super) fn order_received(
        &mut self,
        player: PlayerId,
        id: &Text,
        amount: u64,
        paid: Time,
        left: u32,
        court: &mut Court<'_>,
    ) {
        let (level, key, now) = (self.level(player), order_key(id), court.now);
        let may_have_counted = |run: &Run| run.inherited || run.keys.contains(&key);
        let must = self.recharging.iter().copied().filter(|id| {
            let activity = &self.activities[id];
            let unopened = activity.next.is_some_and(|next| next.contains(paid) && now < next.end);
            let run =
                activity.runs.iter().rev().find(|run| run.life.occurrence.first_start() <= paid);
            unopened
                || run.is_some_and(|run| {
                    run.terms.scoring == Scoring::Recharges
                        && run.was_open_at(paid)
                        && run.is_shown_at(now)
                        && level >= Some(run.terms.min_level)
                        && !activity.runs.iter().any(may_have_counted)
                })
        });
        self.order = Order { player, id: id.clone(), amount, paid, left, must: must.collect() };
        self.close_order(court);
    }

    pub(super) fn recharged(&mut self, seat: Seat, score: u64, court: &mut Court<'_>) {
        let Order { player, ref id, amount, paid, left, .. } = self.order;
        let (key, level, now) = (order_key(id), self.level(player), court.now);
        let run = self.seated(seat).filter(|run| {
            (seat.player == player && left > 0 && paid <= now)
                && run.was_open_at(paid)
                && run.is_shown_at(now)
                && level >= Some(run.terms.min_level)
        });
        court.require(PROGRESS, run.is_some(), seat.about(), "order miscounted", |show| {
            format!(
                "counted an order of player {player}, paid at {}, that is not its to count",
                show(paid)
            )
        });
        if let Some(run) = run {
            court.mark_if(run.phase() == Some(Phase::Results), LATE_RECHARGE);
            let gain = (run.terms.scoring == Scoring::Recharges).then_some(amount);
            run.count(seat, key, gain, score, court);
            run.keys.insert(payment_key(key, player, amount));
        }
        self.order.must.remove(&seat.activity);
        self.order.left = left.saturating_sub(1);
        self.close_order(court);
    }

    fn close_order(&mut self, court: &mut Court<'_>) {
        let Order { player, ref id, ref mut must, left: 0, .. } = self.order else { return };
        let missed = must.pop_last();
        court.require(
            PROGRESS,
            missed.is_none(),
            (missed.unwrap_or_default(), player),
            "order lost",
            |_| format!("did not count order {id} of player {player}"),
        );
    }

    pub(super) fn settled(
        &mut self,
        seat: Seat,
        score: u64,
        rank: Option<u32>,
        court: &mut Court<'_>,
    ) {
        let Some(Run { terms, shares, .. }) = self.seated(seat) else { return };
        let (player, share) = (seat.player, shares.entry(seat.player).or_default());
        let place = share.place;
        let right = terms.scoring != Scoring::Rank || (score, rank) == (share.score, place);
        court.require(REWARDS, right, seat.about(), "wrong rank", |_| {
            format!("gave player {player} rank {rank:?}, and the scores give {place:?}")
        });
        share.set_score(score, terms, court.now);
        (share.rank, share.changed) = (rank, (court.at, None));
    }

    pub(super) fn paid(&mut self, seat: Seat, reward: &Text, mailed: bool, court: &mut Court<'_>) {
        let (Seat { activity, player, .. }, now) = (seat, court.now);
        let run = (self.seated(seat)).filter(|run| {
            if mailed { run.life.stage == Stage::Clearing } else { run.is_shown_at(now) }
        });
        court.require(REWARDS, run.is_some(), seat.about(), "paid out of turn", |_| {
            format!(
                "paid player {player} reward {reward} of an occurrence that could not pay it then"
            )
        });
        let Some(Run { terms, shares, .. }) = run else { return };
        let share = shares.entry(player).or_default();
        let prize = share.prize(reward).cloned();
        let earned = prize.is_some() || terms.scoring == Scoring::Custom;
        court.require(REWARDS, earned, seat.about(), "not earned", |_| {
            format!("paid player {player} reward {reward}, which was not earned")
        });
        court.require(REWARDS, !share.paid.contains(reward), seat.about(), "paid twice", |_| {
            format!("paid player {player} reward {reward} twice")
        });
        share.paid.push(reward.clone());
        share.changed = (court.at, None);
        court.mark_if(mailed, MAILED);
        court.mark_if(
            prize.as_ref().is_some_and(|prize| !terms.prizes.contains(prize)),
            EARNED_KEPT,
        );
        self.sequel = Some(Sequel::Reward { activity, player, prize });
    }
}

impl Run {
    pub fn signed_in_on(&self, day: Time, player: PlayerId, court: &Court<'_>) -> bool {
        let share = self.shares.get(&player).filter(|share| share.score > 0);
        share.is_some_and(|share| share.scored_at >= court.dates.zone.start_of_day(day))
    }
}
