//! The thread that runs the server machine and writes its commits.
//!
//! Requests that arrive during one commit's sync all go into the next, so batches grow with load
//! and an idle server adds no delay.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, oneshot};

use super::gauges::Gauges;
use super::{Log, Tripwire};
use crate::events::{Entry, Event, Text};
use crate::live::{LiveClock, Store};
use crate::lookup::Lookup;
use crate::machine::{Commit, Machine, Reply, Request};
use crate::server::{Boot, Effect, Input, Journalled, Ticket, Unanswered};
use crate::time::Time;
use crate::world::{Parts, Phase};

/// The longest sleep, so that a step of the wall clock is noticed.
const SLEEP_MAX: Duration = Duration::from_secs(1);
/// The wait before the store is tried again after a failure.
const RETRY: Duration = Duration::from_millis(250);
/// Timers and the disk get a turn after this many requests.
const REQUESTS_AT_ONCE: usize = 1_024;

/// A request, with its place in the bounded queue.
pub(super) struct Job {
    pub request: Request,
    pub answer: oneshot::Sender<Result<Reply, Unanswered>>,
    pub _place: OwnedSemaphorePermit,
}

pub(super) struct Engine {
    pub name: Text,
    pub parts: Parts,
    pub scenario: String,
    pub store: Store,
    pub clock: LiveClock,
    pub gauges: Arc<Gauges>,
    pub log: Log,
    pub tripwire: Option<Tripwire>,
}

/// One boot of the server. Dropping it tells every waiting client that the server is unavailable.
pub(super) struct Life {
    server: Journalled,
    waiting: Lookup<Ticket, Job>,
    tickets: u64,
    effects: Vec<Effect>,
    commit: Option<Commit>,
}

enum Ending {
    Stopped,
    /// A checkpoint is a boot, since only a boot is known to depend on nothing but the records.
    Checkpoint,
}

impl Engine {
    /// Boots from the store, and commits the boot.
    pub fn boot(&mut self, boot: Boot) -> Result<Life, String> {
        let (records, digest) = self.store.load().map_err(|error| error.to_string())?;
        let (name, parts, mut effects) = (self.name.clone(), self.parts.build(), Vec::new());
        let server =
            Journalled::boot(name, parts, (&records, digest), boot, self.clock.now(), &mut effects)
                .map_err(|error| error.to_string())?;
        let mut life =
            Life { server, waiting: Lookup::default(), tickets: 0, effects, commit: None };
        self.carry_out(&mut life);
        self.write(&mut life)?;
        self.feed(&mut life, Input::Committed);
        self.gauges.healthy.set(1);
        Ok(life)
    }

    /// Serves until `jobs` brings `None` or closes. After a failure it reloads, for as long as it takes.
    pub fn run(mut self, first: Life, jobs: &Receiver<Option<Job>>) {
        let (mut booted, mut last_failure) = (Some(first), None);
        loop {
            let live = || match booted.take() {
                Some(life) => self.serve(life, jobs),
                None => self.boot(Boot::Reload).and_then(|life| {
                    if last_failure.take().is_some() {
                        (self.log)("recovered from the last commit, and serving again");
                    }
                    self.serve(life, jobs)
                }),
            };
            // Nothing in memory outlives a panic, so nothing half changed can be seen.
            let failure = match panic::catch_unwind(AssertUnwindSafe(live)) {
                Ok(Ok(Ending::Stopped)) => return,
                Ok(Ok(Ending::Checkpoint)) => continue,
                Ok(Err(failure)) => format!("the database failed: {failure}"),
                Err(_) => "a part panicked".to_owned(),
            };
            self.gauges.healthy.set(0);
            self.gauges.failures.inc();
            if last_failure.replace(failure.clone()) != Some(failure.clone()) {
                (self.log)(&format!("{failure}; answering 503 until a reload succeeds"));
            }
            let retry = Instant::now() + RETRY;
            while let Some(left) = retry.checked_duration_since(Instant::now()) {
                if matches!(jobs.recv_timeout(left), Ok(None) | Err(RecvTimeoutError::Disconnected))
                {
                    return;
                }
            }
        }
    }

