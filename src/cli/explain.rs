//! `liveops explain`.

use super::Verdict;
use super::output::{self, Failure};
use super::recording::{Recording, stop_time};
use super::scenario_args::ScenarioArgs;
use crate::check::Subject;
use crate::events::PlayerId;
use crate::input::printable;
use crate::report::explain::{Explainer, Question};
use crate::time::Span;
use crate::world::{Harness, SAME_HISTORY};

/// Say how one activity, player or asset stands, and which events led there
///
/// With none named, it takes the one that the first violation is about.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  liveops explain scenario.toml --set seed=7 --activity 1001
  liveops explain scenario.toml --set seed=7 --player 42 --at '2027-03-04 00:00'",
    mut_arg("scenario", |arg| arg.default_value(None).required(true).value_name("FILE").help("An incident file, a server's database, or a scenario with a seed"))
)]
pub(super) struct Args {
    #[command(flatten)]
    file: ScenarioArgs,
    /// Why is this activity open or closed?
    #[arg(long, value_name = "N", conflicts_with_all = ["player", "asset"])]
    activity: Option<u64>,
    /// How did this player fare?
    #[arg(long, value_name = "N")]
    player: Option<u64>,
    /// Where did the time of this asset's slowest download go? --player narrows it
    #[arg(long, value_name = "NAME")]
    asset: Option<String>,
    /// As of this time, in the scenario's zone [default: the end]
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let recording = Recording::open(&args.file)?;
    let scenario = recording.scenario(harness)?;
    let at = stop_time(&scenario, "--at", &args.at)?;
    // Times are shown to the second, so what is shown as happening at `at` is included.
    let until = at + Span::from_secs(1);
    let named = [
        args.activity.map(Subject::Activity),
        args.player.map(|id| Subject::Player(PlayerId(id))),
        args.asset.map(|name| Subject::Asset(name.into())),
    ];
    let question = match Question::about(&Vec::from_iter(named.into_iter().flatten())) {
        Some(question) => question,
        None => {
            let violations = recording.play(harness, until, |_| {})?.findings.violations;
            let implied =
                violations.iter().find_map(|found| Question::about(&found.breach.subjects));
            implied.ok_or_else(|| {
                Failure::new("no violation names a subject; give --activity, --player or --asset")
            })?
        }
    };
    let mut explainer = Explainer::new(question.clone());
    let findings = recording.play(harness, until, |entry| explainer.observe(entry))?.findings;
    if let Some(diverged) =
        findings.violations.iter().find(|found| found.invariant == SAME_HISTORY.name)
    {
        let when = scenario.zone.show(diverged.at);
        return Err(Failure::new(format!(
            "what happened from {when} on is not known: {}",
            diverged.breach.message
        )));
    }
    let at = at.min(scenario.end);
    let unknown = || {
        Failure::new(printable(&format!("there is no {question} up to {}", scenario.zone.show(at))))
    };
    output::print(explainer.answer(at, &scenario).ok_or_else(unknown)?)?;
    Ok(Verdict::Held)
}
