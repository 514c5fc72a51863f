//! The smallest driver, for testing parts: no network, no players, and commits that take no time.

use super::{
    Boot, Effect, Input, OUTBOX_PAGE_MAX, Receiver, Server, ServerCall, ServerReply, Ticket,
    Unanswered,
};
use crate::events::{Entry, Event, FaultEvent, PlayerId, Profile, ServerEvent};
use crate::machine::{
    AnyPart, Call, Commit, Machine, Outcome, RecordError, Records, Reply, Request,
};
use crate::time::{Mono, Now, Span, Time};

const WAKES_AT_ONE_INSTANT_MAX: u32 = 100_000;

/// Where, around a commit, the server dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrashPoint {
    BeforeDurable,
    BeforeAcknowledged,
}

/// A server, its store and a wallet, moved by hand.
///
/// ```
/// use liveops_sim::events::{PlayerId, Profile};
/// use liveops_sim::server::{CrashPoint, Rig};
/// use liveops_sim::time::{Span, Time};
///
/// let mut rig = Rig::new(Time::EPOCH, Vec::new);
/// let next = rig.run_for(Span::ZERO).commits();
/// rig.crash_at_commit(next, CrashPoint::BeforeDurable, Span::from_secs(30));
/// rig.set_player(PlayerId(1), Profile::default()); // sent again after the restart
/// assert_eq!(rig.now(), Time::from_secs(30));
/// ```
pub struct Rig {
    parts: Box<dyn Fn() -> Vec<Box<dyn AnyPart>>>,
    server: Option<Server>,
    records: Records,
    receiver: Receiver,
    entries: Vec<Entry>,
    start: Time,
    now: Time,
    skew: Span,
    commits: u64,
    planned_crash: Option<(u64, CrashPoint, Span)>,
    outbox_ready: bool,
}

impl Rig {
    /// The server first boots when the rig is first used. `parts` builds new parts for each boot.
    pub fn new(start: Time, parts: impl Fn() -> Vec<Box<dyn AnyPart>> + 'static) -> Rig {
        Rig {
            parts: Box::new(parts),
            server: None,
            records: Records::default(),
            receiver: Receiver::default(),
            entries: Vec::new(),
            start,
            now: start,
            skew: Span::ZERO,
            commits: 0,
            planned_crash: None,
            outbox_ready: false,
        }
    }

    /// A rig whose store already holds `records`.
    pub fn restored(
        now: Time,
        records: Records,
        parts: impl Fn() -> Vec<Box<dyn AnyPart>> + 'static,
    ) -> Result<Rig, RecordError> {
        let mut rig = Rig { records, ..Rig::new(now, parts) };
        rig.boot().map(|()| rig)
    }

