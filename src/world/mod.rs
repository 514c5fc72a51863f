//! Everything around the server: players, the operator, the wallet and the plan of faults.
//! The simulator and the load test drive the same world.

pub mod activity;
mod behaviour;
pub mod championship;
mod clients;
mod courier;
pub mod download;
mod draft;
mod harness;
mod plan;
mod population;
mod port;
mod result;
mod server_faults;
mod setup;
mod society;
mod swarm;
mod tally;

pub use behaviour::{Answer, Behaviour, Crowd, Model, Player, Stage};
pub use draft::Draft;
pub use harness::{Harness, Parts, Prepared, System};
pub use plan::{Action, Moment, Phase, Plan, Step, Verbs};
pub use port::{Cue, Flight, Port, Route};
pub use result::{Clock, RunResult};
pub use server_faults::ServerFault;
pub use setup::{Rates, Setup};
pub use society::World;
pub use tally::{Failure, SlowSeed, Tally};
