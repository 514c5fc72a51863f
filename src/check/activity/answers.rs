//! Judges what clients were told.
//!
//! The server decided at some instant between the sending and the answer. What has not changed in
//! that time must be reported exactly, and what was acknowledged must have been committed.

use std::ops::Bound;

use super::Calendar;
use super::forecast::in_words;
use super::invariants::{ANSWERS, EDIT_REPEATED, REPEATED};
use super::model::{Activity, Court, Run, Share};
use super::players::{action_key, order_key, payment_key};
use crate::events::activity::{
    ActivityCall as Call, ActivityId, ActivityReply as Reply, Change, Edit, Exchange, Listing,
    Phase, Scoring, Tally, View, Window,
};
use crate::events::{PlayerId, Text};
use crate::lookup::LookupSet;
use crate::time::Time;

/// Why an answer is wrong.
type Verdict = Result<(), &'static str>;

fn need(holds: bool, cause: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(cause) }
}

fn same_set<'a>(told: &[Text], known: impl Iterator<Item = &'a Text>) -> bool {
    let mut count = 0;
    known.inspect(|_| count += 1).all(|id| told.contains(id)) && count == told.len()
}

impl Run {
    /// The player's share, unless something other than the request with `key` has changed it since `sent`.
    pub(super) fn steady_share(
        &self,
        player: PlayerId,
        sent: Time,
        key: Option<u64>,
    ) -> Option<&Share> {
        const NONE: &Share = &Share::NONE;
        let share = self.shares.get(&player).unwrap_or(NONE);
        (share.changed.0 < sent || (key.is_some() && share.changed.1 == key)).then_some(share)
    }

    fn tally(&self, tally: &Tally, share: &Share) -> Verdict {
        need(tally.score == share.score, "wrong score shown")?;
        let unknown = self.terms.scoring == Scoring::Custom || self.held_until == Time::MAX;
        need(unknown || same_set(&tally.claimable, share.unpaid()), "wrong rewards shown")
    }
}

impl Calendar {
    pub(super) fn answered(
        &self,
        exchange: &Exchange,
        about: (ActivityId, Option<PlayerId>),
        court: &mut Court<'_>,
    ) {
        let Exchange { sent, call, outcome } = exchange;
        let verdict = match outcome {
            Ok(reply) => self.reply(call, reply, *sent, court),
            Err(refusal) => need(self.is_due(call, refusal, *sent, court), "wrongly refused"),
        };
        let says = |_: &dyn Fn(Time) -> String| {
            let rules = match call {
                Call::Edit { edit, .. } | Call::Preview { edit } => {
                    format!("; by the rules {}", in_words(&self.forecast(edit, self.clock)))
                }
                _ => String::new(),
            };
            format!("answered {call:?} with {outcome:?}{rules}")
        };
        let cause = verdict.err().unwrap_or_default();
        match about {
            (id, Some(player)) => {
                court.require(ANSWERS, verdict.is_ok(), (id, player), cause, says)
            }
            (id, None) => court.require(ANSWERS, verdict.is_ok(), id, cause, says),
        };
    }

    /// The activity, unless it has taken a step or an edit since `sent`.
    pub(super) fn steady(&self, id: ActivityId, sent: Time) -> Option<&Activity> {
        self.activities.get(&id).filter(|activity| activity.changed_at < sent)
    }

    pub(super) fn steady_level(&self, player: PlayerId, sent: Time) -> Option<u16> {
        self.levels.get(&player).filter(|(_, at)| *at < sent).map(|&(level, _)| level)
    }

