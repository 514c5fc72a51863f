//! The simulated machine that the server runs on: a queue, workers, timers, a clock and a store.
//!
//! A crash loses the process and any commit that is not yet durable. Clients that it had not
//! answered hear nothing and time out; those that call while it is down are refused.

mod commits;
mod costs;
mod faults;

use std::collections::VecDeque;

use self::costs::{Costs, Workers};
use super::journal::{Journal, Running};
use super::timeline::{Happening, HostEvent, SERVER, Timeline};
use crate::events::Text;
use crate::input::ServerSection;
use crate::machine::{Commit, Machine, Records, Reply, Request};
use crate::random::{Random, Seed};
use crate::server::{Batch, Boot, Effect, Input, Journalled, Server, Ticket};
use crate::time::{Mono, Now, Span};
use crate::world::{Flight, Parts, Phase, Port, Script, Spell, World};

/// What the host acts on, besides itself.
pub(super) struct Surroundings<'s> {
    pub timeline: &'s mut Timeline,
    pub world: &'s mut World,
    pub script: &'s mut Script,
}

enum Job {
    Request(Flight, Request),
    Wake,
}

/// What a crash loses.
struct Process {
    server: Running,
    queue: VecDeque<Job>,
    workers: Workers,
    serve_scheduled: bool,
    wake: Wake,
    /// The commit on its way to the disk.
    commit: Option<(Commit, Option<Batch>)>,
    /// From asking for a commit until its acknowledgement.
    committing: bool,
    recovering_since: Option<Mono>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wake {
    Unset,
    At(Mono),
    Queued,
}

pub(super) struct Host {
    name: Text,
    parts: Parts,
    costs: Costs,
    workers: usize,
    queue_max: usize,
    seed: Seed,
    pub records: Records,
    pub journal: Option<Journal>,
    process: Option<Process>,
    epoch: u32,
    down_until: Mono,
    effects: Vec<Effect>,
    skew: Span,
    paused_until: Mono,
    slow_commits: Spell<Span>,
    late_timers: Spell<Span>,
    repeated_timers: Spell<()>,
    /// The next commit fails; `true` if it is durable all the same.
    failing_commit: Option<bool>,
    /// Wakes in a row after which the server was still due.
    pub restless_wakes: u32,
    /// When a fault that had to wait for a commit struck.
    pub last_harm: Mono,
}

impl Host {
    pub fn new(section: &ServerSection, parts: Parts, seed: Seed, timeline: &mut Timeline) -> Host {
        timeline.metrics.level("server", "queue", Mono::ZERO, 0);
        timeline
            .kernel
            .schedule_first(Mono::ZERO, Happening::Host { epoch: 0, event: HostEvent::Boot });
        Host {
            name: section.name.clone(),
            parts,
            costs: Costs::new(section),
            workers: section.workers as usize,
            queue_max: section.queue as usize,
            seed: seed.named("host"),
            records: Records::default(),
            journal: section.journal.then(|| Journal::new(seed)),
            process: None,
            epoch: 0,
            down_until: Mono::ZERO,
            effects: Vec::new(),
            skew: Span::ZERO,
            paused_until: Mono::ZERO,
            slow_commits: Spell::default(),
            late_timers: Spell::default(),
            repeated_timers: Spell::default(),
            failing_commit: None,
            restless_wakes: 0,
            last_harm: Mono::ZERO,
        }
    }

    /// The most by which game time may rightly be behind true time.
    pub fn clock_lag(&self) -> Span {
        let held = self
            .process
            .as_ref()
            .map_or(Span::ZERO, |process| process.server.server().clock_held());
        (held - self.skew).max(Span::ZERO)
    }

