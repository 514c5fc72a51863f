//! The load test's loop: it fires the world's timers on the real clock and carries out the plan.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use tokio::sync::mpsc::UnboundedReceiver;

use super::LoadError;
use super::calibration::Scrape;
use super::client::{CallError, Client};
use super::process::{Launch, News, Orders, Process};
use super::wire::{Inbound, Timer, Wire};
use crate::events::ServerEvent;
use crate::live::serve::Role;
use crate::live::{Acceleration, LiveClock};
use crate::time::{Mono, Span};
use crate::world::{Action, ModelInput, Models, Plan, Port, ServerFault, World};

/// In real time.
const OUTBOX_POLL: Span = Span::from_millis(20);
/// Answers and timers take turns in batches of this many, so that neither starves the sockets.
const AT_ONCE: usize = 256;

/// The test's own server.
pub(super) struct Own {
    pub launch: Launch,
    pub acceleration: Acceleration,
    pub connections: usize,
    pub process: Option<Process>,
    /// Counts processes, so that news of a dead one is known for what it is.
    pub number: u32,
    pub down_until: Mono,
    pub started: Instant,
    pub kills: u64,
}

pub(super) struct Generator {
    pub world: World,
    pub models: Models,
    pub wire: Wire,
    pub clock: LiveClock,
    pub speed: f64,
    pub plan: Plan,
    pub inbound: UnboundedReceiver<Inbound>,
    pub own: Option<Own>,
    /// Crashes that wait for a moment.
    pub traps: BTreeSet<usize>,
    /// The running server's metrics when it came up.
    pub first_scrape: Scrape,
    pub calm_since: Mono,
    pub events: u64,
}

/// Whether a load test can do this to a server that is its own or not.
pub(super) fn can_apply(action: &Action, has_moment: bool, own: bool) -> bool {
    match action {
        Action::Server(ServerFault::Crash { .. }) => own,
        _ if has_moment => false,
        Action::Server(ServerFault::Pause { .. }) => own,
        Action::Server(ServerFault::RepeatRequests { .. } | ServerFault::LoseReplies { .. }) => {
            true
        }
        Action::Server(_) => false,
        Action::Call(_) | Action::World { .. } => true,
    }
}

impl Generator {
    /// Runs until `done`, which is asked after each round, or until `end`.
    pub async fn run(
        &mut self,
        end: Mono,
        done: impl Fn(&Generator) -> bool,
    ) -> Result<(), LoadError> {
        let mut inbound = Vec::new();
        while !done(self) && self.wire.now < end {
            let next = self.wire.timers.first_key_value().map_or(end, |((at, _), _)| end.min(*at));
            let wait = self.clock.until(next);
            tokio::select! {
                biased;
                _ = self.inbound.recv_many(&mut inbound, AT_ONCE) => {}
                () = tokio::task::yield_now(), if wait.is_zero() => {}
                () = tokio::time::sleep(wait), if !wait.is_zero() => {}
            }
            self.fire_timers(self.clock.now().mono, end).await?;
            for message in inbound.drain(..) {
                self.events += 1;
                match message {
                    Inbound::Answer(flight, Ok(reply)) => {
                        self.world.answered(flight, reply, &mut self.wire)
                    }
                    Inbound::Answer(flight, Err(CallError::Unavailable(_))) => {
                        self.world.unanswered(flight, &mut self.wire)
                    }
                    Inbound::Answer(flight, Err(CallError::Rejected)) => {
                        self.wire.metrics.add("requests", "rejected", self.wire.now, 1);
                        self.world.unanswered(flight, &mut self.wire);
                    }
                    Inbound::Answer(_, Err(CallError::Wrong(what))) => return Err(LoadError(what)),
                    Inbound::Process(number, news) => self.hear(number, news).await?,
                }
            }
        }
        Ok(())
    }

    async fn fire_timers(&mut self, now: Mono, end: Mono) -> Result<(), LoadError> {
        while let Some(first) =
            self.wire.timers.first_entry().filter(|first| first.key().0 <= now.min(end))
        {
            let ((due, _), timer) = first.remove_entry();
            (self.wire.now, self.events) = (due, self.events + 1);
            match timer {
                Timer::World(cue) => {
                    self.wire.metrics.record(
                        "generator",
                        "lag",
                        due,
                        (now - due).scaled(1.0 / self.speed),
                    );
                    if let Some(visit) = self.world.cue(cue, &mut self.wire) {
                        self.tell_models(&visit);
                    }
                }
                Timer::Model(timer) => self.tell_models(&timer),
                Timer::Step(step) => self.carry_out(step).await?,
                Timer::Restart => self.start_server().await?,
                Timer::Resume => self.signal(Signal::CONT),
                Timer::PollOutbox => {
                    self.world.outbox_ready(&mut self.wire);
                    self.wire.set(now + OUTBOX_POLL.scaled(self.speed), Timer::PollOutbox);
                }
            }
        }
        self.wire.now = self.wire.now.max(now);
        Ok(())
    }