    fn reply(&self, call: &Call, reply: &Reply, sent: Time, court: &mut Court<'_>) -> Verdict {
        match (call, reply) {
            (&Call::List { after }, Reply::List { now, open, more }) => {
                need(open.iter().all(|listing| *now < listing.end), "open past its end")?;
                need(self.changed_at >= sent || self.lists(after, open, *more), "wrong list")
            }
            (&Call::View { player, activity }, Reply::View { now, occurrences, next }) => {
                let mut open = occurrences.iter().filter(|view| view.phase == Phase::Open);
                need(open.all(|view| *now < view.window.end), "open past its end")?;
                need(next.is_none_or(|next| *now < next.start), "closed past its start")?;
                self.steady(activity, sent)
                    .map_or(Ok(()), |it| self.views(it, player, occurrences, *next, sent))
            }
            (Call::Act { player, activity, key, .. }, Reply::Acted { repeated, tally }) => {
                court.mark_if(*repeated, REPEATED);
                need(tally.activity == *activity, "wrong activity")?;
                self.counted(tally, *player, action_key(*player, key), sent)
            }
            (Call::Recharge { player, order, amount, .. }, Reply::Recharged { counted, .. }) => {
                let key = order_key(order);
                let mut runs = counted
                    .iter()
                    .filter_map(|it| self.activities.get(&it.activity)?.run(it.occurrence));
                let payment = payment_key(key, *player, *amount);
                need(
                    runs.all(|run| run.inherited || run.keys.contains(&payment)),
                    "order id reused",
                )?;
                let holders = self.recharging.iter().filter_map(|&id| self.steady(id, sent));
                let mut holders = holders.filter(|it| {
                    it.runs
                        .back()
                        .is_some_and(|run| run.phase().is_some() && run.keys.contains(&key))
                });
                let shown: LookupSet<_> = counted.iter().map(|tally| tally.activity).collect();
                let told = |it: &Activity| shown.contains(&it.id);
                need(
                    self.steady_level(*player, sent).is_none() || holders.all(told),
                    "order not shown",
                )?;
                counted.iter().try_for_each(|tally| self.counted(tally, *player, key, sent))
            }
            (
                Call::Claim { player, activity, occurrence, reward },
                Reply::Claimed { repeated, items },
            ) => {
                court.mark_if(*repeated, REPEATED);
                let Some(run) = self.activities.get(activity).and_then(|it| it.run(*occurrence))
                else {
                    return need(self.steady(*activity, sent).is_none(), "claim not committed");
                };
                let share = run.shares.get(player).filter(|share| share.paid.contains(reward));
                let share = share.ok_or("claim not committed")?;
                need(*repeated || share.changed.0 >= sent, "old claim taken for new")?;
                need(
                    share.prize(reward).is_none_or(|prize| prize.items == **items),
                    "wrong items shown",
                )
            }
            (Call::Edit { key, edit, .. }, Reply::Edited { repeated, changes }) => {
                court.mark_if(*repeated, EDIT_REPEATED);
                match self.receipts.iter().rev().find(|(kept, _)| kept == key) {
                    Some((_, committed)) if changes.is_empty() && !committed.is_empty() => {
                        need(!repeated, "wrong changes shown")
                    }
                    Some((_, committed)) => need(changes == committed, "wrong changes shown"),
                    None if changes.is_empty() => self.previews(edit, changes, self.clock, sent),
                    None => need(key.is_empty(), "edit not committed"),
                }
            }
            (Call::Preview { edit }, Reply::Previewed { now, changes }) => {
                self.previews(edit, changes, *now, sent)
            }
            _ => Err("wrong kind of reply"),
        }
    }

    fn lists(&self, after: Option<ActivityId>, told: &[Listing], more: bool) -> bool {
        let ids = (after.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded);
        let mut open = self.activities.within(ids).filter_map(Activity::open);
        let shows = |listing: &Listing, Run { life, terms, .. }: &Run| {
            (listing.activity, listing.occurrence, listing.end)
                == (life.activity, life.occurrence, life.window.end)
                && (&listing.name, &listing.kind) == (&terms.spec.name, &terms.spec.kind)
        };
        told.iter().all(|listing| open.next().is_some_and(|run| shows(listing, run)))
            && more == open.next().is_some()
            && !(more && told.is_empty())
    }

    fn views(
        &self,
        activity: &Activity,
        player: PlayerId,
        told: &[View],
        next: Option<Window>,
        sent: Time,
    ) -> Verdict {
        need(next == activity.next, "wrong next window")?;
        need(
            told.iter().all(|view| activity.run(view.tally.occurrence).is_some()),
            "wrong phase shown",
        )?;
        for run in &activity.runs {
            let Some(share) = run.steady_share(player, sent, None) else { continue };
            let view = told.iter().find(|view| view.tally.occurrence == run.life.occurrence);
            let phase = run
                .phase()
                .filter(|&phase| phase == Phase::Open || run.shares.contains_key(&player));
            need(view.map(|view| view.phase) == phase, "wrong phase shown")?;
            let Some(view) = view else { continue };
            need(view.window == run.life.window, "wrong window shown")?;
            run.tally(&view.tally, share)?;
            need(view.rank == share.rank, "wrong rank shown")?;
            need(same_set(&view.claimed, share.paid.iter()), "wrong claims shown")?;
            let level =
                self.steady_level(player, sent).filter(|_| run.terms.scoring != Scoring::Custom);
            need(
                level.is_none_or(|level| view.admitted == (level >= run.terms.min_level)),
                "wrong admission shown",
            )?;
        }
        Ok(())
    }

    /// Judges the tally that acknowledges the request with `key`.
    fn counted(&self, tally: &Tally, player: PlayerId, key: u64, sent: Time) -> Verdict {
        let activity = self.activities.get(&tally.activity).ok_or("action not committed")?;
        let steady = activity.changed_at < sent;
        let Some(run) = activity.run(tally.occurrence) else {
            return need(!steady, "action not committed");
        };
        need(run.inherited || run.keys.contains(&key), "action not committed")?;
        let share = run.steady_share(player, sent, Some(key)).filter(|_| steady);
        share.map_or(Ok(()), |share| run.tally(tally, share))
    }

    pub(super) fn is_steady_for(&self, edit: &Edit, sent: Time) -> bool {
        let changed_at = |id| self.activities.get(&id).map_or(Time::EPOCH, |it| it.changed_at);
        edit.activity().map_or(self.changed_at, changed_at) < sent
    }

    fn previews(&self, edit: &Edit, told: &[Change], now: Time, sent: Time) -> Verdict {
        let right = || {
            let forecast = self.forecast(edit, now);
            forecast.is_ok_and(|changes| changes.iter().map(|(change, _)| change).eq(told))
        };
        need(!self.is_steady_for(edit, sent) || right(), "wrong changes shown")
    }
}
