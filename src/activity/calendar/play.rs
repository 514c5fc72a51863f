//! Players' requests. No step is overdue when one of these runs.

use std::ops::Bound;

use super::occurrence::Occurrence;
use super::track::Track;
use super::{Calendar, Shared, tables};
use crate::activity::handler::contained;
use crate::activity::{
    Action, ActivityCall, ActivityId, ActivityRefusal as Refusal, ActivityReply as Reply, Listing,
    Objection, OccurrenceId, Phase, Progress, View,
};
use crate::events::{ActivityEvent, PlayerId, Profile, Text};
use crate::machine::{Outcome, Tx};
use crate::random::Seed;
use crate::time::{Time, Zone};

/// The longest key or order id.
pub(crate) const KEY_BYTES_MAX: usize = 128;

const LIST_PAGE: usize = 256;

/// A repeated key is looked for in this many of a row's latest occurrences.
const REPEAT_OCCURRENCES: usize = 8;

/// Stands for a key in the store. `scope` keeps one sender's keys apart from another's.
pub(super) fn fingerprint(scope: Seed, key: &str) -> Result<u64, Refusal> {
    if key.is_empty() || key.len() > KEY_BYTES_MAX {
        return Err(Refusal::BadKey { bytes_max: KEY_BYTES_MAX });
    }
    Ok(scope.named(key).0)
}

/// Puts a player's request to a handler.
fn consult(now: Time, handler: impl FnOnce() -> Result<(), Objection>) -> Result<(), Refusal> {
    match contained(handler) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(Objection::Rejected(why))) => Err(Refusal::Rejected { now, why }),
        Ok(Err(Objection::Failed(error))) | Err(error) => Err(Refusal::HandlerFailed { error }),
    }
}

fn profile<'a>(player: PlayerId, tx: &Tx<'a>) -> Result<&'a Profile, Refusal> {
    tx.player(player).ok_or(Refusal::UnknownPlayer)
}

impl Calendar {
    fn known(&mut self, activity: ActivityId) -> Result<(&mut Track, &Shared), Refusal> {
        let track = self.tracks.get_mut(&activity);
        let track = track.filter(|track| track.row.is_some() || !track.occurrences.is_empty());
        Ok((track.ok_or(Refusal::UnknownActivity { activity })?, &self.shared))
    }

    pub(super) fn list(&self, after: Option<ActivityId>, now: Time) -> Reply {
        let from = after.map_or(Bound::Unbounded, Bound::Excluded);
        let mut ids = self.shared.open.range((from, Bound::Unbounded));
        let listing = |&activity: &ActivityId| {
            let open = self.tracks[&activity].open().expect("it is indexed as open");
            let (spec, life) = (open.row().spec(), &open.life);
            let (name, kind) = (spec.name.clone(), spec.kind.clone());
            Listing { activity, occurrence: life.occurrence, name, kind, end: life.window.end }
        };
        let open = ids.by_ref().take(LIST_PAGE).map(listing).collect();
        Reply::List { now, open, more: ids.next().is_some() }
    }

    pub(super) fn view(
        &mut self,
        player: PlayerId,
        activity: ActivityId,
        tx: &Tx<'_>,
    ) -> Outcome<ActivityCall> {
        let (profile, now) = (profile(player, tx)?, tx.now());
        let (track, shared) = self.known(activity)?;
        let views = track.occurrences.iter_mut();
        let views = views.filter_map(|o| o.view(player, profile, now, &shared.rules.dates.zone));
        Ok(Reply::View { now, occurrences: views.collect(), next: track.next })
    }

    pub(super) fn act(
        &mut self,
        player: PlayerId,
        activity: ActivityId,
        key: &Text,
        action: Action<'_>,
        tx: &mut Tx<'_>,
    ) -> Outcome<ActivityCall> {
        let fingerprint = fingerprint(Seed(1).with(player.0), key)?;
        let profile = profile(player, tx)?;
        let (track, shared) = self.known(activity)?;
        if let Some(place) = track.counter_of(fingerprint) {
            let counted = &mut track.occurrences[place];
            return Ok(Reply::Acted { repeated: true, tally: counted.tally(player) });
        }
        let open = track.occurrences.back_mut().filter(|last| last.phase() == Some(Phase::Open));
        let open = open.ok_or(Refusal::NotOpen)?;
        let progress =
            open.try_action(player, profile, action, tx.now(), &shared.rules.dates.zone)?;
        let (occurrence, amount, score) = (open.life.occurrence, action.amount(), progress.score);
        open.count(player, fingerprint, 0, progress, tx);
        tx.emit(ActivityEvent::Acted {
            activity,
            occurrence,
            player,
            key: key.clone(),
            amount,
            score,
        });
        Ok(Reply::Acted { repeated: false, tally: open.tally(player) })
    }

