//! The world's port in a load test: real timers, and requests that really leave.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::client::{CallError, Client};
use super::process::News;
use crate::events::{Entry, Event, Metrics};
use crate::machine::{Reply, Request};
use crate::random::Random;
use crate::time::{Mono, Span, Time};
use crate::world::{Cue, Flight, ModelInput, Port, Route, Spell};

/// What reaches the generator from its tasks.
pub(super) enum Inbound {
    Answer(Flight, Result<Reply, CallError>),
    /// From the server process with this number.
    Process(u32, News),
}

pub(super) enum Timer {
    World(Cue),
    Model(ModelInput),
    Step(usize),
    Restart,
    Resume,
    /// A real server does not say when its outbox has messages.
    PollOutbox,
}

pub(super) struct Wire {
    /// While a timer is handled, the time at which it was due. So latency counts from when a
    /// request should have left, however late the generator runs.
    pub now: Mono,
    pub start: Time,
    pub timers: BTreeMap<(Mono, u64), Timer>,
    pub scheduled: u64,
    /// `None` while the server is down.
    pub client: Option<Arc<Client>>,
    pub timeout: Duration,
    pub inbound: UnboundedSender<Inbound>,
    pub metrics: Metrics,
    /// What clients saw, if there will be a journal to judge it with.
    pub seen: Option<Vec<Entry>>,
    pub repeated_requests: Spell<f64>,
    pub lost_replies: Spell<f64>,
}

impl Wire {
    pub fn set(&mut self, at: Mono, timer: Timer) {
        self.scheduled += 1;
        self.timers.insert((at.max(self.now), self.scheduled), timer);
    }

    pub fn time(&self) -> Time {
        self.now.after(self.start)
    }

    pub fn after(&self, span: Span) -> Mono {
        self.now + span
    }
}

impl Port for Wire {
    fn now(&self) -> Mono {
        self.now
    }

    fn schedule(&mut self, at: Mono, _connection: u64, cue: Cue) {
        self.set(at, Timer::World(cue));
    }

    fn send(&mut self, flight: Flight, route: Route, request: &Request) {
        self.metrics.add("requests", "arrived", self.now, 1);
        let mut dice = route.luck.dice();
        let mut strikes =
            |spell: Spell<f64>| spell.at(self.now).is_some_and(|share| dice.chance(share));
        let (repeated, lost) = (strikes(self.repeated_requests), strikes(self.lost_replies));
        for _ in 0..=u8::from(repeated) {
            let (client, request, inbound, timeout) =
                (self.client.clone(), request.clone(), self.inbound.clone(), self.timeout);
            tokio::spawn(async move {
                let answer = match client {
                    Some(client) => tokio::time::timeout(timeout, client.send(&request)).await,
                    None => Ok(Err(CallError::Unavailable("the server is down".into()))),
                };
                // The world has its own time-out, and the generator may have finished.
                if let (Ok(answer), false) = (answer, lost) {
                    let _ = inbound.send(Inbound::Answer(flight, answer));
                }
            });
        }
    }

    fn emit(&mut self, event: Event) {
        let at = self.time();
        if let Some(seen) = &mut self.seen {
            seen.push(Entry::outside(at, event));
        }
    }

    fn metrics(&mut self) -> &mut Metrics {
        &mut self.metrics
    }
}
