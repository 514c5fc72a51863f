//! What `run`, `replay` and `load` share: one run, its trace and its report.

use std::path::PathBuf;

use super::Verdict;
use super::output::{self, Failure};
use super::trace::TraceFile;
use crate::check::{Strands, Violation};
use crate::events::Entry;
use crate::input::thresholds::Threshold;
use crate::input::{Document, InputError, Scenario};
use crate::report::files::{self, File};
use crate::report::story::Story;
use crate::report::{Chronicle, RunReport, ThresholdResult, terminal};
use crate::sim::Sim;
use crate::time::{Span, Time};
use crate::world::{Harness, Plan, RunResult};

/// How many faults, and how many other events, are told before a violation.
const STORY_LINES: usize = 12;
/// How many ways of failing get a story.
const STORIES_MAX: usize = 8;

#[derive(Clone, clap::Args)]
pub(super) struct OutputArgs {
    /// The folder for the report [default: one under reports/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write every event to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// A run that is over, whichever driver ran it.
pub(super) struct Finished {
    pub scenario: Scenario,
    pub report: RunReport,
    pub trace: Option<TraceFile>,
    result: RunResult,
    chronicle: Chronicle,
}

/// `amend` may add findings before the report is made.
pub(super) fn simulate(
    harness: &Harness,
    document: &Document,
    seed: u64,
    until: Time,
    args: &OutputArgs,
    amend: impl FnOnce(&mut RunResult) -> Result<(), Failure>,
) -> Result<Finished, Failure> {
    let prepared = harness.prepare(document, seed)?;
    let thresholds = Threshold::read_all(&prepared.scenario.document)?;
    output::notices(&prepared.notices);
    let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());

    let mut trace = args.trace.as_deref().map(TraceFile::create).transpose()?;
    let mut chronicle = Chronicle::new(&scenario.zone);
    let mut sim = Sim::new(prepared).observe_only(Strands::Game, |entry| chronicle.observe(entry));
    if let Some(trace) = &mut trace {
        sim = sim.observe(|entry| trace.write(entry));
    }
    let mut result = sim.run_until(until);
    amend(&mut result)?;
    let mut run = Finished::new(scenario, &plan, result, chronicle);
    run.report.judge(&thresholds, run.scenario.end);
    run.trace = trace;
    run.tell(|last, observer| {
        Sim::new(harness.prepare(document, seed)?).observe(observer).run_until(until.min(last));
        Ok(())
    })?;
    Ok(run)
}

impl Finished {
    /// `chronicle` has seen the whole trace.
    pub fn new(
        scenario: Scenario,
        plan: &Plan,
        result: RunResult,
        chronicle: Chronicle,
    ) -> Finished {
        let command = output::this_command();
        let report = RunReport { command, ..RunReport::new(&scenario, plan, &result) };
        Finished { scenario, report, trace: None, result, chronicle }
    }

    /// What a violation is about is known only afterwards, so its story takes a second pass: if
    /// there are any, `play` is asked to show the trace again, up to a time.
    pub fn tell(
        &mut self,
        play: impl FnOnce(Time, &mut dyn FnMut(&Entry)) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let firsts: Vec<_> = self.result.findings.first_of_each_cause().take(STORIES_MAX).collect();
        let Some(last) = firsts.iter().map(|found| found.at).max() else { return Ok(()) };
        let story =
            |found: &&Violation| Story::new(found.breach.subjects.clone(), found.at, STORY_LINES);
        let mut stories: Vec<Story> = firsts.iter().map(story).collect();
        play(last + Span::from_micros(1), &mut |entry| {
            stories.iter_mut().for_each(|story| story.observe(entry));
        })?;
        self.report.tell(firsts.into_iter().zip(&stories), &self.scenario.zone);
        Ok(())
    }

    /// The whole result, for the terminal.
    pub fn text(&self) -> String {
        terminal::run(&self.report, self.chronicle.brackets.terminal(), &self.scenario.zone)
    }

    pub fn files(&self) -> Vec<File> {
        files::of_run(&self.report, &self.result, &self.chronicle)
    }

    /// Thresholds that could not be judged.
    pub fn errors(&self) -> InputError {
        ThresholdResult::errors(&self.report.thresholds, Some(&self.scenario.document))
    }

    /// Writes every file, and prints the result whatever becomes of them.
    pub fn publish(
        mut self,
        args: OutputArgs,
        default_out: PathBuf,
        text: String,
    ) -> Result<Verdict, Failure> {
        let traced = self.trace.take().map(TraceFile::close).transpose();
        let folder = args.out.unwrap_or(default_out);
        output::publish(&folder, &self.files(), &self.report, (!args.json).then_some(text))?;
        traced?;
        output::conclude(self.report.ok, !self.result.ok(), self.errors())
    }
}
