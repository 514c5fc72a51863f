//! Everything around the server: players, the operator, the wallet and the plan of faults.
//! The simulator and the load test drive the same world.

pub mod activity;
mod arrivals;
mod behaviour;
pub mod championship;
mod clients;
mod courier;
pub mod download;
mod draft;
mod harness;
mod ledger;
mod plan;
mod population;
mod port;
mod rerun;
mod result;
mod schema;
mod script;
mod server_faults;
mod setup;
mod society;
mod spell;
mod swarm;
mod tally;

pub use behaviour::{Answer, Behaviour, Crowd, Model, Player, Stage};
pub use draft::Draft;
pub use harness::{Harness, Parts, Prepared, System};
pub use ledger::{Discrepancy, Handouts, Mismatch};
pub use plan::{Action, Moment, Phase, Plan, Step, Verbs};
pub use port::{Cue, Flight, Port, Route};
pub use rerun::{Checkpoint, Rerun, SAME_HISTORY, Stretch};
pub use result::{Clock, RunResult};
pub use script::Script;
pub use server_faults::ServerFault;
pub use setup::{Rates, Setup};
pub use society::World;
pub use spell::Spell;
pub use tally::{Failure, SlowSeed, Tally};
