//! The server: one machine that hosts parts, batches their commits and keeps the outbox.
//!
//! At most one commit is in flight, and everything decided meanwhile gathers in the next. A reply
//! waits for whatever was uncommitted when it was made, so no read shows what a crash could undo.

mod clock;
mod journal;
mod outbox;
mod protocol;
mod receiver;
mod rig;
mod state;
mod tables;

pub(crate) use clock::CLOCK_STEP_MAX;
pub use journal::{Batch, Journalled, Logged};
pub(crate) use outbox::OUTBOX_PAGE_MAX;
pub use outbox::OutboxPage;
pub use protocol::{ServerCall, ServerRefusal, ServerReply};
pub(crate) use receiver::Receiver;
pub use rig::{CrashPoint, Rig};

use self::clock::Reading;
use self::state::State;
use crate::events::{Event, Message, ServerEvent, Text};
use crate::machine::{
    AnyPart, Call, Commit, Immediate, Key, Machine, RecordError, Records, Reply, Request,
};
use crate::time::{Mono, Now, Span, Time};

/// Timers wait while this many events are queued behind a slow commit, which bounds memory.
const OPEN_EVENTS_MAX: usize = 16_384;

/// A driver's own number for a request; it comes back with the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u64);

#[derive(Debug)]
#[repr(u64)]
pub enum Input {
    Request(Ticket, Request),
    Wake,
    /// The last timer is delivered a second time.
    WakeAgain,
    /// The commit in flight is durable.
    Committed,
    /// The commit in flight failed, or nobody knows.
    CommitFailed,
}

#[derive(Debug)]
#[repr(u64)]
pub enum Effect {
    /// Make this durable, then answer with `Committed` or `CommitFailed`.
    Commit(Commit),
    Answer(Ticket, Result<Reply, Unanswered>),
    /// This server is finished. Boot a new one from the store.
    Reload,
    /// The outbox has committed messages to read.
    OutboxReady,
    /// An event outside any commit, with its game time.
    Event(Time, Event),
    /// A message that bypasses the outbox.
    Message(Message),
    Work {
        kind: &'static str,
        units: u64,
    },
    Sample {
        family: &'static str,
        member: &'static str,
        sample: Span,
    },
}

/// Why a request got no reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unanswered {
    #[error("the server is unavailable; the request may have taken effect, and is safe to repeat")]
    Unavailable,
    #[error("the server's queue is full; the request was not read, so repeat it later")]
    Overloaded,
    #[error("the server does not run this part")]
    NoSuchPart,
}

/// Why a server boots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boot {
    Start,
    Reload,
}

pub struct Server {
    state: State,
    /// Replies that wait for the commit being gathered.
    behind_open: Vec<(Ticket, Reply)>,
    /// Replies that wait for the commit in flight.
    behind_flight: Vec<(Ticket, Reply)>,
    phase: Phase,
    /// The parts that the last timer woke, by index.
    woken: Vec<usize>,
    /// The outbox position up to which readers have been told.
    outbox_announced: u64,
    spare: Option<Commit>,
    /// The size of the commit being gathered, and the clock when it last grew. That is the reading
    /// to store: a later one would depend on how commits are batched, which no journal shows.
    gathered: (usize, Reading),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Idle,
    Committing { outbox_end: u64 },
    Failed,
}

impl Server {
    /// Boots fresh parts from what was committed.
    pub fn boot(
        name: Text,
        parts: Vec<Box<dyn AnyPart>>,
        records: &Records,
        boot: Boot,
        now: Now,
        effects: &mut Vec<Effect>,
    ) -> Result<Server, RecordError> {
        let state = State::load(name, parts, records, now)?;
        let mut server = Server {
            outbox_announced: state.outbox.end(),
            state,
            behind_open: Vec::new(),
            behind_flight: Vec::new(),
            phase: Phase::Idle,
            woken: Vec::new(),
            spare: None,
            gathered: (0, Reading::default()),
        };
        let event = match boot {
            Boot::Start => ServerEvent::Started,
            Boot::Reload => ServerEvent::Reloaded,
        };
        effects.push(Effect::Event(server.game_time(), event.into()));
        if server.state.outbox.waiting().len() > 0 {
            effects.push(Effect::OutboxReady);
        }
        server.flush(effects);
        Ok(server)
    }

    pub fn game_time(&self) -> Time {
        self.state.shared.clock.reading().game
    }

    /// Whether two stores hold the same state. In 0.1.0 the stored clock depended on batching.
    pub fn same_state(one: &Records, other: &Records) -> bool {
        let is_state = |(part, key, _): &(&str, Key, &[u8])| {
            *part != ServerCall::PART || key.table != tables::CLOCK.id
        };
        one.iter().filter(is_state).eq(other.iter().filter(is_state))
    }

    /// Takes back a commit that has been written, to gather a later one in its memory.
    pub fn reuse(&mut self, mut commit: Commit) {
        commit.clear();
        self.spare = Some(commit);
    }