    /// True time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The trace so far.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn records(&self) -> &Records {
        &self.records
    }

    /// How many commits the server has asked for.
    pub fn commits(&self) -> u64 {
        self.commits
    }

    /// Events that describe the state, as a check that starts now would first see.
    pub fn baseline(&mut self) -> Vec<Entry> {
        let (events, at) = (self.running().baseline(), self.now);
        events.into_iter().map(|(clock, event)| Entry { at, clock: Some(clock), event }).collect()
    }

    /// Sends a request, again if the server dies first, as a client would.
    pub fn call<C: Call>(&mut self, call: C) -> Outcome<C> {
        let reply = self.exchange(&Request::new(call));
        self.deliver();
        reply.into_outcome::<C>()
    }

    pub fn set_player(&mut self, player: PlayerId, profile: Profile) -> &mut Rig {
        self.call(ServerCall::UpdatePlayer { player, profile }).expect("the profile is accepted");
        self
    }

    /// Fires timers on time until `until`, or later if a planned crash lasts past it.
    ///
    /// # Panics
    /// If the server keeps waking at one instant.
    pub fn run_until(&mut self, until: Time) -> &mut Rig {
        let mut wakes_at_instant = 0;
        loop {
            self.deliver();
            let wake = self.running().next_wake().map(|wake| wake.after(self.start));
            let Some(wake) = wake.filter(|wake| *wake <= until.max(self.now)) else { break };
            wakes_at_instant = if wake > self.now { 0 } else { wakes_at_instant + 1 };
            assert!(wakes_at_instant < WAKES_AT_ONE_INSTANT_MAX, "livelock at {}", self.now);
            self.now = self.now.max(wake);
            self.input(Input::Wake);
        }
        self.now = self.now.max(until);
        self
    }

    pub fn run_for(&mut self, span: Span) -> &mut Rig {
        self.run_until(self.now + span)
    }

    /// Lets time pass with no timer firing, as in a pause.
    pub fn stall_for(&mut self, span: Span) -> &mut Rig {
        self.running();
        self.now += span;
        self
    }

    /// Kills the server and lets time pass. It boots again when the rig is next used.
    pub fn crash_for(&mut self, down: Span) -> &mut Rig {
        self.running();
        self.die(down);
        self
    }

    /// Plans a crash at the commit with this number, counted from 0 since the first boot.
    pub fn crash_at_commit(&mut self, commit: u64, point: CrashPoint, down: Span) -> &mut Rig {
        self.planned_crash = Some((commit, point, down));
        self
    }

    /// Steps the server's wall clock, and lets the server notice.
    pub fn step_clock(&mut self, by: Span) -> &mut Rig {
        self.running();
        self.skew += by;
        self.record(None, FaultEvent::ClockSkewed { skew: self.skew });
        self.input(Input::Wake);
        self
    }

    fn reading(&self) -> Now {
        Now { wall: self.now + self.skew, mono: Mono::ZERO + (self.now - self.start) }
    }

    fn record(&mut self, clock: Option<Time>, event: impl Into<Event>) {
        self.entries.push(Entry { at: self.now, clock, event: event.into() });
    }

    fn die(&mut self, down: Span) {
        self.server = None;
        self.record(None, ServerEvent::Crashed);
        self.now += down;
    }

    fn running(&mut self) -> &mut Server {
        while self.server.is_none() {
            self.boot().expect("parts read back what they wrote");
        }
        self.server.as_mut().expect("just booted")
    }

    fn boot(&mut self) -> Result<(), RecordError> {
        let (parts, now, mut effects) = ((self.parts)(), self.reading(), Vec::new());
        self.server =
            Some(Server::boot("s1".into(), parts, &self.records, Boot::Start, now, &mut effects)?);
        self.carry_out(effects);
        Ok(())
    }

    fn exchange(&mut self, request: &Request) -> Reply {
        loop {
            if let Some(answer) = self.input(Input::Request(Ticket(0), request.clone())) {
                return answer.unwrap_or_else(|error| panic!("{request:?}: {error}"));
            }
        }
    }

    fn input(&mut self, input: Input) -> Option<Result<Reply, Unanswered>> {
        self.running();
        let (now, mut effects) = (self.reading(), Vec::new());
        self.running().handle(now, input, &mut effects);
        self.carry_out(effects)
    }

    fn carry_out(&mut self, effects: Vec<Effect>) -> Option<Result<Reply, Unanswered>> {
        let mut answer = None;
        for effect in effects {
            match effect {
                Effect::Commit(commit) => answer = answer.or(self.commit(commit)),
                Effect::Answer(_, given) => answer = Some(given),
                Effect::OutboxReady => self.outbox_ready = true,
                Effect::Event(clock, event) => self.record(Some(clock), event),
                Effect::Message(message) => {
                    let event = self.receiver.receive(message);
                    self.record(None, event);
                }
                Effect::Reload => unreachable!("the rig's commits do not fail"),
                Effect::Work { .. } | Effect::Sample { .. } => {}
            }
        }
        answer
    }

    fn commit(&mut self, commit: Commit) -> Option<Result<Reply, Unanswered>> {
        let crash = self.planned_crash.take_if(|(number, ..)| *number == self.commits);
        self.commits += 1;
        if !matches!(crash, Some((_, CrashPoint::BeforeDurable, _))) {
            self.records.apply(&commit);
            commit.events.into_iter().for_each(|(clock, event)| self.record(Some(clock), event));
        }
        match crash {
            Some((_, _, down)) => {
                self.die(down);
                None
            }
            None => self.input(Input::Committed),
        }
    }

    fn deliver(&mut self) {
        self.running();
        while std::mem::take(&mut self.outbox_ready) {
            let read = Request::new(ServerCall::ReadOutbox { after: 0, limit: OUTBOX_PAGE_MAX });
            let Ok(ServerReply::Outbox(page)) = self.exchange(&read).into_outcome::<ServerCall>()
            else {
                unreachable!("a read of the outbox is answered with a page");
            };
            for message in page.messages {
                let event = self.receiver.receive(message);
                self.record(None, event);
            }
            // Not repeated if the server dies: its next boot offers the messages again.
            self.input(Input::Request(
                Ticket(0),
                Request::new(ServerCall::AcknowledgeOutbox { through: page.cursor }),
            ));
            self.running();
            self.outbox_ready |= page.more;
        }
    }
}
