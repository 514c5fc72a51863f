//! Compares what the game's wallet really granted with what the server sent it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::{Breach, Findings, Invariant, Needs, Subject};
use crate::events::{Entry, Event, MessageEvent, PlayerId, Text};
use crate::machine::Reply;
use crate::server::{ServerCall, ServerReply};
use crate::time::Time;

const MATCHES: Invariant = Invariant::new(
    "ledger.matches",
    Needs::Clients,
    "the wallet granted each reward once, and nothing else",
);

/// Every reward in a journal, and what became of it in the outbox.
#[derive(Default)]
pub struct Handouts {
    rewards: BTreeMap<Text, Handout>,
    /// Rewards that were read and not acknowledged, by their place in the outbox.
    unacknowledged: BTreeMap<u64, Text>,
}

#[derive(Clone, Copy)]
struct Handout {
    player: PlayerId,
    at: Time,
    committed: u32,
    handed_out: u32,
    acknowledged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mismatch {
    Doubled,
    Missing,
    Unknown,
}

/// A grant that is not as it should be, and whose doing that is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discrepancy {
    pub key: Text,
    pub kind: Mismatch,
    pub player: Option<PlayerId>,
    /// How often the wallet granted it.
    pub granted: u32,
    /// How often the server committed it.
    pub committed: u32,
    /// How often a read of the outbox returned it.
    pub handed_out: u32,
    pub acknowledged: bool,
    pub finding: String,
}

impl Handouts {
    pub(super) fn see_entry(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Message(MessageEvent::RewardSent { key, player, .. }) => {
                let first = Handout {
                    player: *player,
                    at: entry.at,
                    committed: 0,
                    handed_out: 0,
                    acknowledged: false,
                };
                self.rewards.entry(key.clone()).or_insert(first).committed += 1;
            }
            Event::Message(MessageEvent::Acknowledged { through }) => {
                for (_, key) in self.unacknowledged.extract_if(..=*through, |_, _| true) {
                    self.rewards.entry(key).and_modify(|reward| reward.acknowledged = true);
                }
            }
            _ => {}
        }
    }

    pub(super) fn see_reply(&mut self, reply: &Reply) {
        let Some(Ok(ServerReply::Outbox(page))) = reply.get::<ServerCall>() else { return };
        for (position, message) in (0..=page.cursor).rev().zip(page.messages.iter().rev()) {
            if let Some(reward) = self.rewards.get_mut(&message.key) {
                reward.handed_out += 1;
                self.unacknowledged.insert(position, message.key.clone());
            }
        }
    }

    /// `granted` counts the ledger's grants by key. The verdict is added to `findings`.
    pub fn compare(
        &self,
        granted: &BTreeMap<Text, u32>,
        end: Time,
        findings: &mut Findings,
    ) -> Vec<Discrepancy> {
        let known = self.rewards.iter().map(|(key, reward)| (key, Some(*reward)));
        let unknown =
            granted.keys().filter(|key| !self.rewards.contains_key(*key)).map(|key| (key, None));
        let mut compared = 0;
        let discrepancies: Vec<Discrepancy> = (known.chain(unknown).inspect(|_| compared += 1))
            .filter_map(|(key, reward)| judge(key, reward, granted.get(key).copied().unwrap_or(0)))
            .collect();
        let breach = |Discrepancy { key, kind, finding, .. }: &Discrepancy| {
            let breach = Breach::new(<&str>::from(kind), format!("{key}: {finding}"));
            (
                self.rewards.get(key).map_or(end, |reward| reward.at),
                breach.about(Subject::Key(key.clone())),
            )
        };
        findings.add_many(MATCHES, compared, discrepancies.iter().map(breach));
        discrepancies
    }
}

fn judge(key: &Text, reward: Option<Handout>, granted: u32) -> Option<Discrepancy> {
    let (committed, handed_out) =
        reward.map_or((0, 0), |reward| (reward.committed, reward.handed_out));
    let acknowledged = reward.is_some_and(|reward| reward.acknowledged);
    let (kind, finding) = match granted {
        _ if reward.is_none() => (
            Mismatch::Unknown,
            "granted, but not in this journal: it is older, or not ours, or the database was restored from a backup".to_owned(),
        ),
        0 if acknowledged => (Mismatch::Missing, "we handed it out and the game acknowledged it, but the wallet never granted it".to_owned()),
        // It is still in the outbox, so it is on its way and not lost.
        0 | 1 => return None,
        _ if committed > 1 => (Mismatch::Doubled, format!("granted {granted} times; we committed it {committed} times")),
        _ if handed_out > 1 => (
            Mismatch::Doubled,
            format!("granted {granted} times; we committed it once and handed it out {handed_out} times under one key, which the wallet did not honour"),
        ),
        _ => (
            Mismatch::Doubled,
            format!("granted {granted} times; this journal shows it sent once, so the game repeated it or the database was restored from a backup"),
        ),
    };
    let player = reward.map(|reward| reward.player);
    Some(Discrepancy {
        key: key.clone(),
        kind,
        player,
        granted,
        committed,
        handed_out,
        acknowledged,
        finding,
    })
}
