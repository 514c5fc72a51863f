//! The other end of the outbox.

use crate::events::{Digest, Message, MessageEvent};
use crate::lookup::LookupSet;

/// The wallet and mailbox of the game: it applies each key once.
#[derive(Debug, Default)]
pub struct Receiver {
    /// Fingerprints, since a million players get millions of keys.
    applied: LookupSet<u64>,
}

impl Receiver {
    pub fn receive(&mut self, message: Message) -> MessageEvent {
        if self.applied.insert(Digest::of(&message.key)) {
            MessageEvent::applied(message)
        } else {
            MessageEvent::Repeated { key: message.key }
        }
    }
}
