//! The plan in progress: which steps wait for a moment, and which are due.

use super::{Moment, Phase, Plan};
use crate::events::Event;
use crate::machine::Commit;
use crate::time::Mono;

pub struct Script {
    pub plan: Plan,
    /// Steps that watch for their event, and until when.
    armed: Vec<(usize, Mono)>,
    /// The step whose event is in the commit in flight.
    matched: Option<usize>,
    /// Steps to carry out before anything else happens.
    pub due: Vec<usize>,
}

impl Script {
    pub fn new(plan: Plan) -> Script {
        Script { plan, armed: Vec::new(), matched: None, due: Vec::new() }
    }

    /// The step's time has come.
    pub fn begin(&mut self, step: usize, now: Mono) {
        match &self.plan.steps[step].0.moment {
            Some(moment) => {
                self.armed.push((step, moment.within.map_or(Mono::MAX, |within| now + within)))
            }
            None => self.due.push(step),
        }
    }

    #[inline]
    pub fn see_commit(&mut self, commit: &Commit, now: Mono) {
        self.matched = self
            .take_armed(now, |name| commit.events.iter().any(|(_, event)| event.name() == name));
        self.reach(Phase::BeforeDurable);
    }

    /// An event outside any commit has no phases, so its step is due at once.
    pub fn see_uncommitted(&mut self, event: &Event, now: Mono) {
        let step = self.take_armed(now, |name| event.name() == name);
        self.due.extend(step);
    }

    #[inline]
    pub fn reach(&mut self, phase: Phase) {
        let reached = self.matched.take_if(|step| moment(&self.plan, *step).phase == phase);
        self.due.extend(reached);
    }

    /// One step at a time, so that two steps on one event strike two commits.
    fn take_armed(&mut self, now: Mono, happened: impl Fn(&str) -> bool) -> Option<usize> {
        self.armed.retain(|(_, until)| now <= *until);
        let first =
            self.armed.iter().position(|(step, _)| happened(&moment(&self.plan, *step).event));
        first.map(|index| self.armed.remove(index).0)
    }
}

fn moment(plan: &Plan, step: usize) -> &Moment {
    plan.steps[step].0.moment.as_ref().expect("only steps with a moment wait")
}
