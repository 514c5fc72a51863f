//! `liveops init`.

use std::path::PathBuf;

use super::Verdict;
use super::output::{self, Failure};
use super::scenario_args::DEFAULT_SCENARIO;
use crate::input::Problem;

const FILES: [(&str, &str); 2] = [
    (DEFAULT_SCENARIO, include_str!("scenario.toml")),
    ("activities.csv", include_str!("activities.csv")),
];

/// Write a commented scenario and an activity table to start from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  liveops init && liveops run")]
pub(super) struct Args {
    /// Where to write them [default: here]
    folder: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<Verdict, Failure> {
    let paths = FILES.map(|(name, _)| args.folder.clone().unwrap_or_default().join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Problem::in_file(taken.display(), "is already there")
            .help("name another folder")
            .into());
    }
    paths.iter().zip(FILES).try_for_each(|(path, (_, contents))| output::save(path, contents))?;
    let run = output::command_line(["run", &paths[0].to_string_lossy()]);
    output::print(format_args!(
        "wrote {} and {}; next: {run}",
        paths[0].display(),
        paths[1].display()
    ))?;
    Ok(Verdict::Held)
}
