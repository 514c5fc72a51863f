//! `liveops merge`.

use std::path::{Path, PathBuf};

use super::Verdict;
use super::output::Failure;
use super::sweep::{publish, save_incident};
use crate::input::read_file;
use crate::report::{SweepReport, read_report};

const INCIDENT_MEBIBYTES_MAX: u64 = 64;

/// Join the shards of a sweep into one result
#[derive(clap::Args)]
#[command(after_help = "Examples:
  for k in 0 1; do liveops sweep --seeds 0..4 --shard $k/2 --out shard-$k; done
  liveops merge shard-0 shard-1 --out nightly")]
pub(super) struct Args {
    /// The output folder of each shard
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the report and incidents [default: reports/sweep-A]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<Verdict, Failure> {
    let shards = args.shards.iter().map(|folder| read_shard(folder)).collect::<Result<_, _>>()?;
    let mut report = SweepReport::merge(shards).map_err(Failure::new)?;
    let out = args.out.unwrap_or_else(|| format!("reports/sweep-{}", report.scope.range[0]).into());
    for failure in &mut report.failures {
        let text = read_file(Path::new(&failure.incident), INCIDENT_MEBIBYTES_MAX)?;
        save_incident(&out, failure, &String::from_utf8_lossy(&text))?;
    }
    publish(&report, None, &out, args.json)
}

fn read_shard(folder: &Path) -> Result<(String, SweepReport), Failure> {
    let mut report: SweepReport = read_report(&folder.join("report.json"), "a sweep")?;
    // The folder may have been moved since, as a CI artefact is.
    for failure in &mut report.failures {
        let name = Path::new(&failure.incident).file_name().unwrap_or_default();
        failure.incident = folder.join("incidents").join(name).display().to_string();
    }
    Ok((folder.display().to_string(), report))
}
