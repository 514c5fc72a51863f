//! Wires the championship system into a run.

use crate::input::{InputError, Scenario};
use crate::world::{Setup, System};

pub(super) struct Championships;

impl System for Championships {
    fn install(&self, _: &Scenario, _: &mut Setup) -> Result<(), InputError> {
        Ok(())
    }
}
