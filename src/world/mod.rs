//! Everything around the server: players, the operator, the wallet and the plan of faults.
//! The simulator and the load test drive the same world.

pub(crate) mod activity;
mod arrivals;
mod behaviour;
pub(crate) mod championship;
mod clients;
mod courier;
pub mod download;
mod draft;
mod extensions;
mod harness;
mod ledger;
mod models;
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

pub use behaviour::{Answer, Behaviour, Crowd, Player};
pub use draft::Draft;
pub use harness::{Harness, Parts, Prepared, System};
pub(crate) use ledger::{Discrepancy, Handouts};
pub use models::{Model, Stage};
pub(crate) use models::{ModelInput, Models};
pub use plan::{Action, Moment, Phase, Plan, Step, Verbs};
pub(crate) use port::{Cue, Flight, Port, Route};
pub(crate) use rerun::{Checkpoint, Rerun, SAME_HISTORY, Stretch};
pub use result::{Clock, RunResult};
pub(crate) use script::Script;
pub use server_faults::ServerFault;
pub use setup::{Rates, Setup};
pub(crate) use society::World;
pub(crate) use spell::Spell;
pub use tally::{Failure, SlowSeed, Tally};
