//! `liveops load`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::{ScenarioArgs, choose_seed};
use super::serve::runtime;
use super::simulate::{Finished, OutputArgs};
use super::trace::TraceFile;
use crate::check::{Check, End, Judge, Needs};
use crate::events::Entry;
use crate::input::downloads::DownloadsSection;
use crate::input::thresholds::Threshold;
use crate::input::{Document, LoadSection, Problem, read_file};
use crate::live::load::{Client, Launch, LoadTest, Target};
use crate::live::{History, LiveClock, Store};
use crate::random::Seed;
use crate::report::Chronicle;
use crate::server::{ServerCall, ServerReply};
use crate::time::{Span, Time};
use crate::world::{Clock, Harness, Prepared, Rerun, RunResult};

/// Load-test a real server with the scenario's players, and kill it as the plan says
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  liveops load sims/load-smoke.toml --out smoke\n  \
    liveops load sims/load-ramp.toml --target http://127.0.0.1:7380 --token-file server.db.operator-token")]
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

    let (out, runtime) = (
        args.output
            .out
            .clone()
            .unwrap_or_else(|| args.scenario.default_out(format_args!("load-{seed}"))),
        runtime()?,
    );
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
    let Prepared { scenario, plan, world, checks, notices, .. } =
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
        judge(harness, history.as_ref(), checks, &loaded.seen, (until, loaded.end), observer)
    };
    let verdicts = judged(checks, Time::MAX, &mut |entry| {
        chronicle.observe(entry);
        trace.iter_mut().for_each(|trace| trace.write(entry));
    })?;
    let mut result =
        RunResult { seed, events: loaded.events, metrics: loaded.metrics.clone(), ..verdicts };
    result.findings.join(loaded.findings.clone());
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
    seen: &[Entry],
    (until, end): (Time, End),
    observer: &mut dyn FnMut(&Entry),
) -> Result<RunResult, Failure> {
    let Some(history) = history else {
        let (findings, metrics) = (
            Judge::new(checks, Needs::Journal).findings(),
            crate::events::Metrics::new(Span::ZERO),
        );
        return Ok(RunResult {
            seed: 0,
            digest: Default::default(),
            end: end.at,
            events: 0,
            findings,
            metrics,
            clock: Clock::Real,
        });
    };
    let mut rerun = Rerun::new(harness, history.checkpoint()?, observer).with_clients(checks, seen);
    let stored = if history.feed(&mut rerun, until)? { Some(history.records()?) } else { None };
    Ok(rerun.finish(stored.as_ref(), end))
}

/// Makes a new database in `out`. Only one that a load test made is replaced.
fn own_server(document: &Document, out: &Path) -> Result<Launch, Failure> {
    let (database, scenario, log) =
        (out.join("server.db"), out.join("server.toml"), out.join("server.log"));
    Store::create_scratch(&database).map_err(|error| {
        Problem::in_file(database.display(), error).help("choose another --out")
    })?;
    output::save(&scenario, document.keys().to_string())?;
    output::save(&log, "")?;
    Ok(Launch { program: std::env::current_exe().map_err(Failure::new)?, scenario, database, log })
}

fn token(file: Option<&Path>) -> Result<String, Problem> {
    let missing = |_| {
        Problem::at("--target", "needs its operator's token")
            .help("add --token-file DB.operator-token, or set LIVEOPS_TOKEN")
    };
    let token = match file {
        Some(file) => String::from_utf8_lossy(&read_file(file, 1)?).into_owned(),
        None => std::env::var("LIVEOPS_TOKEN").map_err(missing)?,
    };
    Ok(token.trim().to_owned())
}

async fn running_server(
    url: &url::Url,
    token: String,
    overwrite_players: bool,
) -> Result<Target, Failure> {
    let problem = |cause: &dyn ToString| Problem::at("--target", cause.to_string());
    let place = url
        .host_str()
        .zip(url.port_or_known_default())
        .filter(|_| url.scheme() == "http" && url.path() == "/");
    let (host, port) = place
        .ok_or_else(|| problem(&"is not the address of a server").help("write http://HOST:PORT"))?;
    let addresses: Vec<SocketAddr> =
        format!("{host}:{port}").to_socket_addrs().map_err(|error| problem(&error))?.collect();

    let mut failure = problem(&"has no address");
    for address in addresses {
        let client = Client::new(address, &token, 1)
            .ok_or_else(|| problem(&"its token is not plain text"))?;
        match tokio::time::timeout(
            std::time::Duration::from_secs(10),
            client.call(ServerCall::Status {}),
        )
        .await
        {
            Ok(Ok(Ok(ServerReply::Status { players: players @ 1.., .. })))
                if !overwrite_players =>
            {
                let cause = format!(
                    "has {players} players; the test would overwrite their profiles and take their rewards"
                );
                return Err(problem(&cause)
                    .help("use a new server, or add --overwrite-players")
                    .into());
            }
            Ok(Ok(_)) => return Ok(Target::Running { address, token }),
            Ok(Err(error)) => failure = problem(&error),
            Err(_) => failure = problem(&"does not answer"),
        }
    }
    Err(failure.into())
}

/// A server that is already running keeps its own clock and calendar, so the plan does not apply.
fn start_now(document: &mut Document, lasts: Span) -> Result<(), Problem> {
    if document.remove("at").is_some() {
        output::note(
            "note: the plan's steps are left out, and no invariant is evaluated, with --target",
        );
    }
    document.set("start", (LiveClock::wall() + Span::from_millis(200)).to_string())?;
    document.set("duration", lasts.to_string())
}
