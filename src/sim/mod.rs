//! The simulator: the same machines, on a virtual clock.

mod costs;
mod host;
mod kernel;
pub mod naive;
pub mod network;
mod panics;
mod queue;
mod run;
mod script;
mod timeline;

pub use kernel::Kernel;
pub use run::Sim;
