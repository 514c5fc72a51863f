//! `liveops explain`.

use super::Verdict;
use super::output::{self, Failure};
use super::recording::{Recording, time_option};
use super::scenario_args::ScenarioArgs;
use crate::events::PlayerId;
use crate::input::printable;
use crate::report::explain::{Explainer, Question};
use crate::time::Span;
use crate::world::Harness;

/// Say how one activity, player or asset stands, and which events led there
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  liveops explain server.db --activity 1001\n  \
        liveops explain sims/launch-week.toml --set seed=7 --player 42 --at '2027-03-04 00:00'",
    mut_arg("scenario", |arg| arg.default_value(None).required(true).value_name("FILE").help("An incident file, or a server's database")),
    group = clap::ArgGroup::new("subject").required(true).multiple(true)
)]
pub(super) struct Args {
    #[command(flatten)]
    file: ScenarioArgs,
    /// Why is this activity open or closed?
    #[arg(long, value_name = "N", group = "subject", conflicts_with_all = ["player", "asset"])]
    activity: Option<u64>,
    /// How did this player fare?
    #[arg(long, value_name = "N", group = "subject")]
    player: Option<u64>,
    /// Where did the time of this asset's slowest download go? --player narrows it
    #[arg(long, value_name = "NAME", group = "subject")]
    asset: Option<String>,
    /// As of this time, in the scenario's zone [default: the end]
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let (question, subject) = match (args.activity, args.asset, args.player) {
        (Some(id), ..) => (Question::Activity(id), format!("activity {id}")),
        (_, Some(name), player) => (
            Question::Asset(name.as_str().into(), player.map(PlayerId)),
            format!("request for {}", printable(&name)),
        ),
        (.., player) => {
            let id = player.expect("one of the three is required");
            (Question::Player(PlayerId(id)), format!("player {id}"))
        }
    };
    let recording = Recording::open(&args.file)?;
    let scenario = recording.scenario(harness)?;
    let at = time_option(&scenario, "--at", args.at.as_deref())?;
    let mut explainer = Explainer::new(question);
    // Times are shown to the second, so what is shown as happening at `at` is included.
    recording.play(harness, at + Span::from_secs(1), |entry| explainer.observe(entry))?;
    let at = at.min(scenario.end);
    let unknown =
        || Failure::new(format!("there is no {subject} up to {}", scenario.zone.show(at)));
    output::print(explainer.answer(at, &scenario).ok_or_else(unknown)?)?;
    Ok(Verdict::Held)
}