    pub fn arrive(&mut self, flight: Flight, request: Request, around: &mut Surroundings<'_>) {
        let now = around.timeline.now();
        around.timeline.metrics.add("requests", "arrived", now, 1);
        let Some(process) = &mut self.process else {
            return answer(flight, None, now, around);
        };
        if process.queue.is_empty() && process.workers.first_free().max(self.paused_until) <= now {
            return self.run(Job::Request(flight, request), around);
        }
        if process.queue.len() >= self.queue_max {
            around.timeline.metrics.add("requests", "rejected", now, 1);
            return answer(flight, None, now, around);
        }
        process.queue.push_back(Job::Request(flight, request));
        around.timeline.metrics.level("server", "queue", now, process.queue.len() as u64);
        self.serve(around);
    }

    pub fn handle(&mut self, epoch: u32, event: HostEvent, around: &mut Surroundings<'_>) {
        if epoch != self.epoch {
            return;
        }
        let now = around.timeline.now();
        let Some(process) = &mut self.process else {
            return self.boot(Boot::Start, around);
        };
        match event {
            HostEvent::Boot => unreachable!("an epoch boots once"),
            HostEvent::Serve => {
                process.serve_scheduled = false;
                self.serve(around);
            }
            HostEvent::Wake if process.wake != Wake::At(now) => {}
            HostEvent::ClockNoticed if process.wake == Wake::Queued => {}
            HostEvent::Wake | HostEvent::ClockNoticed => {
                process.wake = Wake::Queued;
                process.queue.push_back(Job::Wake);
                self.serve(around);
            }
            HostEvent::Durable => self.make_durable(around),
            HostEvent::Acknowledge { .. } if now < self.paused_until => {
                self.schedule(self.paused_until, event, around.timeline);
            }
            HostEvent::Acknowledge { ok } => {
                process.committing = false;
                let input = if ok { Input::Committed } else { Input::CommitFailed };
                around.script.reach(Phase::BeforeDelivery);
                self.feed(input, Span::ZERO, around);
            }
        }
    }

    #[inline(always)]
    fn schedule(&self, at: Mono, event: HostEvent, timeline: &mut Timeline) {
        timeline.kernel.schedule(at, SERVER, Happening::Host { epoch: self.epoch, event });
    }

    fn reading(&self, timeline: &Timeline) -> Now {
        Now { wall: timeline.time() + self.skew, mono: timeline.now() }
    }

    fn boot(&mut self, boot: Boot, around: &mut Surroundings<'_>) {
        let (now, parts) = (self.reading(around.timeline), self.parts.build());
        let (name, records, effects) = (self.name.clone(), &self.records, &mut self.effects);
        let server = match &mut self.journal {
            None => Server::boot(name, parts, records, boot, now, effects).map(Running::Plain),
            Some(journal) => {
                journal.boot(records, now.wall);
                Journalled::boot(name, parts, (records, journal.digest), boot, now, effects)
                    .map(Running::Journalled)
            }
        };
        let server = server.unwrap_or_else(|error| panic!("{error}"));
        let loading = self.costs.work("record", self.records.count() as u64);
        self.process = Some(Process {
            server,
            queue: VecDeque::new(),
            workers: Workers::new(self.workers, now.mono + loading),
            serve_scheduled: false,
            wake: Wake::Unset,
            commit: None,
            committing: false,
            recovering_since: (self.epoch > 0).then_some(now.mono),
        });
        self.carry_out(Span::ZERO, around);
    }

    /// Runs queued jobs while a worker is free.
    fn serve(&mut self, around: &mut Surroundings<'_>) {
        while let Some(process) = &mut self.process
            && !process.queue.is_empty()
        {
            let free = process.workers.first_free().max(self.paused_until);
            if free > around.timeline.now() {
                if !std::mem::replace(&mut process.serve_scheduled, true) {
                    self.schedule(free, HostEvent::Serve, around.timeline);
                }
                return;
            }
            let job = process.queue.pop_front().expect("the queue is not empty");
            self.run(job, around);
        }
    }

