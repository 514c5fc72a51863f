//! `liveops run`.

use super::Verdict;
use super::output::Failure;
use super::scenario_args::{ScenarioArgs, choose_seed};
use super::simulate::{OutputArgs, simulate};
use crate::report::terminal;
use crate::time::Time;
use crate::world::Harness;

/// Simulate a scenario with one seed
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  liveops run sims/launch-week.toml --seed 7 --set players.count=500"
)]
pub(super) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// By default the scenario's seed, or else a new one
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.scenario.load()?;
    let seed = choose_seed(args.seed, &document)?;
    let run = simulate(harness, &document, seed, Time::MAX, &args.output, |_| Ok(()))?;
    let text = terminal::run(&run.report, &run.scenario.zone);
    run.publish(args.output, args.scenario.default_out(seed), text)
}
