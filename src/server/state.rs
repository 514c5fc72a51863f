//! What the server keeps for all its parts: the clock, the players and the outbox.

use super::clock::GameClock;
use super::outbox::Outbox;
use super::tables::{CLOCK, PROFILES};
use super::{ServerCall, ServerRefusal, ServerReply};
use crate::events::{MessageEvent, PlayerEvent, PlayerId, Profile, ServerEvent, Text};
use crate::lookup::sorted;
use crate::machine::{AnyPart, Call, Outcome, RecordError, Records, Roster, Staged, Tx};
use crate::time::Now;

const NAME_BYTES_MAX: usize = 256;
const STATS_MAX: usize = 256;

/// What a [`Tx`] is made from.
pub(super) struct Shared {
    name: Text,
    pub clock: GameClock,
    roster: Roster,
    pub staged: Staged,
}

impl Shared {
    #[inline]
    pub fn tx(&mut self, part: &'static str) -> Tx<'_> {
        Tx {
            part,
            server: &self.name,
            now: self.clock.reading().game,
            mono: self.clock.mono(),
            roster: &self.roster,
            staged: &mut self.staged,
        }
    }

    pub fn own_tx(&mut self) -> Tx<'_> {
        self.tx(ServerCall::PART)
    }
}

pub(super) struct State {
    pub shared: Shared,
    pub outbox: Outbox,
    pub parts: Vec<Box<dyn AnyPart>>,
}

impl State {
    pub fn load(
        name: Text,
        mut parts: Vec<Box<dyn AnyPart>>,
        records: &Records,
        now: Now,
    ) -> Result<State, RecordError> {
        let own = records.of(ServerCall::PART);
        let (clock, released) = GameClock::resume(own.get(CLOCK, 0, 0)?.unwrap_or_default(), now);
        let (_, roster) = own.groups(PROFILES, PlayerId).next().transpose()?.unwrap_or_default();
        let mut shared = Shared { name, clock, roster, staged: Staged::default() };
        if let Some(event) = released {
            shared.own_tx().emit(event);
        }
        for part in &mut parts {
            part.boot_any(records.of(part.name()), &mut shared.tx(part.name()))?;
        }
        Ok(State { shared, outbox: Outbox::load(own)?, parts })
    }

    /// Emits events that describe everything stored.
    pub fn baseline(&mut self) {
        let players: Vec<PlayerEvent> = (sorted(&self.shared.roster).into_iter())
            .map(|(player, profile)| PlayerEvent::Updated { player, profile: profile.clone() })
            .collect();
        let mut tx = self.shared.own_tx();
        players.into_iter().for_each(|event| tx.emit(event));
        self.outbox.waiting().for_each(|message| tx.emit(MessageEvent::sent(message.clone())));
        for part in &self.parts {
            part.baseline_any(&mut self.shared.tx(part.name()));
        }
    }

    pub fn handle(&mut self, call: &ServerCall) -> Outcome<ServerCall> {
        match *call {
            ServerCall::UpdatePlayer { player, ref profile } => {
                self.update_player(player, profile)?
            }
            ServerCall::ReadOutbox { after, limit } => {
                return Ok(ServerReply::Outbox(self.outbox.read(
                    after,
                    limit,
                    &mut self.shared.own_tx(),
                )));
            }
            ServerCall::AcknowledgeOutbox { through } if through > self.outbox.end() => {
                return Err(ServerRefusal::PastOutboxEnd { end: self.outbox.end() });
            }
            ServerCall::AcknowledgeOutbox { through } => {
                self.outbox.acknowledge(through, &mut self.shared.own_tx());
            }
            ServerCall::Status {} => {
                return Ok(ServerReply::Status {
                    now: self.shared.clock.reading().game,
                    clock_held: self.shared.clock.reading().held,
                    players: self.shared.roster.len() as u64,
                    outbox: self.outbox.waiting().len() as u64,
                });
            }
            ServerCall::AcceptClock {} => {
                let ahead = self.shared.clock.accept().ok_or(ServerRefusal::NoClockStep)?;
                self.shared.own_tx().emit(ServerEvent::ClockAccepted { ahead });
            }
        }
        Ok(ServerReply::Done {})
    }

    fn update_player(&mut self, player: PlayerId, profile: &Profile) -> Result<(), ServerRefusal> {
        if profile.name.len() > NAME_BYTES_MAX || profile.snapshot.stats.len() > STATS_MAX {
            return Err(ServerRefusal::ProfileTooLarge {
                name_bytes_max: NAME_BYTES_MAX,
                stats_max: STATS_MAX,
            });
        }
        if self.shared.roster.get(&player) == Some(profile) {
            return Ok(());
        }
        for part in &mut self.parts {
            part.player_changing_any(player, profile, &mut self.shared.tx(part.name()));
        }
        self.shared.roster.insert(player, profile.clone());
        let mut tx = self.shared.own_tx();
        tx.put(PROFILES, 0, player.0, profile);
        tx.emit(PlayerEvent::Updated { player, profile: profile.clone() });
        Ok(())
    }
}
