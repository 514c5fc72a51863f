//! What the world needs from its driver.

use crate::events::{Event, Metrics};
use crate::machine::Request;
use crate::random::{Dice, Seed};
use crate::time::{Mono, Span};

/// The simulator or the load generator, as the world sees it.
pub trait Port {
    /// Time since the scenario's start.
    fn now(&self) -> Mono;
    /// Hands the cue back at `at`. Cues of one connection that are due together keep their order.
    fn schedule(&mut self, at: Mono, connection: u64, cue: Cue);
    /// Sends one attempt at a request. The driver may answer it once, many times or never.
    fn send(&mut self, flight: Flight, route: Route, request: &Request);
    fn emit(&mut self, event: Event);
    fn metrics(&mut self) -> &mut Metrics;
}

/// One attempt at a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flight(pub u64);

/// How an attempt travels.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub connection: u64,
    /// One way. It is fixed for a connection, so requests arrive in order.
    pub latency: Span,
    /// Decides what the network does to this attempt.
    pub luck: Seed,
}

/// A timer of the world, opaque to the driver.
#[derive(Debug)]
pub struct Cue(pub(super) Due);

#[derive(Debug)]
#[repr(u64)]
pub(super) enum Due {
    Visit {
        player: u32,
        number: u32,
    },
    /// A visit at the scenario's rate; the draw picks the player.
    Arrival {
        draw: u64,
    },
    Turn(Turn),
    Retry {
        slot: u32,
    },
    Timeouts,
    Poll,
}

/// A behaviour's timer for one player.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub player: u32,
    pub behaviour: u16,
    pub token: u64,
    pub dice: Dice,
}
