//! A handler that fails, for simulations. Rows get it with the type `flaky`.

use crate::activity::{
    Action, Failure, Firing, Handler, Objection, Occasion, Progress, Scoring, Step,
};
use crate::events::{Body, PlayerId, text};
use crate::random::{Random, Seed};
use crate::time::Time;

/// Counts points. Its starts, ends and hooks fail a few times first, and some hooks always.
pub(crate) struct Flaky;

fn falter(step: &Step<'_>, due: Time, failures: &[u32]) -> Result<(), Failure> {
    let mut dice = Seed(step.occasion.row.id().0).with(due.micros().cast_unsigned()).dice();
    if Some(&step.attempt) <= dice.pick(failures) {
        return Err("the flaky handler failed, as it is meant to".into());
    }
    Ok(())
}

/// A message that was sent by a failed attempt too would show as a reused key.
fn report(step: &mut Step<'_>, what: &str, due: Time) -> Result<(), Failure> {
    let subject = step.occasion.row.id().0;
    let body = Body::Announcement { topic: "flaky".into(), subject, text: what.into() };
    step.send(text!("{what}/{}", due.micros()), body);
    falter(step, due, &[0, 1, 3, 9])
}

impl Handler for Flaky {
    fn scoring(&self) -> Scoring {
        Scoring::Points
    }

    fn on_start(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        report(step, "start", step.occasion.occurrence.first_start())
    }

    fn on_end(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        report(step, "end", step.occasion.window.end)
    }

    fn on_hook(&self, step: &mut Step<'_>, firing: &Firing) -> Result<(), Failure> {
        falter(step, firing.due, &[0, 0, 2, u32::MAX])
    }

    fn on_action(
        &self,
        _: &Occasion<'_>,
        _: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        progress.score = progress.score.saturating_add(action.amount());
        if action.amount() == 13 { Err(Objection::Failed("unlucky".into())) } else { Ok(()) }
    }
}
