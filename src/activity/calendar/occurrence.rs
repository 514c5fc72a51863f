//! One run of a row, with its players' progress and rewards.

use std::fmt;

use super::agenda::{Due, Firer, Task};
use super::{Shared, tables};
use crate::activity::{ActivityId, Occasion, OccurrenceId, Phase, Progress, Reward, Row, Tally};
use crate::events::activity::{Earned, Life, Stage, Standing};
use crate::events::{ActivityEvent, Body, Items, Message, PlayerId, Text, text};
use crate::lookup::{Lookup, sorted};
use crate::machine::Tx;
use crate::time::{Time, Zone};

pub(super) struct Occurrence {
    pub serial: u64,
    pub life: Life,
    /// The row, once for each list of rewards that it has had. An edit adds one, and so costs
    /// nothing for each player: a standing is brought through the versions when next it is used.
    pub versions: Vec<Row>,
    pub players: Lookup<PlayerId, Standing>,
    /// Fingerprints of the keys and order ids that have counted, with those of the orders' terms.
    pub counted: Lookup<u64, u64>,
    /// While clearing: those who are still to be mailed, last first.
    unmailed: Vec<PlayerId>,
    due: Option<Due>,
}

impl Occurrence {
    pub fn new(serial: u64, life: Life) -> Occurrence {
        let (versions, players, counted, unmailed) = Default::default();
        Occurrence { serial, life, versions, players, counted, unmailed, due: None }
    }

    pub fn row(&self) -> &Row {
        self.versions.last().expect("an occurrence has a row")
    }

    /// `None` once it is being cleared.
    pub fn phase(&self) -> Option<Phase> {
        match self.life.stage {
            Stage::Open => Some(Phase::Open),
            Stage::Results { .. } => Some(Phase::Results),
            Stage::Clearing => None,
        }
    }

    pub fn occasion<'a>(&'a self, now: Time, zone: &'a Zone) -> Occasion<'a> {
        let Life { occurrence, window, ref data, .. } = self.life;
        let phase = self.phase().unwrap_or(Phase::Results);
        Occasion { row: self.row(), occurrence, window, phase, data, now, zone }
    }

    /// Whether it was, or is, open at a time.
    pub fn covers(&self, time: Time) -> bool {
        (self.life.occurrence.first_start()..self.life.window.end).contains(&time)
            && !self.life.gaps.iter().any(|gap| gap.contains(time))
    }

    /// Follows an edited row, unless that has another handler, to which progress would mean nothing.
    pub fn adopt(&mut self, row: Row, tx: &mut Tx<'_>) {
        match self.versions.last_mut() {
            Some(last) if !last.shares_handler(&row) => return,
            Some(last) if last.rewards() == row.rewards() => *last = row,
            _ => self.versions.push(row),
        }
        tx.put(tables::VERSIONS, self.serial, self.versions.len() as u64 - 1, self.row().spec());
    }

    /// Stores its life, and plans by it.
    pub fn save(&mut self, shared: &mut Shared, tx: &mut Tx<'_>) {
        tx.put(tables::LIVES, 0, self.serial, &self.life);
        self.plan(shared);
    }

    /// Puts its next step on the agenda. It does not expire while a call to its handler waits.
    pub fn plan(&mut self, shared: &mut Shared) {
        let Life { activity, occurrence, window, stage, ref fired, .. } = self.life;
        let step = match stage {
            Stage::Open => Some((window.end, Task::End(occurrence))),
            Stage::Results { .. } if shared.retries.waits((activity, occurrence)) => None,
            Stage::Results { until } => Some((until, Task::Expire(occurrence))),
            Stage::Clearing => return shared.agenda.set(&mut self.due, None),
        };
        let hooks = (self.row().relative_hooks(window, &shared.rules.dates))
            .filter(|(_, hook, due)| *due >= shared.origin.first_boot && !hook.is_among(fired))
            .map(|(index, _, due)| (due, Task::Hook(index, Firer::Occurrence(occurrence))));
        let due = hooks.chain(step).min().map(|(at, task)| Due { at, task, activity });
        shared.agenda.set(&mut self.due, due);
    }

    /// Brings what a player has earned up to date with any edits. This follows from what is
    /// stored, so it need not be stored itself.
    pub fn refresh(&mut self, player: PlayerId) {
        if self.versions.len() > 1
            && let Some(standing) = self.players.get_mut(&player)
        {
            earn(standing, &self.versions);
        }
    }

    pub fn progress(&self, player: PlayerId) -> Progress {
        self.players.get(&player).map(|standing| standing.progress.clone()).unwrap_or_default()
    }

