//! `liveops load`.

mod target;

use std::path::PathBuf;

use self::target::{own_server, running_server, start_now, token};
use super::Verdict;
use super::output::{self, Failure};
use super::runtime::runtime;
use super::scenario_args::{ScenarioArgs, choose_seed};
use super::simulate::{Finished, OutputArgs};
use super::trace::TraceFile;
use crate::check::{Check, Findings, Judge, Needs};
use crate::events::{Digest, Entry};
use crate::input::LoadSection;
use crate::input::downloads::DownloadsSection;
use crate::input::thresholds::Threshold;
use crate::live::History;
use crate::live::load::{LoadTest, Loaded, Target};
use crate::random::Seed;
use crate::report::Chronicle;
use crate::time::{Span, Time};
use crate::world::{Clock, Harness, Prepared, Rerun, RunResult};

/// Load-test a real server with the scenario's players, and kill it as the plan says
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops load --set load.lasts=20s --out smoke
  liveops load --target http://127.0.0.1:7380 --token-file server.db.operator-token --set 'thresholds={}'")]
pub(super) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// By default the scenario's seed, or else a new one
    #[arg(long)]
    seed: Option<u64>,
    /// A running test server [default: start one on loopback, on DIR/server.db]
    #[arg(long, value_name = "URL")]
    target: Option<url::Url>,
    /// The file that holds the target's operator token [default: the variable LIVEOPS_TOKEN]
    #[arg(long, value_name = "FILE", requires = "target")]
    token_file: Option<PathBuf>,
    /// Go on though the target has players. Their profiles are overwritten and their rewards taken
    #[arg(long, requires = "target")]
    overwrite_players: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let written = args.scenario.load()?;
    let seed = choose_seed(args.seed, &written)?;
    let (mut document, duration) =
        (harness.explicit(&written, seed)?, harness.scenario(&written)?.duration());
    let thresholds = Threshold::read_all(&written)?;
    let section = written.read::<LoadSection>("load").and_then(|section| {
        let section = section.unwrap_or_default();
        section.speed(duration).map(|speed| (section, speed))
    });
    let (section, mut speed) = section.map_err(|problem| written.locate(problem.into()))?;
    let lasts = duration.scaled(1.0 / speed);
    let downloads: Option<DownloadsSection> = document.read("downloads")?;
    // The simulated network gives way to real downloads.
    document.remove("downloads");

    let default_out = || args.scenario.default_out(format_args!("load-{seed}"));
    let (out, runtime) = (args.output.out.clone().unwrap_or_else(default_out), runtime()?);
    let target = match &args.target {
        None => Target::Own(own_server(&document, &out)?),
        Some(url) => {
            let token = token(args.token_file.as_deref())?;
            let target = runtime.block_on(running_server(url, token, args.overwrite_players))?;
            speed = 1.0;
            start_now(&mut document, lasts)?;
            target
        }
    };
    let database =
        if let Target::Own(launch) = &target { Some(launch.database.clone()) } else { None };
    let mut trace = args.output.trace.as_deref().map(TraceFile::create).transpose()?;
    let Prepared { scenario, plan, world, models, checks, notices, .. } =
        harness.prepare(&document, seed)?;
    output::notices(&notices);
    output::note(format_args!(
        "seed {seed}: running {} of scenario in {}",
        scenario.duration(),
        Span::from_millis(lasts.millis())
    ));
    // Under the output folder, as a temporary one may be memory, where a sync costs nothing.
    let folder = out.join(format!("downloads-{}", std::process::id()));
    let downloads = downloads
        .filter(|_| section.downloaders > 0)
        .map(|section| (section, Seed(seed).named("downloads"), folder.clone()));
    let test = LoadTest {
        scenario: &scenario,
        section: &section,
        speed,
        plan: plan.clone(),
        world,
        models,
        target,
        downloads,
    };
    let loaded = runtime.block_on(test.run());
    let _ = std::fs::remove_dir_all(folder);
    let loaded = loaded.map_err(Failure::new)?;
    output::notices(&loaded.notices);

    let mut chronicle = Chronicle::new(&scenario.zone);
    let history = database.as_deref().map(History::open).transpose()?;
    let judged = |checks, until, observer: &mut dyn FnMut(&Entry)| {
        judge(harness, history.as_ref(), checks, &loaded, until, observer)
    };
    let (digest, mut findings) = judged(checks, Time::MAX, &mut |entry| {
        chronicle.observe(entry);
        trace.iter_mut().for_each(|trace| trace.write(entry));
    })?;
    findings.join(loaded.findings.clone());
    let (end, events, metrics) = (loaded.end.at, loaded.events, loaded.metrics.clone());
    let result = RunResult { seed, digest, end, events, findings, metrics, clock: Clock::Real };
    let mut run = Finished::new(scenario, &plan, result, chronicle);
    run.report.judge(&thresholds, run.scenario.start + lasts);
    run.trace = trace;
    run.tell(|until, observer| judged(Vec::new(), until, observer).map(drop))?;
    run.report.live.extend([
        ("kills".into(), loaded.kills.into()),
        ("kept_up".into(), loaded.kept_up.into()),
        ("speed".into(), speed.into()),
    ]);

    let calibrated = loaded
        .calibration
        .map(|text| output::save(&out.join("calibration.toml"), text))
        .transpose();
    let text = format!("kills   {}\n{}", loaded.kills, run.text());
    let verdict = run.publish(args.output, out, text);
    calibrated.and(verdict)
}

/// Judges what clients saw together with the server's journal. Without one, nothing is evaluated.
fn judge(
    harness: &Harness,
    history: Option<&History>,
    checks: Vec<Box<dyn Check>>,
    loaded: &Loaded,
    until: Time,
    observer: &mut dyn FnMut(&Entry),
) -> Result<(Digest, Findings), Failure> {
    let Some(history) = history else {
        return Ok((Digest::default(), Judge::new(checks, Needs::Journal).findings()));
    };
    let rerun = Rerun::new(harness, history.checkpoint()?, observer);
    let result = history.play(rerun.with_clients(checks, &loaded.seen), until, Some(loaded.end))?;
    Ok((result.digest, result.findings))
}
