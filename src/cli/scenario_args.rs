//! The arguments of every command that takes a scenario.

use std::path::{Path, PathBuf};

use super::output::{Failure, command_line};
use crate::input::{Document, Problem};

/// What `init` writes.
pub(super) const DEFAULT_SCENARIO: &str = "scenario.toml";

#[derive(clap::Args)]
pub(super) struct ScenarioArgs {
    /// A scenario file
    #[arg(default_value = DEFAULT_SCENARIO)]
    pub scenario: PathBuf,
    /// Override a key, such as players.count=500
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl ScenarioArgs {
    pub fn load(&self) -> Result<Document, Failure> {
        if self.scenario == Path::new(DEFAULT_SCENARIO) && !self.scenario.exists() {
            let help = format!("name a scenario, or write one with: {}", command_line(["init"]));
            return Err(Problem::in_file(DEFAULT_SCENARIO, "is not in this folder")
                .help(help)
                .into());
        }
        Ok(Document::load_with(&self.scenario, &self.set)?)
    }

    /// Where results go without `--out`.
    pub fn default_out(&self, suffix: impl std::fmt::Display) -> PathBuf {
        let name = self.scenario.file_stem().unwrap_or_default().to_string_lossy();
        PathBuf::from("reports").join(format!("{name}-{suffix}"))
    }
}

/// The seed given, or else the scenario's, or else a new one that is short enough to type.
pub(super) fn choose_seed(given: Option<u64>, document: &Document) -> Result<u64, Failure> {
    let in_file = document.seed().map_err(|problem| document.locate(problem.into()))?;
    given.or(in_file).map_or_else(draw_seed, Ok)
}

pub(super) fn draw_seed() -> Result<u64, Failure> {
    getrandom::u32()
        .map(u64::from)
        .map_err(|error| Failure::new(format!("cannot draw a seed: {error}")))
}
