//! Our game's own rules for the built-in systems.

use liveops_sim::activity::{Action, Handler, Objection, Occasion, Progress};
use liveops_sim::championship::{Battle, BattleError, Bout, Bouts};
use liveops_sim::events::{PlayerId, Snapshot};
use liveops_sim::random::{Dice, Random};
use liveops_sim::schedule::{Chain, Context, Parsed};

/// An activity in which the score is the player's best single run.
pub struct HighScore;

impl Handler for HighScore {
    fn on_action(
        &self,
        _: &Occasion<'_>,
        _: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        progress.score = progress.score.max(action.amount());
        Ok(())
    }
}

/// Lets designers write `daily reset` wherever a schedule goes.
pub fn daily_reset(text: &str, _: Context) -> Parsed {
    (text == "daily reset").then(|| Chain::standard().parse("0 0 5 * * ?"))
}

/// Each side rolls a die with as many faces as its power.
pub struct DiceDuel;

impl Battle for DiceDuel {
    fn fight(
        &self,
        first: &Snapshot,
        second: &Snapshot,
        dice: &mut Dice,
    ) -> Result<Bouts, BattleError> {
        Ok(Bouts::one(match dice.below(first.power.into()).cmp(&dice.below(second.power.into())) {
            std::cmp::Ordering::Greater => Bout::First,
            std::cmp::Ordering::Less => Bout::Second,
            std::cmp::Ordering::Equal => Bout::Draw,
        }))
    }
}
