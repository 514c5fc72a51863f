//! How long it is since anything could have held the server up.

use crate::events::{Entry, Event, FaultEvent};
use crate::time::{Span, Time};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Calm {
    /// In true time.
    since: Time,
}

impl Calm {
    #[inline]
    pub fn observe(&mut self, entry: &Entry) {
        match entry.event {
            Event::Fault(FaultEvent::Injected { lasts, .. }) => self.disturb(entry.at + lasts),
            Event::Server(_) | Event::Fault(_) => self.disturb(entry.at),
            _ => {}
        }
    }

    pub fn disturb(&mut self, until: Time) {
        self.since = self.since.max(until);
    }

    /// Negative while a fault lasts.
    pub fn lasted(self, at: Time) -> Span {
        at - self.since
    }
}
