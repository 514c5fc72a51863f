//! Deterministic simulation and load tests for the parts of an online game that run on a schedule.

pub mod activity;
pub mod championship;
#[cfg(feature = "harness")]
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod download;
pub mod events;
#[cfg(feature = "harness")]
pub mod input;
#[cfg(feature = "live")]
pub mod live;
pub mod lookup;
pub mod machine;
pub mod random;
#[cfg(feature = "harness")]
pub mod report;
pub mod schedule;
pub mod server;
#[cfg(feature = "sim")]
pub mod sim;
#[cfg(feature = "harness")]
mod standard;
pub mod time;
#[cfg(feature = "harness")]
pub mod world;
