//! `liveops compare`.

use std::path::{Path, PathBuf};

use super::Verdict;
use super::output::{self, Failure};
use crate::input::Problem;
use crate::input::thresholds::parse_share;
use crate::report::compare::{Comparison, Side};
use crate::report::read_report;

/// Show what changed from one run or sweep to another
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops run --seed 7 --out before
  liveops run --seed 7 --out after --set server.commit=1ms
  liveops compare before after")]
pub(super) struct Args {
    /// The baseline: a report.json, or its folder
    a: PathBuf,
    /// The report to judge against it
    b: PathBuf,
    /// Exit with 1 if B is worse
    #[arg(long)]
    fail_on_regression: bool,
    /// How much a percentile or a share of failures may grow
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = parse_tolerance)]
    tolerance: f64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<Verdict, Failure> {
    let comparison = Comparison::new([&read(&args.a)?, &read(&args.b)?], args.tolerance);
    if args.json {
        output::print_json(&comparison)?;
    } else {
        output::print(comparison.text([&args.a.to_string_lossy(), &args.b.to_string_lossy()]))?;
    }
    Ok(Verdict::of(comparison.ok || !args.fail_on_regression))
}

fn read(path: &Path) -> Result<Side, Problem> {
    let file = if path.is_dir() { &path.join("report.json") } else { path };
    read_report(file, "a run or a sweep")
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    parse_share(text).ok_or("write a share such as 10%")
}
