//! What people and programs read after a run.

pub mod bracket;
mod file;
mod histogram;
mod run;
pub mod story;
mod sweep;
pub mod terminal;

pub use file::{FORMAT, read_report};
pub use histogram::HistogramSummary;
pub use run::{RunReport, SeriesSummary, Told};
pub use sweep::{Scope, Shard, SweepReport};
