//! The simulator: the same machines, on a virtual clock.

mod costs;
mod host;
mod kernel;
pub mod naive;
pub mod network;
mod panics;
mod queue;
mod run;

mod shrink;
mod sweep;
mod timeline;

pub use kernel::Kernel;
pub use run::Sim;
pub use shrink::{Incident, SHRINK_RUNS_MAX, shrink};
pub use sweep::{DETERMINISTIC, SEED_VARIABLE, Sweep, compare_runs};