    async fn carry_out(&mut self, index: usize) -> Result<(), LoadError> {
        let (step, action) = self.plan.steps[index].clone();
        let until = self.wire.after(action.lasts());
        self.calm_since = self.calm_since.max(until);
        self.wire.emit(step.injected(index, action.lasts()).into());
        match action {
            Action::Server(ServerFault::Crash { .. }) => self.kill(until).await?,
            Action::Server(ServerFault::Pause { .. }) => {
                self.signal(Signal::STOP);
                self.wire.set(until, Timer::Resume);
            }
            Action::Server(ServerFault::RepeatRequests { share, .. }) => {
                self.wire.repeated_requests.cast(until, share)
            }
            Action::Server(ServerFault::LoseReplies { share, .. }) => {
                self.wire.lost_replies.cast(until, share)
            }
            Action::Server(_) => unreachable!("such steps are not scheduled"),
            Action::Call(request) => self.world.operate(request, &mut self.wire),
            Action::World { instruction, .. } => {
                self.world.instruct(&*instruction, &mut self.wire);
                self.tell_models(&ModelInput::Instruction(instruction));
            }
        }
        Ok(())
    }

    pub fn tell_models(&mut self, input: &ModelInput) {
        self.models.handle(self.wire.now, input, &mut self.wire.metrics);
        let output = std::mem::take(&mut self.models.output);
        output.timers.into_iter().for_each(|it| self.wire.set(it.at, Timer::Model(it.input())));
        output.entries.into_iter().for_each(|entry| self.wire.emit(entry.event));
    }

    fn signal(&self, signal: Signal) {
        self.own.iter().flat_map(|own| &own.process).for_each(|process| process.signal(signal));
    }

    async fn kill(&mut self, until: Mono) -> Result<(), LoadError> {
        let own = self.own.as_mut().expect("only our own server is killed");
        own.down_until = own.down_until.max(until);
        self.wire.set(own.down_until, Timer::Restart);
        if let Some(process) = own.process.take() {
            (own.number, own.kills, self.wire.client) = (own.number + 1, own.kills + 1, None);
            process.end(Signal::KILL).await?;
            self.wire.emit(ServerEvent::Crashed.into());
        }
        Ok(())
    }

    pub async fn start_server(&mut self) -> Result<(), LoadError> {
        let Some(own) = self
            .own
            .as_mut()
            .filter(|own| own.process.is_none() && own.down_until <= self.wire.now)
        else {
            return Ok(());
        };
        let time =
            |step: &usize| (*step, Mono::ZERO + (self.plan.steps[*step].0.time - self.wire.start));
        let orders =
            Orders { acceleration: own.acceleration, traps: self.traps.iter().map(time).collect() };
        let (inbound, number) = (self.wire.inbound.clone(), own.number);
        own.started = Instant::now();
        let tell = move |news| drop(inbound.send(Inbound::Process(number, news)));
        own.process = Some(Process::start(&own.launch, &orders, tell).await?);
        Ok(())
    }

    /// Waits for the first boot, before any timer has run.
    pub async fn await_server(&mut self) -> Result<(), LoadError> {
        match self.inbound.recv().await {
            Some(Inbound::Process(number, news)) => self.hear(number, news).await,
            _ => unreachable!("nothing has been sent yet"),
        }
    }

    async fn hear(&mut self, number: u32, news: News) -> Result<(), LoadError> {
        let Some(own) = self.own.as_ref().filter(|own| own.number == number) else { return Ok(()) };
        match news {
            News::Listening(address) => {
                let token = Role::Operator.token(&own.launch.database)?;
                let client = Client::new(address, &token, own.connections)
                    .ok_or_else(|| LoadError("the token is damaged".into()))?;
                if number > 0 {
                    self.wire.metrics.record(
                        "server",
                        "recovery",
                        self.wire.now,
                        own.started.elapsed().into(),
                    );
                    self.calm_since = self.calm_since.max(self.wire.now);
                }
                self.connect(client).await;
                Ok(())
            }
            News::Tripped(step) => {
                self.traps.remove(&step);
                self.carry_out(step).await
            }
            News::Exited => {
                let log = std::fs::read_to_string(&own.launch.log).unwrap_or_default();
                let last = log
                    .lines()
                    .rfind(|line| line.starts_with("error: "))
                    .unwrap_or("no error is logged");
                Err(LoadError(format!(
                    "the server stopped by itself; {} says: {last}",
                    own.launch.log.display()
                )))
            }
        }
    }

    pub async fn connect(&mut self, client: Client) {
        self.wire.client = Some(Arc::new(client));
        self.first_scrape = self.scrape().await;
    }

    /// Empty if the server does not answer at once, as when it is paused.
    pub async fn scrape(&self) -> Scrape {
        let page = async { self.wire.client.as_ref()?.get("/metrics").await.ok() };
        let page = tokio::time::timeout(Duration::from_millis(250), page).await;
        Scrape::parse(&page.ok().flatten().unwrap_or_default())
    }
}
