//! `liveops schema` and `liveops completions`: descriptions for editors and shells.

use super::output::{self, Failure};
use super::{Verdict, usage};
use crate::world::Harness;

/// Print the JSON Schema of scenarios, for an editor
#[derive(clap::Args)]
#[command(after_help = "Example:
  liveops schema > schema.json   # then start a scenario with the line `#:schema ./schema.json`")]
pub(super) struct SchemaArgs {}

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(liveops completions bash)")]
pub(super) struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub(super) fn schema(harness: &Harness) -> Result<Verdict, Failure> {
    output::print(format_args!("{:#}", harness.schema())).map(|()| Verdict::Held)
}

pub(super) fn completions(args: &CompletionsArgs) -> Result<Verdict, Failure> {
    // Into memory first, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut usage(), output::program_name(), &mut script);
    output::stream(|stdout| stdout.write_all(&script)).map(|()| Verdict::Held)
}