    pub fn set_progress(&mut self, player: PlayerId, mut progress: Progress, tx: &mut Tx<'_>) {
        self.refresh(player);
        let version = self.versions.len() as u32 - 1;
        let standing = (self.players.entry(player))
            .or_insert_with(|| Standing { version, ..Standing::default() });
        let scored = progress.score != standing.progress.score;
        progress.scored_at = if scored { tx.now() } else { standing.progress.scored_at };
        standing.progress = progress;
        earn(standing, &self.versions);
        tx.put(tables::STANDINGS, self.serial, player.0, standing);
    }

    /// The rewards that a refreshed player has earned, each with whether it is claimed.
    pub fn earned(&self, player: PlayerId) -> impl Iterator<Item = (&Reward, bool)> {
        let earned = self.players.get(&player).map_or(&[][..], |standing| &standing.earned);
        earned.iter().map(|&earned| (reward(earned, &self.versions), earned.claimed))
    }

    pub fn tally(&mut self, player: PlayerId) -> Tally {
        self.refresh(player);
        let unclaimed = self.earned(player).filter(|(_, claimed)| !claimed);
        Tally {
            activity: self.life.activity,
            occurrence: self.life.occurrence,
            score: self.players.get(&player).map_or(0, |standing| standing.progress.score),
            claimable: unclaimed.map(|(reward, _)| reward.id.clone()).collect(),
        }
    }

    /// Pays the `nth` of a player's earned rewards.
    pub fn claim(&mut self, player: PlayerId, nth: usize, tx: &mut Tx<'_>) -> Items {
        let standing = self.players.get_mut(&player).expect("the player has earned something");
        standing.earned[nth].claimed = true;
        tx.put(tables::STANDINGS, self.serial, player.0, standing);
        let reward = reward(standing.earned[nth], &self.versions);
        self.pay(player, reward, false, tx);
        reward.items.clone()
    }

    fn pay(&self, player: PlayerId, reward: &Reward, mailed: bool, tx: &mut Tx<'_>) {
        let Life { activity, occurrence, .. } = self.life;
        tx.emit(ActivityEvent::Paid {
            activity,
            occurrence,
            player,
            reward: reward.id.clone(),
            mailed,
        });
        let body = Body::Reward { player, items: reward.items.clone(), source: "activity".into() };
        tx.send(self.message(format_args!("reward/{player}/{}", reward.id), body, tx));
    }

    /// Mails up to `limit` players their unclaimed rewards, and says whether all have been.
    pub fn mail_some(&mut self, limit: usize, tx: &mut Tx<'_>) -> bool {
        if self.unmailed.is_empty() {
            self.unmailed = sorted(&self.players).into_iter().rev().map(|(id, _)| id).collect();
        }
        let slice = self.unmailed.split_off(self.unmailed.len().saturating_sub(limit));
        tx.work("mail", slice.len() as u64);
        for player in slice.into_iter().rev() {
            self.refresh(player);
            let unclaimed = || self.earned(player).filter(|(_, claimed)| !claimed);
            if unclaimed().next().is_some() {
                unclaimed().for_each(|(reward, _)| self.pay(player, reward, true, tx));
                let text = self.row().spec().name.clone();
                let body = Body::Mail { player, topic: "activity.unclaimed".into(), text };
                tx.send(self.message(format_args!("unclaimed/{player}"), body, tx));
                tx.delete(tables::STANDINGS, self.serial, player.0);
            }
            self.players.remove(&player);
        }
        self.unmailed.is_empty()
    }

    pub fn erase(self, tx: &mut Tx<'_>) {
        tx.delete(tables::LIVES, 0, self.serial);
        tx.delete_group(tables::VERSIONS, self.serial);
        tx.delete_group(tables::STANDINGS, self.serial);
        tx.delete_group(tables::COUNTED, self.serial);
    }

    pub fn message(&self, what: fmt::Arguments<'_>, body: Body, tx: &Tx<'_>) -> Message {
        Message { key: message_key(self.life.activity, self.life.occurrence, what, tx), body }
    }
}

pub(super) fn message_key(
    activity: ActivityId,
    occurrence: OccurrenceId,
    what: fmt::Arguments<'_>,
    tx: &Tx<'_>,
) -> Text {
    text!("{}/activity/{activity}/{occurrence}/{what}", tx.server())
}

fn reward(earned: Earned, versions: &[Row]) -> &Reward {
    &versions[earned.version as usize].rewards()[usize::from(earned.index)]
}

/// Adds what the progress earns under each version of the row, from the last that it met.
fn earn(standing: &mut Standing, versions: &[Row]) {
    for (row, version) in versions.iter().zip(0..).skip(standing.version as usize) {
        for (candidate, index) in row.rewards().iter().zip(0..=u8::MAX) {
            if row.handler().has_earned(row, &standing.progress, candidate)
                && !standing
                    .earned
                    .iter()
                    .any(|&earned| reward(earned, versions).id == candidate.id)
            {
                standing.earned.push(Earned { version, index, claimed: false });
            }
        }
        standing.version = version;
    }
}
