//! Deterministic simulation and load tests for the parts of an online game that run on a schedule.
//!
//! Game logic is written as machines that do no I/O. The simulator runs them on a virtual clock with
//! seeded players and faults, and `live` runs the same machines on tokio and SQLite.
//!
//! | To | Start at |
//! |---|---|
//! | test a story, step by step | [`Rehearsal`] |
//! | run one seed, or search many | [`sim::Sim`], [`sim::Sweep`] |
//! | plug in your own code | [`world::Harness`] |
//! | add an activity type, a schedule form or combat rules | [`activity::Handler`], [`schedule::Parser`], [`championship::Battle`] |
//! | add a system, with its state, players and invariants | [`world::System`], [`machine::Part`], [`world::Behaviour`], [`check::Check`] |
//! | get the whole command line | [`cli::main`] |
//! | embed the server, or replay its journal | [`live::serve::LiveServer`], [`live::History`] |
//! | use one system alone | [`schedule::Chain`], [`activity::Calendar`], [`championship::Qualifier`], [`championship::Cup`], [`live::fetch::Fetcher`] |

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the full build finds what no feature uses")
)]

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
mod rehearsal;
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

#[cfg(feature = "harness")]
pub use rehearsal::Rehearsal;