    pub(super) fn recharge(
        &mut self,
        player: PlayerId,
        order: &Text,
        amount: u64,
        paid: Time,
        tx: &mut Tx<'_>,
    ) -> Outcome<ActivityCall> {
        let (fingerprint, profile, now) =
            (fingerprint(Seed(2), order)?, profile(player, tx)?, tx.now());
        if paid > now {
            return Err(Refusal::PaidInFuture { now });
        }
        let terms = Seed(player.0).with(amount).0;
        let mut occurrences =
            self.shared.recharging.iter().flat_map(|id| &self.tracks[id].occurrences);
        if occurrences.any(|it| it.counted.get(&fingerprint).is_some_and(|known| *known != terms)) {
            return Err(Refusal::KeyReused);
        }
        let (action, zone) = (Action::Recharge { amount, paid }, &self.shared.rules.dates.zone);
        let (mut counted, mut failed, mut events) = (Vec::new(), Vec::new(), Vec::new());
        for &activity in &self.shared.recharging {
            let track = self.tracks.get_mut(&activity).expect("it is indexed");
            let Some(found) = track.taking_recharge(fingerprint, paid) else { continue };
            if !found.counted.contains_key(&fingerprint) {
                match found.try_action(player, profile, action, now, zone) {
                    Ok(progress) => {
                        let (occurrence, score) = (found.life.occurrence, progress.score);
                        found.count(player, fingerprint, terms, progress, tx);
                        events.push(ActivityEvent::Recharged {
                            activity,
                            occurrence,
                            player,
                            score,
                        });
                    }
                    Err(refusal) => {
                        failed.extend(
                            matches!(refusal, Refusal::HandlerFailed { .. }).then_some(activity),
                        );
                        continue;
                    }
                }
            }
            counted.push(found.tally(player));
        }
        let (order, newly) = (order.clone(), events.len() as u32);
        tx.emit(ActivityEvent::OrderReceived { player, order, amount, paid, counted: newly });
        events.into_iter().for_each(|event| tx.emit(event));
        Ok(Reply::Recharged { counted, failed })
    }

    pub(super) fn claim(
        &mut self,
        player: PlayerId,
        activity: ActivityId,
        occurrence: OccurrenceId,
        reward: &str,
        tx: &mut Tx<'_>,
    ) -> Outcome<ActivityCall> {
        profile(player, tx)?;
        let (track, shared) = self.known(activity)?;
        let found = track.find(occurrence).filter(|found| found.phase().is_some());
        let found = found.ok_or(Refusal::NoOccurrence)?;
        found.refresh(player);
        let earned = found.earned(player).enumerate().find(|(_, (earned, _))| earned.id == reward);
        let (nth, (reward, claimed)) = earned.ok_or(Refusal::NotEarned)?;
        if claimed {
            return Ok(Reply::Claimed { repeated: true, items: reward.items.clone() });
        }
        let occasion = found.occasion(tx.now(), &shared.rules.dates.zone);
        let progress = &found.players[&player].progress;
        consult(tx.now(), || occasion.row.handler().on_claim(&occasion, progress, reward))?;
        Ok(Reply::Claimed { repeated: false, items: found.claim(player, nth, tx) })
    }
}

impl Track {
    /// The place of the occurrence that has counted a key already.
    fn counter_of(&self, fingerprint: u64) -> Option<usize> {
        let mut latest = self.occurrences.iter().enumerate().rev().take(REPEAT_OCCURRENCES);
        let counter =
            latest.find(|(_, o)| o.phase().is_some() && o.counted.contains_key(&fingerprint));
        counter.map(|(place, _)| place)
    }

    /// An order stays where it counted, even if an edit has since ended that window at `paid`.
    fn taking_recharge(&mut self, fingerprint: u64, paid: Time) -> Option<&mut Occurrence> {
        if let Some(place) = self.counter_of(fingerprint) {
            return self.occurrences.get_mut(place);
        }
        let begun = self.occurrences.partition_point(|o| o.life.occurrence.first_start() <= paid);
        self.occurrences.get_mut(begun.checked_sub(1)?).filter(|found| {
            found.phase().is_some()
                && found.covers(paid)
                && found.row().handler().counts_recharges()
        })
    }
}

impl Occurrence {
    fn admits(&self, player: PlayerId, profile: &Profile, now: Time, zone: &Zone) -> bool {
        let row = self.row();
        profile.level >= row.min_level()
            && row.handler().admits(&self.occasion(now, zone), player, profile)
    }

    /// The progress that an action would leave a player with.
    fn try_action(
        &self,
        player: PlayerId,
        profile: &Profile,
        action: Action<'_>,
        now: Time,
        zone: &Zone,
    ) -> Result<Progress, Refusal> {
        if !self.admits(player, profile, now, zone) {
            return Err(Refusal::NotAdmitted);
        }
        let (occasion, mut progress) = (self.occasion(now, zone), self.progress(player));
        consult(now, || {
            occasion.row.handler().on_action(&occasion, player, action, &mut progress)
        })?;
        Ok(progress)
    }

    fn count(
        &mut self,
        player: PlayerId,
        fingerprint: u64,
        terms: u64,
        progress: Progress,
        tx: &mut Tx<'_>,
    ) {
        self.counted.insert(fingerprint, terms);
        tx.put(tables::COUNTED, self.serial, fingerprint, &terms);
        self.set_progress(player, progress, tx);
    }

    fn view(
        &mut self,
        player: PlayerId,
        profile: &Profile,
        now: Time,
        zone: &Zone,
    ) -> Option<View> {
        let shown = |&phase: &Phase| phase == Phase::Open || self.players.contains_key(&player);
        let phase = self.phase().filter(shown)?;
        let (tally, progress) = (self.tally(player), self.progress(player));
        let claimed = self.earned(player).filter(|(_, claimed)| *claimed);
        Some(View {
            tally,
            phase,
            window: self.life.window,
            admitted: self.admits(player, profile, now, zone),
            rank: progress.rank,
            claimed: claimed.map(|(reward, _)| reward.id.clone()).collect(),
            detail: self.row().handler().view(&self.occasion(now, zone), &progress),
        })
    }
}
