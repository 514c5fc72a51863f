//! Whether a refusal that a client got could have been right.

use super::Calendar;
use super::forecast::foresaw;
use super::model::{Activity, Court, Run};
use super::players::{KEY_BYTES_MAX, action_key, order_key, payment_key};
use crate::events::activity::{ActivityCall as Call, ActivityRefusal as Refusal, Scoring};
use crate::time::Time;

impl Calendar {
    pub(super) fn is_due(
        &self,
        call: &Call,
        refusal: &Refusal,
        sent: Time,
        court: &Court<'_>,
    ) -> bool {
        match (call, refusal) {
            // A refused edit is in the journal, and is judged there. The others hang on the instant.
            (Call::Edit { .. }, _)
            | (_, Refusal::CatchingUp | Refusal::Unsupported)
            | (Call::Preview { .. }, Refusal::NeedsEnd) => true,
            (Call::Preview { edit }, _) => {
                !self.is_steady_for(edit, sent)
                    || foresaw(&self.forecast(edit, self.clock), refusal)
                    || self.may_refuse(edit, refusal)
            }
            (
                Call::Act { key, .. } | Call::Recharge { order: key, .. },
                Refusal::BadKey { bytes_max },
            ) => *bytes_max == KEY_BYTES_MAX && !(1..=KEY_BYTES_MAX).contains(&key.len()),
            (Call::Recharge { paid, .. }, Refusal::PaidInFuture { now }) => paid > now,
            (Call::Recharge { player, .. }, Refusal::UnknownPlayer) => {
                self.steady_level(*player, sent).is_none()
            }
            (Call::Recharge { player, order, amount, .. }, Refusal::KeyReused) => {
                let (order, payment) =
                    (order_key(order), payment_key(order_key(order), *player, *amount));
                let mut runs = self.activities.values().flat_map(|activity| &activity.runs);
                runs.any(|run| {
                    run.inherited || (run.keys.contains(&order) && !run.keys.contains(&payment))
                })
            }
            (Call::Recharge { .. } | Call::List { .. }, _) => false,
            (
                &Call::View { player, activity }
                | &Call::Act { player, activity, .. }
                | &Call::Claim { player, activity, .. },
                _,
            ) => match (refusal, self.steady(activity, sent)) {
                (Refusal::UnknownPlayer, _) => self.steady_level(player, sent).is_none(),
                (_, None) => true,
                (_, Some(activity)) => self.may_refuse_player(activity, call, refusal, sent, court),
            },
        }
    }

    fn may_refuse_player(
        &self,
        activity: &Activity,
        call: &Call,
        refusal: &Refusal,
        sent: Time,
        court: &Court<'_>,
    ) -> bool {
        match (call, refusal) {
            (_, Refusal::UnknownActivity { .. }) => {
                activity.terms.is_none() && activity.runs.is_empty()
            }
            (Call::Act { player, key, .. }, Refusal::NotOpen) => {
                let counted = |run: &Run| {
                    run.phase().is_some() && run.keys.contains(&action_key(*player, key))
                };
                activity.open().is_none() && !activity.runs.back().is_some_and(counted)
            }
            (&Call::Act { player, .. }, _) => {
                activity.open().is_some_and(|run| match (refusal, run.terms.scoring) {
                    (_, Scoring::Custom) | (Refusal::HandlerFailed { .. }, _) => true,
                    (Refusal::NotAdmitted, _) => {
                        self.steady_level(player, sent) < Some(run.terms.min_level)
                    }
                    (Refusal::Rejected { now, .. }, Scoring::Days) => {
                        run.signed_in_on(*now, player, court)
                    }
                    (Refusal::Rejected { .. }, Scoring::Nothing | Scoring::Recharges) => true,
                    _ => false,
                })
            }
            (Call::Claim { player, occurrence, reward, .. }, _) => {
                match (refusal, activity.run(*occurrence).filter(|run| run.phase().is_some())) {
                    (Refusal::NoOccurrence, run) => run.is_none(),
                    (Refusal::NotEarned, Some(run)) => {
                        let share = run.steady_share(*player, sent, None);
                        run.held_until == Time::MAX
                            || share.is_none_or(|share| {
                                share.prize(reward).is_none() && !share.paid.contains(reward)
                            })
                    }
                    (Refusal::Rejected { .. }, Some(run)) => run.terms.scoring == Scoring::Custom,
                    (Refusal::HandlerFailed { .. }, run) => run.is_some(),
                    _ => false,
                }
            }
            _ => false,
        }
    }
}
