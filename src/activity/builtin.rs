//! The built-in handlers. They use nothing that yours cannot.

use std::cmp::Reverse;

use super::{
    Action, Failure, Handler, Missed, Objection, Occasion, Progress, Reward, Row, Scoring, Step,
};
use crate::events::PlayerId;

/// A ranking settles this many places, or more if its rewards reach further.
const RANKED_MIN: u64 = 100;

/// What the built-in handlers make of a hook's name.
fn missed_by_name(hook: &str) -> Missed {
    let begins = |word: &str| hook.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word));
    if begins("refresh") {
        Missed::LatestOnly
    } else if begins("countdown") {
        Missed::Perishable
    } else {
        Missed::RunAll
    }
}

fn add(progress: &mut Progress, amount: u64) -> Result<(), Objection> {
    progress.score = progress.score.saturating_add(amount);
    Ok(())
}

/// Takes no actions: its rows only make the calendar's events.
pub(super) struct Generic;

impl Handler for Generic {
    fn scoring(&self) -> Scoring {
        Scoring::Nothing
    }

    fn missed(&self, hook: &str) -> Missed {
        missed_by_name(hook)
    }
}

/// Counts the calendar days on which a player signs in.
pub(super) struct SignIn;

impl Handler for SignIn {
    fn scoring(&self) -> Scoring {
        Scoring::Days
    }

    fn missed(&self, hook: &str) -> Missed {
        missed_by_name(hook)
    }

    fn on_action(
        &self,
        occasion: &Occasion<'_>,
        _: PlayerId,
        _: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        if progress.score > 0 && progress.scored_at >= occasion.zone.start_of_day(occasion.now) {
            return Err(Objection::Rejected("already signed in today".into()));
        }
        add(progress, 1)
    }
}

/// Adds up what a player paid during the window.
pub(super) struct Recharge;

impl Handler for Recharge {
    fn scoring(&self) -> Scoring {
        Scoring::Recharges
    }

    fn missed(&self, hook: &str) -> Missed {
        missed_by_name(hook)
    }

    fn on_action(
        &self,
        _: &Occasion<'_>,
        _: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        match action {
            Action::Recharge { amount, .. } => add(progress, amount),
            Action::Play { .. } => Err(Objection::Rejected("only recharges count".into())),
        }
    }
}

/// Adds up the amounts of a player's actions.
pub(super) struct Points;

impl Handler for Points {
    fn scoring(&self) -> Scoring {
        Scoring::Points
    }

    fn missed(&self, hook: &str) -> Missed {
        missed_by_name(hook)
    }

    fn on_action(
        &self,
        _: &Occasion<'_>,
        _: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        add(progress, action.amount())
    }
}

/// Ranks players by points at the end. A threshold is the last rank of a bracket.
pub(super) struct Ranking;

impl Handler for Ranking {
    fn scoring(&self) -> Scoring {
        Scoring::Rank
    }

    fn missed(&self, hook: &str) -> Missed {
        missed_by_name(hook)
    }

    fn on_action(
        &self,
        _: &Occasion<'_>,
        _: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        add(progress, action.amount())
    }

    /// Of equal scores, the one that was reached first ranks higher.
    fn on_end(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        let brackets = step.occasion.row.rewards().iter().map(|reward| reward.threshold);
        let places = u32::try_from(brackets.fold(RANKED_MIN, u64::max)).unwrap_or(u32::MAX);
        let mut scorers: Vec<_> =
            step.players().filter(|(_, progress)| progress.score > 0).collect();
        scorers.sort_unstable_by_key(|&(player, p)| (Reverse(p.score), p.scored_at, player));
        for ((player, progress), rank) in scorers.into_iter().zip(1..=places) {
            step.set_progress(player, Progress { rank: Some(rank), ..progress.clone() });
        }
        Ok(())
    }

    fn has_earned(&self, row: &Row, progress: &Progress, reward: &Reward) -> bool {
        let brackets = row.rewards().iter().map(|reward| reward.threshold);
        let bracket = |rank: u32| brackets.filter(|&last| last >= rank.into()).min();
        progress.rank.and_then(bracket) == Some(reward.threshold)
    }

    fn may_reopen(&self) -> bool {
        false
    }
}
