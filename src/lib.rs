//! Deterministic simulation and load tests for the parts of an online game that run on a schedule.

pub mod activity;
pub mod championship;
#[cfg(feature = "harness")]
pub mod check;
pub mod download;
pub mod events;
pub mod lookup;
pub mod machine;
pub mod random;
pub mod schedule;
pub mod server;
pub mod time;
