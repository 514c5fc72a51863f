//! Wires the activity system into a run.

use crate::input::{InputError, Scenario};
use crate::world::{Setup, System};

pub(super) struct Activities;

impl System for Activities {
    fn install(&self, _: &Scenario, _: &mut Setup) -> Result<(), InputError> {
        Ok(())
    }
}
