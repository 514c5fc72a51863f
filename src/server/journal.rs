//! The server with a journal of every input that changed it, from which its history can be run again.
//!
//! An input that stages nothing is left out. All that it can change is the clock, so each entry
//! carries the clock as it stood. These types are part of the database format.

use std::mem;

use serde::{Deserialize, Serialize};

use super::clock::GameClock;
use super::{Boot, Effect, Input, Server, Ticket, tables};
use crate::events::{Digest, Text};
use crate::machine::{AnyPart, Machine, Protocol, RecordError, Records};
use crate::time::{Mono, Now};

/// One input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logged {
    pub now: Now,
    what: What,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum What {
    Start,
    Reload,
    Wake {
        clock: GameClock,
    },
    Request {
        clock: GameClock,
        part: Text,
        body: Vec<u8>,
    },
    /// The server only looked at the time, and found a step.
    Reading {
        clock: GameClock,
    },
}

/// The inputs behind one commit, and the digest of all journalled events up to its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    pub inputs: Vec<Logged>,
    pub digest: Digest,
}

impl Logged {
    /// The boot that this is, if it is one. A boot is always first in its batch.
    pub fn boot(&self) -> Option<Boot> {
        match self.what {
            What::Start => Some(Boot::Start),
            What::Reload => Some(Boot::Reload),
            _ => None,
        }
    }

    /// Gives this input, which is not a boot, to an idle server again. `None` if no protocol reads it.
    pub fn repeat(
        &self,
        server: &mut Server,
        protocols: &[Protocol],
        effects: &mut Vec<Effect>,
    ) -> Option<()> {
        let (clock, input) = match &self.what {
            What::Start | What::Reload => return None,
            What::Wake { clock } => (clock, Some(Input::Wake)),
            What::Reading { clock } => (clock, None),
            What::Request { clock, part, body } => {
                let protocol = protocols.iter().find(|protocol| protocol.part == part)?;
                (clock, Some(Input::Request(Ticket(0), (protocol.request_from_bytes)(body)?)))
            }
        };
        server.state.shared.clock = *clock;
        match input {
            Some(input) => server.handle(self.now, input, effects),
            None => {
                server.read_clock(self.now);
                server.flush(effects);
            }
        }
        Some(())
    }
}

/// A [`Server`] that gives each of its commits a [`Batch`] to be stored in the same transaction.
pub struct Journalled {
    server: Server,
    open: Vec<Logged>,
    sealed: Option<Batch>,
    digest: Digest,
}

impl Journalled {
    /// `digest` is that of the last stored batch. A boot always commits, so that it is on record.
    pub fn boot(
        name: Text,
        parts: Vec<Box<dyn AnyPart>>,
        (records, digest): (&Records, Digest),
        boot: Boot,
        now: Now,
        effects: &mut Vec<Effect>,
    ) -> Result<Journalled, RecordError> {
        let first = effects.len();
        let mut server = Server::boot(name, parts, records, boot, now, effects)?;
        if server.is_idle() {
            let reading = server.state.shared.clock.reading();
            server.state.shared.own_tx().put(tables::CLOCK, 0, 0, &reading);
            server.flush(effects);
        }
        let what = if boot == Boot::Start { What::Start } else { What::Reload };
        let mut journalled =
            Journalled { server, open: vec![Logged { now, what }], sealed: None, digest };
        journalled.seal(&effects[first..]);
        Ok(journalled)
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The batch of the commit that was last asked for.
    pub fn take_batch(&mut self) -> Batch {
        self.sealed.take().expect("each commit has one batch")
    }

    fn seal(&mut self, effects: &[Effect]) {
        for effect in effects {
            if let Effect::Commit(commit) = effect {
                commit.events.iter().for_each(|event| self.digest.add(event));
                self.sealed =
                    Some(Batch { inputs: mem::take(&mut self.open), digest: self.digest });
            }
        }
    }
}

impl Machine for Journalled {
    type Input = Input;
    type Effect = Effect;

    fn handle(&mut self, now: Now, input: Input, effects: &mut Vec<Effect>) {
        let shared = &self.server.state.shared;
        let (clock, staged, was_idle, first) =
            (shared.clock, shared.staged.commit.len(), self.server.is_idle(), effects.len());
        let (request, is_wake) = match &input {
            Input::Request(_, request) => (Some(request.clone()), false),
            Input::WakeAgain => unreachable!("only the simulator repeats timers"),
            other => (None, matches!(other, Input::Wake)),
        };
        self.server.handle(now, input, effects);

        let shared = &self.server.state.shared;
        let changed = shared.staged.commit.len() > staged || (was_idle && !self.server.is_idle());
        let what = match request {
            Some(request) if changed => {
                Some(What::Request { clock, part: request.part().into(), body: request.to_bytes() })
            }
            None if is_wake && !self.server.woken.is_empty() => Some(What::Wake { clock }),
            _ => (shared.clock.reading().held != clock.reading().held)
                .then_some(What::Reading { clock }),
        };
        self.open.extend(what.map(|what| Logged { now, what }));
        self.seal(&effects[first..]);
    }

    fn next_wake(&self) -> Option<Mono> {
        self.server.next_wake()
    }
}
