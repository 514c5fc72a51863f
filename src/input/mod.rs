//! Files that users write, turned into checked values.

pub mod championship;
mod document;
pub mod downloads;
mod file;
pub mod manifest;
mod problem;
mod scenario;
mod sections;
pub mod table;

pub use document::{Document, decode};
pub use file::read_file;
pub use problem::{InputError, Problem, printable};
pub use scenario::Scenario;
pub use sections::{Design, FaultProfile, FaultsSection, PlayersSection, ServerSection};
