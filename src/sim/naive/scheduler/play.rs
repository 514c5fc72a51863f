//! Players' requests to the naive scheduler.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Defect, SHARES, Scheduler};
use crate::activity::{
    ActivityCall as Call, ActivityId, ActivityRefusal as Refusal, ActivityReply as Reply,
    KEY_BYTES_MAX, Listing, OccurrenceId, Reward, Scoring, Tally,
};
use crate::events::{ActivityEvent, Body, Digest, Message, PlayerId, Text, text};
use crate::machine::{Outcome, Tx};
use crate::time::Time;

type Key = (ActivityId, OccurrenceId, PlayerId);
pub(super) type Shares = BTreeMap<Key, Share>;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Share {
    pub key: Key,
    score: u64,
    acted_at: Time,
    requests: Vec<Text>,
    claimed: Vec<Text>,
}

/// Stands for the occurrence where claims are keyed by the row alone.
const ANY: OccurrenceId = OccurrenceId(0);

fn pay((activity, occurrence, player): Key, reward: &Reward, mailed: bool, tx: &mut Tx<'_>) {
    tx.emit(ActivityEvent::Paid {
        activity,
        occurrence,
        player,
        reward: reward.id.clone(),
        mailed,
    });
    let body = Body::Reward { player, items: reward.items.clone(), source: "activity".into() };
    tx.send(Message { key: text!("reward/{activity}/{occurrence}/{player}/{}", reward.id), body });
}

impl Scheduler {
    fn share(&self, key: Key) -> Share {
        let (requests, claimed) = Default::default();
        let blank = Share { key, score: 0, acted_at: Time::EPOCH, requests, claimed };
        self.shares.get(&key).cloned().unwrap_or(blank)
    }

    fn put(&mut self, share: Share, tx: &mut Tx<'_>) {
        tx.put(SHARES, 0, Digest::of(&share.key), &share);
        self.shares.insert(share.key, share);
    }

    fn claims(&self, key @ (activity, _, player): Key) -> Share {
        let by_row = self.has(Defect::A7) && !self.slots[&activity].row.start().repeats();
        self.share(if by_row { (activity, ANY, player) } else { key })
    }

    fn claimable(&self, key: Key) -> impl Iterator<Item = &Reward> {
        let (score, claimed) = (self.share(key).score, self.claims(key).claimed);
        let rewards = self.slots[&key.0].row.rewards().iter();
        rewards.filter(move |reward| score >= reward.threshold && !claimed.contains(&reward.id))
    }

    fn tally(&self, key @ (activity, occurrence, _): Key) -> Tally {
        let claimable = self.claimable(key).map(|reward| reward.id.clone()).collect();
        Tally { activity, occurrence, score: self.share(key).score, claimable }
    }

    fn players(&self, activity: ActivityId, occurrence: OccurrenceId) -> Vec<Key> {
        let all = (activity, occurrence, PlayerId(0))..=(activity, occurrence, PlayerId(u64::MAX));
        self.shares.range(all).map(|(&key, _)| key).collect()
    }

    pub(super) fn wipe(&mut self, activity: ActivityId, occurrence: OccurrenceId, tx: &mut Tx<'_>) {
        for key in self.players(activity, occurrence) {
            self.shares.remove(&key);
            tx.delete(SHARES, 0, Digest::of(&key));
        }
    }

    pub(super) fn mail(&mut self, activity: ActivityId, occurrence: OccurrenceId, tx: &mut Tx<'_>) {
        for key in self.players(activity, occurrence) {
            self.claimable(key).for_each(|reward| pay(key, reward, true, tx));
        }
        self.wipe(activity, occurrence, tx);
    }

    pub(super) fn list(&self, now: Time) -> Reply {
        let open = self.slots.iter().filter_map(|(&activity, slot)| {
            let (run, spec) = (slot.open()?, &slot.state.spec);
            let (name, kind) = (spec.name.clone(), spec.kind.clone());
            Some(Listing { activity, occurrence: run.id, name, kind, end: run.window.end })
        });
        Reply::List { now, open: open.collect(), more: false }
    }

    pub(super) fn act(
        &mut self,
        player: PlayerId,
        activity: ActivityId,
        key: &Text,
        amount: u64,
        tx: &mut Tx<'_>,
    ) -> Outcome<Call> {
        if !(1..=KEY_BYTES_MAX).contains(&key.len()) {
            return Err(Refusal::BadKey { bytes_max: KEY_BYTES_MAX });
        }
        let (level, now) = (tx.player(player).ok_or(Refusal::UnknownPlayer)?.level, tx.now());
        let slot = self.slots.get(&activity).ok_or(Refusal::UnknownActivity { activity })?;
        let mut earlier = slot.state.runs.iter().map(|run| (activity, run.id, player));
        if let Some(done) = earlier.find(|&seat| self.share(seat).requests.contains(key)) {
            return Ok(Reply::Acted { repeated: true, tally: self.tally(done) });
        }
        let occurrence = slot.open().ok_or(Refusal::NotOpen)?.id;
        let seat = (activity, occurrence, player);
        let mut share = self.share(seat);
        share.score += match slot.row.handler().scoring() {
            _ if level < slot.row.min_level() => return Err(Refusal::NotAdmitted),
            Scoring::Days if share.acted_at < self.rules.dates.zone.start_of_day(now) => 1,
            Scoring::Days => {
                return Err(Refusal::Rejected { now, why: "already signed in".into() });
            }
            Scoring::Points => amount,
            _ => return Err(Refusal::Unsupported),
        };
        share.acted_at = now;
        share.requests.push(key.clone());
        let (key, score) = (key.clone(), share.score);
        tx.emit(ActivityEvent::Acted { activity, occurrence, player, key, amount, score });
        self.put(share, tx);
        Ok(Reply::Acted { repeated: false, tally: self.tally(seat) })
    }

    pub(super) fn claim(&mut self, seat: Key, id: &Text, tx: &mut Tx<'_>) -> Outcome<Call> {
        let slot = self.slots.get(&seat.0).ok_or(Refusal::UnknownActivity { activity: seat.0 })?;
        slot.state.runs.iter().find(|run| run.id == seat.1).ok_or(Refusal::NoOccurrence)?;
        let earned =
            |reward: &&Reward| reward.id == *id && self.share(seat).score >= reward.threshold;
        let reward = slot.row.rewards().iter().find(earned).ok_or(Refusal::NotEarned)?.clone();
        let mut claims = self.claims(seat);
        let repeated = claims.claimed.contains(id);
        if !repeated {
            claims.claimed.push(id.clone());
            self.put(claims, tx);
            pay(seat, &reward, false, tx);
        }
        Ok(Reply::Claimed { repeated, items: reward.items })
    }
}
