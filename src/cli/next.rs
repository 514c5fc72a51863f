//! `liveops next`.

use super::Verdict;
use super::output::Failure;
use crate::world::Harness;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Harness) -> Result<Verdict, Failure> {
    Err(Failure::new("not yet written"))
}
