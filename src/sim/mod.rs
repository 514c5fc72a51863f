//! The simulator: the same machines, on a virtual clock.

mod audience;
mod backdrop;

mod game;
mod halt;
mod host;
mod journal;
mod kernel;
pub(crate) mod naive;
pub mod network;
mod panics;
mod queue;
mod run;

mod shrink;
mod sweep;
mod timeline;

pub use kernel::Kernel;
pub use run::Sim;
pub use shrink::{Incident, SHRINK_RUNS_MAX};
pub use sweep::Sweep;
pub(crate) use sweep::{DETERMINISTIC, compare_runs};