    /// Whether everything decided so far is durable.
    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Idle
    }

    pub fn outbox_len(&self) -> usize {
        self.state.outbox.waiting().len()
    }

    /// How far the wall clock is ahead of game time, waiting to be accepted.
    pub fn clock_held(&self) -> Span {
        self.state.shared.clock.reading().held
    }

    /// Events that describe the server's state, for checks that start in mid-history.
    pub fn baseline(&mut self) -> Vec<(Time, Event)> {
        let open = std::mem::take(&mut self.state.shared.staged);
        self.state.baseline();
        std::mem::replace(&mut self.state.shared.staged, open).commit.events
    }

    #[inline]
    fn read_clock(&mut self, now: Now) {
        if let Some(event) = self.state.shared.clock.advance(now) {
            self.state.shared.own_tx().emit(event);
        }
    }

    fn request(&mut self, ticket: Ticket, request: &Request, effects: &mut Vec<Effect>) {
        let reply = match request.get::<ServerCall>() {
            Some(call) => Some(Reply::new::<ServerCall>(self.state.handle(call))),
            None => (self.state.parts.iter_mut())
                .find_map(|part| part.handle_any(request, &mut self.state.shared.tx(part.name()))),
        };
        let Some(reply) = reply else {
            return effects.push(Effect::Answer(ticket, Err(Unanswered::NoSuchPart)));
        };
        let staged = &mut self.state.shared.staged;
        let unheld = std::mem::take(&mut staged.reply_now);
        if !unheld && !staged.commit.is_empty() {
            self.behind_open.push((ticket, reply));
        } else if !unheld && self.phase != Phase::Idle {
            self.behind_flight.push((ticket, reply));
        } else {
            effects.push(Effect::Answer(ticket, Ok(reply)));
        }
    }

    fn wake(&mut self) {
        let (game, mono) = (self.game_time(), self.state.shared.clock.mono());
        self.woken.clear();
        for (index, part) in self.state.parts.iter().enumerate() {
            let (due, timeout) = part.deadlines();
            if due.is_some_and(|due| due <= game) || timeout.is_some_and(|timeout| timeout <= mono)
            {
                self.woken.push(index);
            }
        }
        self.run_woken();
    }

    fn run_woken(&mut self) {
        for index in &self.woken {
            let part = &mut self.state.parts[*index];
            part.wake_any(&mut self.state.shared.tx(part.name()));
        }
    }

    fn committed(&mut self, effects: &mut Vec<Effect>) {
        let Phase::Committing { outbox_end } = std::mem::replace(&mut self.phase, Phase::Idle)
        else {
            panic!("the driver acknowledged a commit that was not in flight");
        };
        let replies = self.behind_flight.drain(..);
        effects.extend(replies.map(|(ticket, reply)| Effect::Answer(ticket, Ok(reply))));
        if outbox_end > self.outbox_announced {
            self.outbox_announced = outbox_end;
            effects.push(Effect::OutboxReady);
        }
    }

    /// Memory may now be ahead of the store or behind it, so nothing in it can be trusted.
    fn fail(&mut self, effects: &mut Vec<Effect>) {
        self.phase = Phase::Failed;
        let pending = self.behind_flight.drain(..).chain(self.behind_open.drain(..));
        effects.extend(
            pending.map(|(ticket, _)| Effect::Answer(ticket, Err(Unanswered::Unavailable))),
        );
        effects.push(Effect::Event(self.game_time(), ServerEvent::CommitFailed.into()));
        effects.push(Effect::Reload);
    }

    /// Passes on what parts staged, and starts a commit if none is in flight.
    fn flush(&mut self, effects: &mut Vec<Effect>) {
        let State { shared, outbox, .. } = &mut self.state;
        let reading = shared.clock.reading();
        effects.extend(shared.staged.immediate.drain(..).map(|immediate| match immediate {
            Immediate::Event(event) => Effect::Event(reading.game, event),
            Immediate::Message(message) => Effect::Message(message),
            Immediate::Work { kind, units } => Effect::Work { kind, units },
            Immediate::Sample { family, member, sample } => {
                Effect::Sample { family, member, sample }
            }
        }));
        if !shared.staged.messages.is_empty() {
            let mut messages = std::mem::take(&mut shared.staged.messages);
            messages.drain(..).for_each(|message| outbox.push(message, &mut shared.own_tx()));
            shared.staged.messages = messages;
        }
        if shared.staged.commit.len() > self.gathered.0 {
            self.gathered = (shared.staged.commit.len(), reading);
        }
        if self.phase == Phase::Idle && !shared.staged.commit.is_empty() {
            shared.own_tx().put(tables::CLOCK, 0, 0, &std::mem::take(&mut self.gathered).1);
            self.phase = Phase::Committing { outbox_end: outbox.end() };
            std::mem::swap(&mut self.behind_flight, &mut self.behind_open);
            effects.push(Effect::Commit(std::mem::replace(
                &mut shared.staged.commit,
                self.spare.take().unwrap_or_else(Commit::roomy),
            )));
        }
    }
}

impl Machine for Server {
    type Input = Input;
    type Effect = Effect;

    fn handle(&mut self, now: Now, input: Input, effects: &mut Vec<Effect>) {
        if self.phase == Phase::Failed {
            if let Input::Request(ticket, _) = input {
                effects.push(Effect::Answer(ticket, Err(Unanswered::Unavailable)));
            }
            return;
        }
        self.read_clock(now);
        match input {
            Input::Request(ticket, request) => self.request(ticket, &request, effects),
            Input::Wake => self.wake(),
            Input::WakeAgain => self.run_woken(),
            Input::Committed => self.committed(effects),
            Input::CommitFailed => return self.fail(effects),
        }
        self.flush(effects);
    }

    fn next_wake(&self) -> Option<Mono> {
        let shared = &self.state.shared;
        if self.phase == Phase::Failed || shared.staged.commit.events.len() >= OPEN_EVENTS_MAX {
            return None;
        }
        let mut earliest = Mono::MAX;
        for part in &self.state.parts {
            let (due, timeout) = part.deadlines();
            let due = due.map_or(Mono::MAX, |due| shared.clock.mono_at(due));
            earliest = earliest.min(due).min(timeout.unwrap_or(Mono::MAX));
        }
        (earliest < Mono::MAX).then_some(earliest)
    }
}
