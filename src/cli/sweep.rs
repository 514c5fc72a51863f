//! `liveops sweep`.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::{ScenarioArgs, draw_seed};
use crate::events::Digest;
use crate::input::thresholds::Threshold;
use crate::input::{Document, Problem};
use crate::report::{Scope, SeriesSummary, Shard, SweepReport, ThresholdResult, files, terminal};
use crate::sim::{Sim, Sweep};
use crate::time::Span;
use crate::world::{self, Harness, Tally};

const JOBS_MAX: usize = 1_024;

/// The first Ctrl-C ends the search, and the second the shrinking.
static SEARCH_STOPPED: AtomicBool = AtomicBool::new(false);
static SHRINK_STOPPED: AtomicBool = AtomicBool::new(false);

/// Run many seeds; shrink and save each distinct failure
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  liveops sweep --seeds 0..10
  liveops sweep --seeds 0..2 --set design.scheduler=A6 --out hunt   # exits 1",
    group = clap::ArgGroup::new("extent").required(true)
)]
pub(super) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The seeds to run; B is left out
    #[arg(long, value_name = "A..B", value_parser = parse_seeds, group = "extent")]
    seeds: Option<Range<u64>>,
    /// Run new seeds for this long, such as 10m
    #[arg(long = "for", value_name = "TIME", group = "extent")]
    lasting: Option<Span>,
    /// How many seeds run at once [default: one a core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run every Nth seed from the Kth on, with K from 0; `merge` joins the shards
    #[arg(long, value_name = "K/N", conflicts_with = "lasting")]
    shard: Option<Shard>,
    /// The folder for the report and incidents [default: reports/NAME-sweep-A]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.scenario.load()?;
    let mut seeds =
        args.seeds.clone().map_or_else(|| draw_seed().map(|first| first..u64::MAX), Ok)?;
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    // Its files are read once, so an edit during a night's search cannot reach the shrinking.
    let (first, inlined) = harness.prepare_and_inline(&document, seeds.start)?;
    let mut sweep =
        Sweep::new(harness, &inlined, seeds.clone()).shard(shard.index.into(), shard.count.into());
    if let Some(jobs) = args.jobs {
        Problem::unless_within("--jobs", jobs.get(), 1..=JOBS_MAX)?;
        sweep = sweep.jobs(jobs);
    }
    let thresholds = Threshold::read_all(&document)?;
    output::notices(&first.notices);
    let out = args.out.clone().unwrap_or_else(|| {
        let shard = args.shard.map_or(String::new(), |shard| format!("-shard-{}", shard.index));
        args.scenario.default_out(format_args!("sweep-{}{shard}", seeds.start))
    });
    // Found out now, and not after a night's search.
    std::fs::create_dir_all(&out).map_err(|error| Failure::unwritable(&out, error))?;

    // If the program already has a handler, that one decides what Ctrl-C does.
    let _ =
        ctrlc::set_handler(|| SHRINK_STOPPED.store(SEARCH_STOPPED.swap(true, Relaxed), Relaxed));
    let (mut tally, series) = search(&sweep, args.lasting)?;
    let interrupted = args.lasting.is_none() && tally.seeds < sweep.size();
    if args.lasting.is_some() {
        seeds.end = seeds.start + tally.seeds;
    }
    if !tally.failures.is_empty() {
        output::note(format_args!("shrinking each kind of failure: {}", tally.failures.len()));
    }
    let incidents = sweep.shrink(&mut tally, &SHRINK_STOPPED)?;
    let saved = (tally.failures.iter_mut().zip(incidents))
        .try_for_each(|(failure, incident)| save_incident(&out, failure, &incident.text()));

    let scope = Scope {
        scenario: format!("{:016x}", Digest::of(&inlined.keys().to_string())),
        arguments: output::scenario_arguments(&args.scenario.scenario, &args.scenario.set),
        calibrated: first.scenario.server.calibrated,
        build: Sim::new(first).run().digest.to_string(),
        range: [seeds.start, seeds.end],
        shard,
    };
    let mut report = SweepReport::new(tally, series, scope, interrupted);
    report.judge(&thresholds);
    saved.and(publish(&report, Some(&document), &out, args.json))
}

fn search(
    sweep: &Sweep<'_>,
    lasting: Option<Span>,
) -> Result<(Tally, Vec<SeriesSummary>), Failure> {
    const UNPOISONED: &str = "adding numbers does not panic";
    let (bar, template) = match lasting {
        Some(_) => (ProgressBar::no_length(), "{spinner} {human_pos} seeds in {elapsed} {msg}"),
        None => (
            ProgressBar::new(sweep.size()),
            "{wide_bar} {human_pos}/{human_len} seeds, {eta} left {msg}",
        ),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    let (started, failed) = (Instant::now(), AtomicU64::new(0));
    let series = Mutex::new(Vec::new());
    let tally = sweep.search_inlined(|result| {
        SeriesSummary::gather(&mut series.lock().expect(UNPOISONED), &result.metrics);
        if !result.ok() {
            bar.set_message(format!("({} failed)", failed.fetch_add(1, Relaxed) + 1));
        }
        bar.inc(1);
        !SEARCH_STOPPED.load(Relaxed)
            && lasting.is_none_or(|lasting| started.elapsed() < lasting.to_duration())
    });
    bar.finish_and_clear();
    let (tally, seconds) = (tally?, started.elapsed().as_secs_f64());
    output::note(format_args!(
        "ran {} seeds in {seconds:.1} s, {:.0} a second",
        tally.seeds,
        tally.seeds as f64 / seconds
    ));
    Ok((tally, series.into_inner().expect(UNPOISONED)))
}

pub(super) fn save_incident(
    out: &Path,
    failure: &mut world::Failure,
    text: &str,
) -> Result<(), Failure> {
    let kind = format!("{} {}", failure.invariant, failure.cause);
    let words: Vec<&str> = kind
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    // The fingerprint keeps apart causes whose plain words are the same.
    let name =
        format!("{:.80}-{:04x}-{}.toml", words.join("-"), Digest::of(&kind) as u16, failure.seed);
    let path = out.join("incidents").join(name);
    failure.incident = path.display().to_string();
    output::save(&path, text)
}

/// Prints the result, whatever becomes of the files.
pub(super) fn publish(
    report: &SweepReport,
    document: Option<&Document>,
    out: &Path,
    json: bool,
) -> Result<Verdict, Failure> {
    let files = files::of_sweep(report, |words| output::command_line(words.iter().copied()));
    let text = (!json).then(|| terminal::sweep(report, output::replay_command));
    output::publish(out, &files, report, text)?;
    let errors = ThresholdResult::errors(&report.thresholds, document);
    output::conclude(report.ok, !report.failures.is_empty(), errors)
}

fn parse_seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let parse =
        |(first, end): (&str, &str)| Some(first.trim().parse().ok()?..end.trim().parse().ok()?);
    (text.split_once("..").and_then(parse))
        .filter(|seeds| !seeds.is_empty())
        .ok_or("write A..B with A below B, such as 0..1000")
}
