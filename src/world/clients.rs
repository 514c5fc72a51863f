//! Requests in flight: time-outs, retries, and latency counted from the first intent to send.

use std::collections::VecDeque;

use super::population::{Population, STAFF};
use super::port::{Cue, Due, Flight, Port, Route, Turn};
use crate::machine::Request;
use crate::random::{Dice, Random, Seed};
use crate::time::{Mono, Span};

const RETRY_FIRST: Span = Span::from_secs(1);
const RETRY_MAX: Span = Span::from_mins(5);

/// Who is waiting for an answer.
#[derive(Clone, Copy, Debug)]
#[repr(u64)]
pub(super) enum Waiter {
    /// A login, after which every behaviour takes its turn.
    Visit {
        number: u32,
    },
    /// A first login, after which this timer runs.
    Turn(Turn),
    Behaviour {
        behaviour: u16,
        dice: Dice,
    },
    Courier,
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Persistence {
    Once,
    WhilePatient,
    Forever,
}

#[derive(Debug)]
pub(super) struct Pending {
    pub request: Request,
    pub player: u32,
    pub waiter: Waiter,
    pub persistence: Persistence,
    pub luck: Seed,
    pub intended: Mono,
    pub attempts: u32,
}

struct Slot {
    /// Changes whenever an attempt ends, so late and repeated answers find nothing.
    generation: u32,
    route: Route,
    pending: Option<Pending>,
}

pub(super) struct Clients {
    pub population: Population,
    slots: Vec<Slot>,
    free: Vec<u32>,
    /// All attempts have one time-out, so they expire in order and share a single timer.
    deadlines: VecDeque<(Mono, Flight)>,
    timer_set: bool,
    /// How much faster than real time the scenario's clock runs. Time-outs, back-off and latency
    /// are about a real server, so they stay in real time.
    pub speed: f64,
}

impl Clients {
    pub fn new(population: Population) -> Clients {
        Clients {
            population,
            slots: Vec::new(),
            free: Vec::new(),
            deadlines: VecDeque::new(),
            timer_set: false,
            speed: 1.0,
        }
    }

    pub fn begin(&mut self, pending: Pending, port: &mut dyn Port) {
        let latency = self.population.latency(pending.player);
        let route = Route { connection: pending.player.into(), latency, luck: pending.luck };
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, route, pending: None });
            self.slots.len() as u32 - 1
        });
        let entry = &mut self.slots[slot as usize];
        (entry.route, entry.pending) = (route, Some(pending));
        self.attempt(slot, port);
    }

    pub fn attempt(&mut self, slot: u32, port: &mut dyn Port) {
        let entry = &mut self.slots[slot as usize];
        let pending = entry.pending.as_mut().expect("a retry keeps its slot");
        pending.attempts += 1;
        entry.route.luck = pending.luck.with(pending.attempts.into());
        let flight = Flight(u64::from(entry.generation) << 32 | u64::from(slot));
        port.send(flight, entry.route, &pending.request);
        self.deadlines
            .push_back((port.now() + self.population.section.timeout.scaled(self.speed), flight));
        self.set_timer(port);
    }

    pub fn is_idle(&self) -> bool {
        self.free.len() == self.slots.len()
    }

    /// `None` once the client has stopped waiting for this attempt.
    pub fn route(&self, flight: Flight) -> Option<Route> {
        let entry = &self.slots[flight.0 as u32 as usize];
        (entry.generation == (flight.0 >> 32) as u32).then_some(entry.route)
    }

    /// Ends a request that was answered.
    pub fn answered(&mut self, flight: Flight, port: &mut dyn Port) -> Option<Pending> {
        let slot = self.end_attempt(flight)?;
        Some(self.release(slot, port))
    }

    /// Plans a retry, or returns the request if its sender gives up.
    pub fn failed(&mut self, flight: Flight, port: &mut dyn Port) -> Option<Pending> {
        let slot = self.end_attempt(flight)?;
        let Slot { route, pending, .. } = &self.slots[slot as usize];
        let (pending, now) = (pending.as_ref()?, port.now());
        let keeps_trying = match pending.persistence {
            Persistence::Once => false,
            Persistence::WhilePatient => {
                now - pending.intended < self.population.section.patience.scaled(self.speed)
            }
            Persistence::Forever => true,
        };
        port.metrics().add("requests", "failed", now, 1);
        if keeps_trying {
            let wait = backoff(pending.attempts, route.luck).scaled(self.speed);
            port.schedule(now + wait, route.connection, Cue(Due::Retry { slot }));
            return None;
        }
        if pending.player != STAFF {
            port.metrics().add("requests", "abandoned", now, 1);
        }
        Some(self.release(slot, port))
    }

    /// The next attempt whose time is up. Call it until it gives `None`.
    pub fn timed_out(&mut self, port: &mut dyn Port) -> Option<Flight> {
        if let Some((_, flight)) =
            self.deadlines.pop_front_if(|(deadline, _)| *deadline <= port.now())
        {
            return Some(flight);
        }
        self.timer_set = false;
        self.set_timer(port);
        None
    }

    fn set_timer(&mut self, port: &mut dyn Port) {
        if let (false, Some((deadline, _))) = (self.timer_set, self.deadlines.front()) {
            self.timer_set = true;
            port.schedule(*deadline, STAFF.into(), Cue(Due::Timeouts));
        }
    }

    fn end_attempt(&mut self, flight: Flight) -> Option<u32> {
        self.route(flight)?;
        let slot = flight.0 as u32;
        let generation = &mut self.slots[slot as usize].generation;
        *generation = generation.wrapping_add(1);
        while self.deadlines.front().is_some_and(|(_, flight)| self.route(*flight).is_none()) {
            self.deadlines.pop_front();
        }
        Some(slot)
    }

    /// A request that is given up counts too, with the time spent on it: dropping it would flatter.
    fn release(&mut self, slot: u32, port: &mut dyn Port) -> Pending {
        let pending = self.slots[slot as usize].pending.take().expect("an attempt has a request");
        self.free.push(slot);
        let now = port.now();
        port.metrics().record(
            "request",
            pending.request.kind(),
            now,
            (now - pending.intended).scaled(1.0 / self.speed),
        );
        pending
    }
}

pub(super) fn backoff(failures: u32, luck: Seed) -> Span {
    let longest = (RETRY_FIRST * (1 << failures.saturating_sub(1).min(16))).min(RETRY_MAX);
    luck.with(0).dice().span(longest / 2, longest)
}