    fn serve(&mut self, mut life: Life, jobs: &Receiver<Option<Job>>) -> Result<Ending, String> {
        loop {
            if life.commit.is_some() {
                self.write(&mut life)?;
                for job in jobs.try_iter().take(REQUESTS_AT_ONCE) {
                    let Some(job) = job else {
                        self.feed(&mut life, Input::Committed);
                        return self.drain(&mut life).map(|()| Ending::Stopped);
                    };
                    self.request(&mut life, job);
                }
                self.trip(Phase::BeforeDelivery, None);
                self.feed(&mut life, Input::Committed);
            } else {
                let sleep = life
                    .server
                    .next_wake()
                    .map_or(SLEEP_MAX, |due| self.clock.until(due).min(SLEEP_MAX));
                if !sleep.is_zero() && self.store.wants_checkpoint(self.clock.now().wall) {
                    return Ok(Ending::Checkpoint);
                }
                match jobs.recv_timeout(sleep) {
                    Ok(Some(job)) => self.request(&mut life, job),
                    Err(RecvTimeoutError::Timeout) => self.timed("wake", &mut life, Input::Wake),
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(Ending::Stopped),
                }
            }
            if life.server.next_wake().is_some_and(|due| due <= self.clock.now().mono) {
                self.timed("wake", &mut life, Input::Wake);
            }
            // A server that is never idle would never take a checkpoint, so let it drain.
            if self.store.wants_checkpoint(self.clock.now().wall) {
                self.drain(&mut life)?;
            }
            self.gauges.outbox.set(life.server.server().outbox_len() as i64);
            self.gauges.clock_held.set(life.server.server().clock_held().secs());
        }
    }

    fn drain(&mut self, life: &mut Life) -> Result<(), String> {
        while life.commit.is_some() {
            self.write(life)?;
            self.feed(life, Input::Committed);
        }
        Ok(())
    }

    fn request(&mut self, life: &mut Life, job: Job) {
        let (ticket, request) = (Ticket(life.tickets), job.request.clone());
        life.tickets += 1;
        life.waiting.insert(ticket, job);
        self.timed(request.kind(), life, Input::Request(ticket, request));
    }

    fn timed(&mut self, kind: &'static str, life: &mut Life, input: Input) {
        let started = Instant::now();
        life.server.handle(self.clock.now(), input, &mut life.effects);
        let work = life.effects.iter().find_map(|effect| match effect {
            Effect::Work { kind, units } => Some((*kind, *units)),
            _ => None,
        });
        let (kind, units) = work.filter(|_| kind == "wake").unwrap_or((kind, 1));
        self.gauges.worked(kind, units, started.elapsed());
        self.carry_out(life);
    }

    fn feed(&mut self, life: &mut Life, input: Input) {
        life.server.handle(self.clock.now(), input, &mut life.effects);
        self.carry_out(life);
    }

    fn carry_out(&mut self, life: &mut Life) {
        for effect in life.effects.drain(..) {
            match effect {
                Effect::Commit(commit) => life.commit = Some(commit),
                Effect::Answer(ticket, answer) => {
                    // The client may have gone.
                    let _ = life
                        .waiting
                        .remove(&ticket)
                        .expect("a ticket is answered once")
                        .answer
                        .send(answer);
                }
                Effect::Event(clock, event) => self.happened(clock, &event),
                Effect::Message(message) => {
                    (self.log)(&format!("dropped {:?}: it was not put in the outbox", message.key))
                }
                Effect::Sample { family: "trigger", sample, .. } => {
                    self.gauges.lateness.observe(sample.secs_f64())
                }
                Effect::Sample { .. }
                | Effect::Work { .. }
                | Effect::OutboxReady
                | Effect::Reload => {}
            }
        }
    }

    fn write(&mut self, life: &mut Life) -> Result<(), String> {
        let commit = life.commit.take().expect("a commit is in flight");
        self.trip(Phase::BeforeDurable, Some(&commit));
        let started = Instant::now();
        self.store
            .commit(&commit, &life.server.take_batch(), &self.scenario)
            .map_err(|error| error.to_string())?;
        self.gauges.commits.observe(started.elapsed().as_secs_f64());
        self.trip(Phase::BeforeAck, None);
        commit.events.iter().for_each(|(clock, event)| self.happened(*clock, event));
        Ok(())
    }

    fn trip(&mut self, phase: Phase, commit: Option<&Commit>) {
        if let Some(tripwire) = &mut self.tripwire {
            tripwire(self.clock.now().mono, phase, commit);
        }
    }

    /// Counts every event, and logs those that an operator would want to see.
    fn happened(&self, clock: Time, event: &Event) {
        const LOGGED: [&str; 8] = [
            ".started",
            ".ended",
            ".skipped",
            ".cleared",
            ".edited",
            "_failed",
            ".champion",
            ".seated",
        ];
        let name = event.name();
        self.gauges.happened(name);
        if name.starts_with("server.clock") || LOGGED.iter().any(|ending| name.ends_with(ending)) {
            let entry =
                Entry { at: self.clock.now().wall, clock: Some(clock), event: event.clone() };
            (self.log)(&serde_json::to_string(&entry).expect("an event is plain data"));
        }
    }
}
