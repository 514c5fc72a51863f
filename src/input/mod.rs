//! Files that users write, turned into checked values.

pub(crate) mod activities;
pub(crate) mod championship;
mod decode;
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
mod toml_limits;

pub(crate) use decode::decode;
pub use document::Document;
pub(crate) use file::read_file;
pub(crate) use incident::INCIDENT_FORMAT;
pub use incident::IncidentNote;
pub(crate) use load::LoadSection;
pub use load::Rate;
pub(crate) use problem::printable;
pub use problem::{InputError, Problem};
pub use scenario::Scenario;
pub use sections::{Design, FaultProfile, FaultsSection, PlayersSection, ServerSection};
