//! What people and programs read after a run.

pub mod bracket;
mod run;
pub mod terminal;

pub use run::{FORMAT, HistogramSummary, RunReport, SeriesSummary};
