//! `liveops run`.

use std::path::PathBuf;

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::{ScenarioArgs, choose_seed};
use super::simulate::{Finished, OutputArgs, simulate};
use super::trace::TraceFile;
use crate::input::thresholds::Threshold;
use crate::input::{Document, InputError, Problem, printable};
use crate::report::vary::{Varied, VaryReport};
use crate::time::Time;
use crate::world::Harness;

const VALUES_MAX: usize = 64;

/// Simulate a scenario with one seed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops run --seed 7 --set players.count=500
  liveops run scenario.toml --seed 7 --vary server.workers=1,2,4")]
pub(super) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// By default the scenario's seed, or else a new one
    #[arg(long)]
    seed: Option<u64>,
    /// Run once for each value of a key, and set the results side by side; traces are numbered
    #[arg(long, value_name = "KEY=A,B,C", value_parser = Variation::parse)]
    vary: Option<Variation>,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone)]
struct Variation {
    key: String,
    values: Vec<String>,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.scenario.load()?;
    let seed = choose_seed(args.seed, &document)?;
    if let Some(variation) = &args.vary {
        return vary(&args, variation, harness, &document, seed);
    }
    let run = args.simulate(harness, &document, seed, &args.output, &[])?;
    let text = run.text();
    run.publish(args.output, args.scenario.default_out(seed), text)
}

fn vary(
    args: &Args,
    variation: &Variation,
    harness: &Harness,
    document: &Document,
    seed: u64,
) -> Result<Verdict, Failure> {
    let Variation { key, values } = variation;
    // A wrong last value is found now, and not after all the other runs.
    let documents = values.iter().map(|value| variation.apply(value, harness, document, seed));
    let documents: Vec<Document> = documents.collect::<Result<_, _>>()?;
    let default_out = || args.scenario.default_out(format_args!("{seed}-vary"));
    let out = args.output.out.clone().unwrap_or_else(default_out);

    let (mut runs, mut errors, mut saved) = (Vec::new(), Vec::new(), Ok(()));
    for (number, (value, document)) in (1..).zip(values.iter().zip(&documents)) {
        let assignment = format!("{key}={value}");
        output::note(format_args!("running {}", printable(&assignment)));
        let numbered = |path: &PathBuf| {
            path.with_extension(number.to_string())
                .with_added_extension(path.extension().unwrap_or_default())
        };
        let output =
            OutputArgs { trace: args.output.trace.as_ref().map(numbered), ..args.output.clone() };
        let mut run = args.simulate(harness, document, seed, &output, &["--set", &assignment])?;
        run.trace.take().map(TraceFile::close).transpose()?;
        let plain = value.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let folder = format!("{number}-{plain:.40}");
        saved = saved.and_then(|()| output::save_all(&out.join(&folder), &run.files()));
        errors.extend(run.errors().0);
        runs.push(Varied::new(value.clone(), folder, run.report));
    }
    errors.dedup();

    let command = args.command(seed, &["--vary", &format!("{key}={}", values.join(","))]);
    let report = VaryReport::new(seed, key.clone(), command, runs);
    let text = (!args.output.json).then(|| report.text());
    output::publish(&out, &report.files(), &report, text).and(saved)?;
    let broken = report.runs.iter().any(|run| !run.report.findings.violations.is_empty());
    output::conclude(report.ok, broken, InputError(errors))
}

impl Args {
    /// `options` are those that turned the command's scenario into `document`.
    fn simulate(
        &self,
        harness: &Harness,
        document: &Document,
        seed: u64,
        output: &OutputArgs,
        options: &[&str],
    ) -> Result<Finished, Failure> {
        let mut run = simulate(harness, document, seed, Time::MAX, output, |_| Ok(()))?;
        run.report.command = self.command(seed, options);
        Ok(run)
    }

    /// With the seed, and without the options that only say where results go.
    fn command(&self, seed: u64, options: &[&str]) -> String {
        let scenario = output::scenario_arguments(&self.scenario.scenario, &self.scenario.set);
        let words = ["run"].into_iter().chain(scenario.iter().map(String::as_str));
        output::command_line(
            words.chain(options.iter().copied()).chain(["--seed", &seed.to_string()]),
        )
    }
}

impl Variation {
    fn parse(text: &str) -> Result<Variation, String> {
        let usage = "write KEY=A,B,C, such as server.workers=1,2,4";
        let (key, list) = text.split_once('=').ok_or(usage)?;
        // As TOML, a value may hold commas of its own: `[1, 10],[30, 80]`.
        let values: Vec<String> = match format!("[{list}]").parse() {
            Ok(toml::Value::Array(values)) => values.iter().map(ToString::to_string).collect(),
            _ => list.split(',').map(|value| value.trim().to_owned()).collect(),
        };
        if values.is_empty() || values.iter().any(String::is_empty) {
            return Err(format!("a value is missing; {usage}"));
        } else if values.len() > VALUES_MAX {
            return Err(format!("the limit is {VALUES_MAX} values"));
        } else if key.trim() == "seed" {
            return Err("every value runs on one seed; `liveops sweep` runs many".to_owned());
        }
        Ok(Variation { key: key.trim().to_owned(), values })
    }

    /// The scenario with this value, checked.
    fn apply(
        &self,
        value: &str,
        harness: &Harness,
        document: &Document,
        seed: u64,
    ) -> Result<Document, InputError> {
        let assignment = format!("{}={value}", self.key);
        let check = || {
            let mut varied = document.clone();
            varied.assign(&assignment)?;
            harness.prepare(&varied, seed)?;
            Threshold::read_all(&varied).map(|_| varied)
        };
        let ours = |problem: &Problem| {
            let by_option = problem.place.as_ref().is_some_and(|it| it.starts_with("--set"));
            by_option && (self.key.starts_with(&problem.key) || problem.key.starts_with(&self.key))
        };
        check().map_err(|mut error: InputError| {
            for problem in error.0.iter_mut().filter(|problem| ours(problem)) {
                problem.place = Some(format!("--vary {assignment}"));
            }
            error
        })
    }
}
