//! Files that users write, turned into checked values.

pub mod activities;
pub mod championship;
mod document;
pub mod downloads;
mod file;
mod incident;
mod load;
pub mod manifest;
mod problem;
mod scenario;
mod sections;
pub mod table;
pub mod thresholds;

pub use document::{Document, decode};
pub use file::read_file;
pub use incident::{INCIDENT_FORMAT, IncidentNote};
pub use load::{LoadSection, Rate};
pub use problem::{InputError, Problem, printable};
pub use scenario::Scenario;
pub use sections::{Design, FaultProfile, FaultsSection, PlayersSection, ServerSection};
