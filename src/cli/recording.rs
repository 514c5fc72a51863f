//! What `replay` and `explain` take: an incident file, or a live server's database.

use super::dates_args::time_option;
use super::output::Failure;
use super::scenario_args::ScenarioArgs;
use crate::events::Entry;
use crate::input::{Document, Problem, Scenario};
use crate::live::{History, is_database};
use crate::sim::Sim;
use crate::time::Time;
use crate::world::{Handouts, Harness, Rerun, RunResult};

pub(super) enum Recording {
    Incident { document: Document, seed: u64 },
    Database(History),
}

impl Recording {
    pub fn open(args: &ScenarioArgs) -> Result<Recording, Failure> {
        if is_database(&args.scenario) {
            if !args.set.is_empty() {
                return Err(Problem::at(
                    "--set",
                    "a database is replayed as it ran, and takes no overrides",
                )
                .into());
            }
            return Ok(Recording::Database(History::open(&args.scenario)?));
        }
        let document = args.load()?;
        let missing =
            || Problem::at("seed", "is missing").help("give an incident file, or add --set seed=N");
        let seed = document.seed().and_then(|seed| seed.ok_or_else(missing));
        Ok(Recording::Incident {
            seed: seed.map_err(|problem| document.locate(problem.into()))?,
            document,
        })
    }

    /// For a database, it starts and ends where the journal does.
    pub fn scenario(&self, harness: &Harness) -> Result<Scenario, Failure> {
        let read = |document: &Document| {
            harness.scenario(document).map_err(|problem| document.locate(problem.into()))
        };
        Ok(match self {
            Recording::Incident { document, .. } => read(document)?,
            Recording::Database(history) => {
                let (start, end) = history.extent()?;
                Scenario { start, end, ..read(&history.scenario()?)? }
            }
        })
    }

    /// Runs everything before `until`.
    pub fn play(
        &self,
        harness: &Harness,
        until: Time,
        observer: impl FnMut(&Entry),
    ) -> Result<RunResult, Failure> {
        match self {
            Recording::Incident { document, seed } => {
                Ok(Sim::new(harness.prepare(document, *seed)?).observe(observer).run_until(until))
            }
            Recording::Database(history) => play_journal(history, harness, until, None, observer),
        }
    }
}

pub(super) fn play_journal(
    history: &History,
    harness: &Harness,
    until: Time,
    handouts: Option<&mut Handouts>,
    observer: impl FnMut(&Entry),
) -> Result<RunResult, Failure> {
    let rerun = Rerun::new(harness, history.checkpoint()?, observer).counting(handouts);
    Ok(history.play(rerun, until, None)?)
}

/// Where an option stops the run; without it, at the end of time.
pub(super) fn stop_time(
    scenario: &Scenario,
    option: &str,
    text: &Option<String>,
) -> Result<Time, Problem> {
    let time = time_option(option, text, &scenario.zone)?.unwrap_or(Time::MAX);
    if time < scenario.start {
        let help = format!("the run starts at {}", scenario.zone.show(scenario.start));
        return Err(Problem::at(option, "is before the start").help(help));
    }
    Ok(time)
}
