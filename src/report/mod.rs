//! What people and programs read after a run.
//!
//! Any driver gets there the same way: it shows each line of its trace to a [`Chronicle`], makes a
//! [`RunReport`] of its result, and saves what [`files::of_run`] returns.

pub mod bracket;
mod chronicle;
#[cfg(feature = "cli")]
pub(crate) mod compare;
pub(crate) mod explain;
mod file;
pub mod files;
mod hdr;
mod histogram;
mod junit;
mod measures;
mod page;
mod run;
pub(crate) mod story;
mod sweep;
pub(crate) mod terminal;
mod thresholds;
mod units;
#[cfg(feature = "cli")]
pub(crate) mod vary;

pub use chronicle::Chronicle;
pub(crate) use file::FORMAT;
pub use file::read_report;
pub use histogram::HistogramSummary;
pub use measures::{Measures, SeriesSummary};
pub(crate) use page::of_table as table_page;
pub use run::{RunReport, Told};
pub use story::Line;
pub use sweep::{Scope, Shard, SweepReport};
pub use thresholds::{Outcome, ThresholdResult};
#[cfg(feature = "cli")]
pub(crate) use units::counted;
