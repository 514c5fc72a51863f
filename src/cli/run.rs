//! `liveops run`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::{ScenarioArgs, choose_seed};
use crate::events::Entry;
use crate::input::printable;
use crate::report::{RunReport, terminal};
use crate::sim::Sim;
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
    /// The folder for the report [default: reports/SCENARIO-SEED]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write every event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.scenario.load()?;
    let seed = choose_seed(args.seed, &document)?;
    let prepared = harness.prepare(&document, seed)?;
    prepared
        .notices
        .iter()
        .for_each(|notice| output::note(format_args!("note: {}", printable(notice))));
    let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());

    let mut trace = args.trace.as_deref().map(TraceFile::create).transpose()?;
    let mut sim = Sim::new(prepared);
    if let Some(trace) = &mut trace {
        sim = sim.observe(|entry| trace.write(entry));
    }
    let report = RunReport::new(&scenario, &plan, &sim.run());

    let path = args.out.unwrap_or_else(|| args.scenario.default_out(seed)).join("report.json");
    let saved = output::save_json(&path, &report);
    if args.json {
        output::print_json(&report)?;
    } else {
        output::print(terminal::run(&report, &scenario.zone))?;
    }
    saved?;
    trace.map(TraceFile::close).transpose()?;
    output::note(format_args!("wrote {}", path.display()));
    Ok(Verdict::of(report.ok))
}

/// Keeps its first error for the end, so that the run still gives its verdict.
struct TraceFile {
    path: PathBuf,
    file: io::Result<BufWriter<File>>,
}

impl TraceFile {
    fn create(path: &Path) -> Result<TraceFile, Failure> {
        let file = std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
            .and_then(|()| File::create(path))
            .map_err(|error| Failure::unwritable(path, error))?;
        Ok(TraceFile { path: path.to_owned(), file: Ok(BufWriter::with_capacity(1 << 16, file)) })
    }

    fn write(&mut self, entry: &Entry) {
        let Ok(file) = &mut self.file else { return };
        let written = serde_json::to_writer(&mut *file, entry).map_err(io::Error::from);
        if let Err(error) = written.and_then(|()| file.write_all(b"\n")) {
            self.file = Err(error);
        }
    }

    fn close(self) -> Result<(), Failure> {
        self.file
            .and_then(|mut file| file.flush())
            .map_err(|error| Failure::unwritable(&self.path, error))
    }
}
