//! The game's side of the outbox: it reads a page, applies it and acknowledges it.

use super::clients::backoff;
use super::population::STAFF;
use super::port::{Cue, Due, Port};
use crate::random::Seed;
use crate::server::{OUTBOX_PAGE_MAX, OutboxPage, ServerCall};
use crate::time::{Mono, Span};

/// The wait after news of a message, in which more can gather.
const POLL_DELAY: Span = Span::from_millis(50);

#[derive(Default)]
pub(super) struct Courier {
    /// A read or an acknowledgement is in flight.
    busy: bool,
    /// The outbox may hold messages that no read has returned.
    unread: bool,
    /// The last page was full, so the next read does not wait.
    backlog: bool,
    poll_at: Option<Mono>,
    failures: u32,
}

impl Courier {
    pub fn outbox_ready(&mut self, port: &mut dyn Port) {
        self.unread = true;
        if !self.busy {
            self.poll_in(POLL_DELAY, port);
        }
    }

    pub fn poll(&mut self, now: Mono) -> Option<ServerCall> {
        self.poll_at.take_if(|at| *at <= now)?;
        (self.busy, self.unread) = (true, false);
        // From the start each time, so a lost acknowledgement means a second delivery.
        Some(ServerCall::ReadOutbox { after: 0, limit: OUTBOX_PAGE_MAX })
    }

    pub fn is_idle(&self) -> bool {
        !self.busy && self.poll_at.is_none()
    }

    /// The acknowledgement to send, if the page needs one.
    pub fn read(&mut self, page: &OutboxPage) -> Option<ServerCall> {
        self.backlog = page.more;
        (!page.messages.is_empty())
            .then_some(ServerCall::AcknowledgeOutbox { through: page.cursor })
    }

    pub fn acknowledged(&mut self, port: &mut dyn Port) {
        (self.busy, self.failures) = (false, 0);
        if self.unread || self.backlog {
            self.poll_in(if self.backlog { Span::ZERO } else { POLL_DELAY }, port);
        }
    }

    pub fn failed(&mut self, luck: Seed, port: &mut dyn Port) {
        (self.busy, self.failures) = (false, self.failures + 1);
        let wait = if self.unread { POLL_DELAY } else { backoff(self.failures, luck) };
        self.poll_in(wait, port);
    }

    fn poll_in(&mut self, wait: Span, port: &mut dyn Port) {
        let at = port.now() + wait;
        if self.poll_at.is_none_or(|planned| at < planned) {
            self.poll_at = Some(at);
            port.schedule(at, STAFF.into(), Cue(Due::Poll));
        }
    }
}
