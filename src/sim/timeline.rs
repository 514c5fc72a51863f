//! The kernel with the trace: what every simulated component schedules on and reports to.

use super::Kernel;
use crate::events::{Entry, Event, Metrics};
use crate::input::Scenario;
use crate::machine::{Records, Reply, Request};
use crate::random::Random;
use crate::time::{Mono, Span, Time};
use crate::world::{Cue, Flight, Port, Route, Spell};

/// The server's own timers and its store share one connection, which no client has.
pub(super) const SERVER: u64 = u64::MAX;

/// A repeated request arrives up to this long after the first.
const REPEAT_DELAY_MAX: Span = Span::from_secs(3);

// A whole word for the tag keeps copies aligned, which spares the processor a stall an event.
#[repr(u64)]
pub(super) enum Happening {
    World(Cue),
    Arrive(Flight, Request),
    Reply(Flight, Reply),
    Refuse(Flight),
    /// Void once the process of this epoch has died.
    Host {
        epoch: u32,
        event: HostEvent,
    },
    Step(u32),
    UndoClockStep(Span),
    Restore(Box<(Records, Span)>),
    Stop,
}

#[derive(Clone, Copy)]
pub(super) enum HostEvent {
    Boot,
    /// A worker is free, or a pause is over.
    Serve,
    Wake,
    ClockNoticed,
    Durable,
    Acknowledge {
        ok: bool,
    },
}

pub(super) struct Timeline {
    pub kernel: Kernel<Happening>,
    pub start: Time,
    pub metrics: Metrics,
    /// The trace, as far as it has not been handed on.
    pub entries: Vec<Entry>,
    pub repeated_requests: Spell<f64>,
    pub lost_replies: Spell<f64>,
}

impl Timeline {
    pub fn new(kernel: Kernel<Happening>, scenario: &Scenario) -> Timeline {
        Timeline {
            kernel,
            start: scenario.start,
            metrics: Metrics::new(scenario.duration()),
            entries: Vec::new(),
            repeated_requests: Spell::default(),
            lost_replies: Spell::default(),
        }
    }

    /// True time.
    #[inline]
    pub fn time(&self) -> Time {
        self.kernel.now().after(self.start)
    }

    pub fn mono_at(&self, time: Time) -> Mono {
        Mono::ZERO + (time - self.start)
    }

    #[inline]
    pub fn record(&mut self, clock: Option<Time>, event: Event) {
        self.entries.push(Entry { at: self.time(), clock, event });
    }

    /// Takes a commit's events, each with its game time.
    pub fn record_all(&mut self, events: &mut Vec<(Time, Event)>) {
        let at = self.time();
        self.entries.extend(events.drain(..).map(|(clock, event)| Entry {
            at,
            clock: Some(clock),
            event,
        }));
    }

    /// Sends the server's answer, which leaves at `leaves`, back to the client.
    pub fn answer(&mut self, flight: Flight, route: Route, leaves: Mono, reply: Option<Reply>) {
        if self.lost_replies.at(leaves).is_some_and(|share| route.luck.with(1).dice().chance(share))
        {
            return;
        }
        let happening =
            reply.map_or(Happening::Refuse(flight), |reply| Happening::Reply(flight, reply));
        self.kernel.schedule(leaves + route.latency, route.connection, happening);
    }
}

impl Port for Timeline {
    fn now(&self) -> Mono {
        self.kernel.now()
    }

    fn schedule(&mut self, at: Mono, connection: u64, cue: Cue) {
        self.kernel.schedule(at, connection, Happening::World(cue));
    }

    fn send(&mut self, flight: Flight, route: Route, request: &Request) {
        let arrives = self.now() + route.latency;
        self.kernel.schedule(arrives, route.connection, Happening::Arrive(flight, request.clone()));
        if let Some(share) = self.repeated_requests.at(self.now()) {
            let mut dice = route.luck.with(2).dice();
            if dice.chance(share) {
                let again = arrives + dice.log_span(Span::ZERO, REPEAT_DELAY_MAX);
                self.kernel.schedule(
                    again,
                    route.connection,
                    Happening::Arrive(flight, request.clone()),
                );
            }
        }
    }

    fn emit(&mut self, event: Event) {
        self.record(None, event);
    }

    fn metrics(&mut self) -> &mut Metrics {
        &mut self.metrics
    }
}
