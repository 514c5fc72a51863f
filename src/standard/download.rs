//! Wires the download system into a run.

use crate::input::{InputError, Scenario};
use crate::world::{Setup, System};

pub(super) struct Downloads;

impl System for Downloads {
    fn install(&self, _: &Scenario, _: &mut Setup) -> Result<(), InputError> {
        Ok(())
    }
}