    fn run(&mut self, job: Job, around: &mut Surroundings<'_>) {
        match job {
            Job::Request(flight, request) => {
                let cost = self.costs.request(request.kind());
                self.feed(Input::Request(Ticket(flight.0), request), cost, around);
            }
            Job::Wake => {
                let (now, cost) = (around.timeline.now(), self.costs.request("wake"));
                self.process.as_mut().expect("a job has a process").wake = Wake::Unset;
                self.feed(Input::Wake, cost, around);
                if self.repeated_timers.at(now).is_some() {
                    self.feed(Input::WakeAgain, cost, around);
                }
                let next =
                    self.process.as_ref().and_then(|process| process.server.server().next_wake());
                self.restless_wakes =
                    if next.is_some_and(|next| next <= now) { self.restless_wakes + 1 } else { 0 };
            }
        }
    }

    fn feed(&mut self, input: Input, cost: Span, around: &mut Surroundings<'_>) {
        let now = self.reading(around.timeline);
        let process = self.process.as_mut().expect("only a running server gets inputs");
        process.server.handle(now, input, &mut self.effects);
        self.carry_out(cost, around);
    }

    /// The machine has decided at once; what it sends leaves when the work would have been done.
    fn carry_out(&mut self, mut cost: Span, around: &mut Surroundings<'_>) {
        let now = around.timeline.now();
        let mut effects = std::mem::take(&mut self.effects);
        for effect in &effects {
            if let Effect::Work { kind, units } = effect {
                cost += self.costs.work(kind, *units);
            }
        }
        let done =
            self.process.as_mut().expect("only a running server works").workers.occupy(now, cost);
        let mut reload = false;
        for effect in effects.drain(..) {
            match effect {
                Effect::Commit(commit) => self.start_commit(commit, done, around),
                Effect::Answer(ticket, reply) => answer(Flight(ticket.0), reply.ok(), done, around),
                Effect::Reload => reload = true,
                Effect::OutboxReady => around.world.outbox_ready(around.timeline),
                Effect::Event(clock, event) => {
                    around.script.see_uncommitted(&event, now);
                    around.timeline.record(Some(clock), event);
                }
                Effect::Message(message) => around.world.deliver(message, around.timeline),
                Effect::Sample { family, member, sample } => {
                    around.timeline.metrics.record(family, member, now, sample)
                }
                Effect::Work { .. } => {}
            }
        }
        self.effects = effects;
        if reload { self.reload(around) } else { self.set_timer(done, around.timeline) }
    }

    fn reload(&mut self, around: &mut Surroundings<'_>) {
        let now = around.timeline.now();
        for job in self.process.take().into_iter().flat_map(|process| process.queue) {
            if let Job::Request(flight, _) = job {
                answer(flight, None, now, around);
            }
        }
        self.epoch += 1;
        self.boot(Boot::Reload, around);
    }

    fn set_timer(&mut self, done: Mono, timeline: &mut Timeline) {
        let now = timeline.now();
        let process = self.process.as_mut().expect("only a running server has timers");
        let due = process.server.server().next_wake().unwrap_or(Mono::MAX);
        if due > now
            && !process.committing
            && let Some(since) = process.recovering_since.take()
        {
            timeline.metrics.record(
                "server",
                "recovery",
                now,
                done.max(process.workers.first_free()) - since,
            );
        }
        let due = due.max(now);
        let lateness = self
            .late_timers
            .at(due)
            .map(|by| self.seed.with(due.micros() as u64).dice().span(Span::ZERO, by));
        // Work that is already due does not wait for a timer.
        let at = if due > now { due + lateness.unwrap_or_default() } else { now };
        let sooner = match process.wake {
            Wake::Unset => at < Mono::MAX,
            // A timer that is only running late is left to do so.
            Wake::At(planned) if due == now => {
                planned > now + self.late_timers.at(now).unwrap_or_default()
            }
            Wake::At(planned) => at < planned,
            Wake::Queued => false,
        };
        if sooner {
            process.wake = Wake::At(at);
            self.schedule(at, HostEvent::Wake, timeline);
        }
    }
}

/// `None` is a refusal to serve.
fn answer(flight: Flight, reply: Option<Reply>, leaves: Mono, around: &mut Surroundings<'_>) {
    if let Some(route) = around.world.route(flight) {
        around.timeline.answer(flight, route, leaves, reply);
    }
}
