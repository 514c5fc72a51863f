//! The other end of the outbox.

use crate::events::{Digest, Message, MessageEvent};
use crate::lookup::LookupSet;

/// The wallet and mailbox of the game: it applies each key once.
#[derive(Debug, Default)]
pub struct Receiver {
    /// Fingerprints, since a million players get millions of keys.
    applied: LookupSet<u64>,
    /// A fault: it applies a message each time that it comes.
    pub ignores_keys: bool,
}

impl Receiver {
    pub fn receive(&mut self, message: Message) -> MessageEvent {
        if self.applied.insert(Digest::of(&message.key)) || self.ignores_keys {
            MessageEvent::applied(message)
        } else {
            MessageEvent::Repeated { key: message.key }
        }
    }
}
