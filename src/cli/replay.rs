//! `liveops replay`.

use std::path::PathBuf;

use super::Verdict;
use super::output::{self, Failure};
use super::recording::{Recording, play_journal, stop_time};
use super::scenario_args::ScenarioArgs;
use super::simulate::{Finished, OutputArgs, simulate};
use super::trace::TraceFile;
use crate::input::table::read_ledger;
use crate::input::{Document, IncidentNote, Problem, Scenario, printable};
use crate::live::History;
use crate::report::{Chronicle, terminal};
use crate::sim::{DETERMINISTIC, Sim, compare_runs};
use crate::time::Time;
use crate::world::{Discrepancy, Handouts, Harness, Plan};

/// `--json` and the report have them all.
const DISCREPANCIES_SHOWN: usize = 20;

/// Run an incident or a server's journal again, and tell its story; exit 1 while the bug is there
#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  liveops sweep --seeds 0..2 --set design.scheduler=A6 --out hunt   # exits 1
  liveops replay hunt/incidents/*.toml                              # exits 1
  liveops replay hunt/incidents/*.toml --set design.scheduler=standard",
    mut_arg("scenario", |arg| arg.default_value(None).required(true).value_name("FILE").help("An incident file, or a server's database"))
)]
pub(super) struct Args {
    #[command(flatten)]
    file: ScenarioArgs,
    /// Stop at this time, in the scenario's zone
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Compare a database with what the wallet really granted: a CSV file with a `key` column
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let recording = Recording::open(&args.file)?;
    let scenario = recording.scenario(harness)?;
    let until = stop_time(&scenario, "--until", &args.until)?;
    let (run, ledger) = match &recording {
        Recording::Incident { .. } if args.ledger.is_some() => {
            return Err(
                Problem::at("--ledger", "goes with a server's database, not an incident").into()
            );
        }
        Recording::Incident { document, seed } => {
            (incident(&args, harness, document, *seed, until)?, String::new())
        }
        Recording::Database(history) => database(&args, harness, history, scenario, until)?,
    };
    let text = ledger + &terminal::replay(&run.report, &run.scenario.zone);
    let default_out = args.file.default_out("replay");
    run.publish(args.output, default_out, text)
}

fn incident(
    args: &Args,
    harness: &Harness,
    document: &Document,
    seed: u64,
    until: Time,
) -> Result<Finished, Failure> {
    let note = IncidentNote::read(document)?;
    let run = simulate(harness, document, seed, until, &args.output, |result| {
        if note.as_ref().is_some_and(|note| note.invariant == DETERMINISTIC.name) {
            compare_runs(result, &Sim::new(harness.prepare(document, seed)?).run_until(until));
        }
        Ok(())
    })?;
    if let Some(note) = note.filter(|_| args.file.set.is_empty() && args.until.is_none())
        && note.digest != run.report.digest
    {
        output::note(format_args!(
            "note: this run's digest is {} and the saved one is {}: the build or the file has changed",
            run.report.digest,
            printable(&note.digest),
        ));
    }
    Ok(run)
}

fn database(
    args: &Args,
    harness: &Harness,
    history: &History,
    scenario: Scenario,
    until: Time,
) -> Result<(Finished, String), Failure> {
    let granted = args.ledger.as_deref().map(read_ledger).transpose()?;
    let mut handouts = granted.as_ref().map(|_| Handouts::default());
    let mut trace = args.output.trace.as_deref().map(TraceFile::create).transpose()?;
    let mut chronicle = Chronicle::new(&scenario.zone);
    let mut result = play_journal(history, harness, until, handouts.as_mut(), |entry| {
        chronicle.observe(entry);
        trace.iter_mut().for_each(|trace| trace.write(entry));
    })?;
    let compare = |(handouts, granted): (Handouts, _)| {
        handouts.compare(&granted, result.end, &mut result.findings)
    };
    let discrepancies = handouts.zip(granted).map(compare);

    let mut run = Finished::new(scenario, &Plan::default(), result, chronicle);
    run.trace = trace;
    run.report.live.insert("journal".into(), true.into());
    run.tell(|until, observer| play_journal(history, harness, until, None, observer).map(drop))?;
    run.report
        .live
        .extend(discrepancies.iter().map(|found| ("ledger".into(), serde_json::json!(found))));
    Ok((run, discrepancies.as_deref().map(ledger_text).unwrap_or_default()))
}

fn ledger_text(discrepancies: &[Discrepancy]) -> String {
    let mut text = format!("ledger  {} grants are not as they should be\n", discrepancies.len());
    for Discrepancy { kind, key, finding, .. } in discrepancies.iter().take(DISCREPANCIES_SHOWN) {
        text += &format!("  {}  {}: {finding}\n", <&str>::from(kind), printable(key));
    }
    if discrepancies.len() > DISCREPANCIES_SHOWN {
        text += "  (report.json lists the rest)\n";
    }
    text + "\n"
}
