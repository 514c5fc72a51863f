//! A battle that fails now and then.

use std::sync::Arc;

use crate::championship::{Battle, BattleError, Bouts};
use crate::events::{Snapshot, Text};
use crate::random::{Dice, Random};

pub(crate) struct Failing {
    pub battle: Arc<dyn Battle>,
    pub share: f64,
}

impl Battle for Failing {
    fn fight(
        &self,
        first: &Snapshot,
        second: &Snapshot,
        dice: &mut Dice,
    ) -> Result<Bouts, BattleError> {
        if dice.chance(self.share) {
            return Err(BattleError(Text::new_static("a simulated failure")));
        }
        self.battle.fight(first, second, dice)
    }

    fn version(&self) -> u32 {
        self.battle.version()
    }
}
