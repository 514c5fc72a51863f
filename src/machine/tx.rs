//! What a part can see and do while it handles one input.

use serde::Serialize;

use super::{Commit, Key, Table, Write};
use crate::events::{Event, Message, MessageEvent, PlayerId, Profile};
use crate::lookup::Lookup;
use crate::time::{Mono, Span, Time};

pub(crate) type Roster = Lookup<PlayerId, Profile>;

/// What parts have asked for since the server last looked.
#[derive(Debug, Default)]
pub(crate) struct Staged {
    pub commit: Commit,
    pub messages: Vec<Message>,
    pub immediate: Vec<Immediate>,
    pub reply_now: bool,
}

/// What does not wait for a commit.
#[derive(Debug)]
pub(crate) enum Immediate {
    Event(Event),
    Message(Message),
    Work { kind: &'static str, units: u64 },
    Sample { family: &'static str, member: &'static str, sample: Span },
}

/// A part's view of the open commit.
///
/// Writes, events and messages become durable together, and the reply is held until they have.
/// The methods that end in `_now` give that up, as careless designs do.
pub struct Tx<'a> {
    pub(crate) part: &'static str,
    pub(crate) server: &'a str,
    pub(crate) now: Time,
    pub(crate) mono: Mono,
    pub(crate) roster: &'a Roster,
    pub(crate) staged: &'a mut Staged,
}

impl<'a> Tx<'a> {
    /// Game time. It never goes back, across restarts too.
    pub fn now(&self) -> Time {
        self.now
    }

    pub fn mono(&self) -> Mono {
        self.mono
    }

    /// The server's name, for message keys and announcements.
    pub fn server(&self) -> &'a str {
        self.server
    }

    pub fn player(&self, player: PlayerId) -> Option<&'a Profile> {
        self.roster.get(&player)
    }

    pub fn put<V: Serialize>(&mut self, table: Table<V>, group: u64, item: u64, value: &V) {
        self.staged.commit.put(self.part, Key { table: table.id, group, item }, value);
    }

    pub fn delete<V>(&mut self, table: Table<V>, group: u64, item: u64) {
        self.staged.commit.push(self.part, Write::Delete(Key { table: table.id, group, item }));
    }

    pub fn delete_group<V>(&mut self, table: Table<V>, group: u64) {
        self.staged.commit.push(self.part, Write::DeleteGroup { table: table.id, group });
    }

    /// Records an event. It enters the trace if and when the commit becomes durable.
    #[inline]
    pub fn emit(&mut self, event: impl Into<Event>) {
        self.staged.commit.events.push((self.now, event.into()));
    }

    /// Puts a message in the outbox, in this commit.
    pub fn send(&mut self, message: Message) {
        self.emit(MessageEvent::sent(message.clone()));
        self.staged.messages.push(message);
    }

    /// Declares work beyond a plain request, which costs the simulated server time.
    pub fn work(&mut self, kind: &'static str, units: u64) {
        self.staged.immediate.push(Immediate::Work { kind, units });
    }

    /// Adds a sample to the histogram `family.member`.
    pub fn measure(&mut self, family: &'static str, member: &'static str, sample: Span) {
        self.staged.immediate.push(Immediate::Sample { family, member, sample });
    }

    /// Notes that something due at `due` runs now, in the histogram `trigger.PART`.
    pub fn triggered(&mut self, due: Time) {
        self.measure("trigger", self.part, self.now - due);
    }

    /// Puts an event in the trace at once, whatever becomes of the commit.
    pub fn emit_now(&mut self, event: impl Into<Event>) {
        self.staged.immediate.push(Immediate::Event(event.into()));
    }

    /// Hands a message straight to its receiver, whatever becomes of the commit.
    pub fn send_now(&mut self, message: Message) {
        self.emit_now(MessageEvent::sent(message.clone()));
        self.staged.immediate.push(Immediate::Message(message));
    }

    /// Lets the reply to this request leave before the commit.
    pub fn reply_now(&mut self) {
        self.staged.reply_now = true;
    }
}
