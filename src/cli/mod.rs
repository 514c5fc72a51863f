//! The `liveops` command line, one file a command.

#![allow(
    clippy::disallowed_methods,
    reason = "commands read the real clock for defaults and progress"
)]

mod check;
mod compare;
mod dates_args;
mod describe;
mod explain;
mod fetch;
mod init;
mod load;
mod manifest;
mod merge;
mod next;
mod output;
mod recording;
mod replay;
mod run;
mod runtime;
mod scenario_args;
mod serve;
mod simulate;
mod sweep;
mod trace;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::output::Failure;
use crate::world::Harness;

/// Simulates and load-tests the scheduled parts of an online game.
///
/// Exit status: 0 all held; 1 an invariant, threshold or download failed; 2 bad input or usage.
#[derive(Parser)]
#[command(
    name = "liveops",
    version,
    after_help = "Example:
  liveops init && liveops run"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    Sweep(sweep::Args),
    Merge(merge::Args),
    Replay(replay::Args),
    Explain(explain::Args),
    Compare(compare::Args),
    Next(next::Args),
    Check(check::Args),
    Fetch(fetch::Args),
    Manifest(manifest::Args),
    Serve(serve::Args),
    Load(load::Args),
    Schema(describe::SchemaArgs),
    Completions(describe::CompletionsArgs),
}

/// How a command that did its job came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Held,
    Failed,
}

impl Verdict {
    fn of(ok: bool) -> Verdict {
        if ok { Verdict::Held } else { Verdict::Failed }
    }
}

/// The whole command line, with the systems, handlers and parsers of `harness`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     liveops_sim::cli::main(&liveops_sim::world::Harness::standard())
/// }
/// ```
pub fn main(harness: &Harness) -> ExitCode {
    let cli = Cli::from_arg_matches(&usage().get_matches()).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        Command::Run(args) => run::run(args, harness),
        Command::Sweep(args) => sweep::run(args, harness),
        Command::Merge(args) => merge::run(args),
        Command::Replay(args) => replay::run(args, harness),
        Command::Serve(args) => serve::run(args, harness),
        Command::Load(args) => load::run(args, harness),
        Command::Init(args) => init::run(args),
        Command::Schema(_) => describe::schema(harness),
        Command::Completions(args) => describe::completions(&args),
        Command::Explain(args) => explain::run(args, harness),
        Command::Compare(args) => compare::run(args),
        Command::Next(args) => next::run(args, harness),
        Command::Check(args) => check::run(args, harness),
        Command::Fetch(args) => fetch::run(args),
        Command::Manifest(args) => manifest::run(args),
    };
    match outcome {
        Ok(Verdict::Held) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Err(Failure(messages)) => {
            messages.iter().for_each(|message| output::note(format_args!("error: {message}")));
            ExitCode::from(2)
        }
    }
}

/// The options and the help. Examples name the program that is running, which may be a user's own.
fn usage() -> clap::Command {
    let program = format!("{} ", output::program_name());
    let rename = |command: clap::Command| {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        command.after_help(examples.replace("liveops ", &program))
    };
    rename(Cli::command()).mut_subcommands(rename)
}
