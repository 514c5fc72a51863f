//! What `run` and `replay` share: one simulation, its trace and its report.

use std::path::PathBuf;

use super::Verdict;
use super::output::{self, Failure};
use super::trace::TraceFile;
use crate::check::Violation;
use crate::input::{Document, Scenario};
use crate::report::RunReport;
use crate::report::story::Story;
use crate::sim::Sim;
use crate::time::{Span, Time};
use crate::world::{Harness, RunResult};

/// How many faults, and how many other events, are told before a violation.
const STORY_LINES: usize = 12;
/// How many ways of failing get a story.
const STORIES_MAX: usize = 8;

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// The folder for the report [default: reports/NAME-SEED]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write every event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

pub(super) struct Simulated {
    pub scenario: Scenario,
    pub report: RunReport,
    trace: Option<TraceFile>,
}

/// `amend` may add findings before the report is made.
pub(super) fn simulate(
    harness: &Harness,
    document: &Document,
    seed: u64,
    until: Time,
    args: &OutputArgs,
    amend: impl FnOnce(&mut RunResult) -> Result<(), Failure>,
) -> Result<Simulated, Failure> {
    let prepared = harness.prepare(document, seed)?;
    output::notices(&prepared.notices);
    let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());

    let mut trace = args.trace.as_deref().map(TraceFile::create).transpose()?;
    let mut sim = Sim::new(prepared);
    if let Some(trace) = &mut trace {
        sim = sim.observe(|entry| trace.write(entry));
    }
    let mut result = sim.run_until(until);
    amend(&mut result)?;
    let mut report = RunReport::new(&scenario, &plan, &result);

    // What a violation is about is known only afterwards, so its story takes a second run.
    let firsts: Vec<_> = result.findings.first_of_each_cause().take(STORIES_MAX).collect();
    if let Some(last) = firsts.last() {
        let story =
            |found: &&Violation| Story::new(found.breach.subjects.clone(), found.at, STORY_LINES);
        let mut stories: Vec<Story> = firsts.iter().map(story).collect();
        Sim::new(harness.prepare(document, seed)?)
            .observe(|entry| stories.iter_mut().for_each(|story| story.observe(entry)))
            .run_until(until.min(last.at + Span::from_micros(1)));
        report.tell(firsts.into_iter().zip(&stories), &scenario.zone);
    }
    Ok(Simulated { scenario, report, trace })
}

impl Simulated {
    /// Prints the result, whatever becomes of the files.
    pub fn publish(
        self,
        args: OutputArgs,
        default_out: PathBuf,
        text: String,
    ) -> Result<Verdict, Failure> {
        let path = args.out.unwrap_or(default_out).join("report.json");
        let saved = output::save_json(&path, &self.report);
        if args.json { output::print_json(&self.report) } else { output::print(text) }?;
        saved?;
        self.trace.map(TraceFile::close).transpose()?;
        output::note(format_args!("wrote {}", path.display()));
        Ok(Verdict::of(self.report.ok))
    }
}
