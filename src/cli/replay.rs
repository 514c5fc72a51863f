//! `liveops replay`.

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::ScenarioArgs;
use super::simulate::{OutputArgs, simulate};
use crate::input::{Document, IncidentNote, Problem};
use crate::report::terminal;
use crate::sim::{DETERMINISTIC, Sim, compare_runs};
use crate::time::Time;
use crate::world::Harness;

/// Run an incident again and tell its story; exit 1 while the bug is there
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  liveops replay sims/incidents/A2.toml --set design.scheduler=standard",
    mut_arg("scenario", |arg| arg.value_name("FILE").help("An incident file"))
)]
pub(super) struct Args {
    #[command(flatten)]
    file: ScenarioArgs,
    /// Stop at this time, in the scenario's zone
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.file.load()?;
    let note = IncidentNote::read(&document).map_err(|problem| document.locate(problem.into()))?;
    let seed = saved_seed(&document)?;
    let until = time_option(harness, &document, "--until", args.until.as_deref())?;
    let run = simulate(harness, &document, seed, until, &args.output, |result| {
        if note.as_ref().is_some_and(|note| note.invariant == DETERMINISTIC.name) {
            compare_runs(result, &Sim::new(harness.prepare(&document, seed)?).run_until(until));
        }
        Ok(())
    })?;
    if let Some(note) = note.filter(|_| args.file.set.is_empty() && args.until.is_none())
        && note.digest != run.report.digest
    {
        output::note(format_args!(
            "note: this run's digest is {} and the saved one is {}: the build or the file has changed",
            run.report.digest,
            crate::input::printable(&note.digest),
        ));
    }
    let text = terminal::replay(&run.report, &run.scenario.zone);
    run.publish(args.output, args.file.default_out(seed), text)
}

pub(super) fn saved_seed(document: &Document) -> Result<u64, Failure> {
    let missing =
        || Problem::at("seed", "is missing").help("give an incident file, or add --set seed=N");
    Ok(document
        .seed()
        .and_then(|seed| seed.ok_or_else(missing))
        .map_err(|problem| document.locate(problem.into()))?)
}

/// An option's time in the scenario's zone; without it, the end of time.
pub(super) fn time_option(
    harness: &Harness,
    document: &Document,
    option: &str,
    text: Option<&str>,
) -> Result<Time, Failure> {
    let Some(text) = text else { return Ok(Time::MAX) };
    let scenario = harness.scenario(document).map_err(|problem| document.locate(problem.into()))?;
    let time = scenario.time(option, text)?;
    if time < scenario.start {
        let help = format!("the run starts at {}", scenario.zone.show(scenario.start));
        return Err(Problem::at(option, "is before the start").help(help).into());
    }
    Ok(time)
}
