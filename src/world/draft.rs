//! Drawing one fault from the seed.

use super::{Moment, Phase, Step, Verbs};
use crate::input::Scenario;
use crate::random::{Random, Stream};
use crate::time::{Span, Time};

/// What a kind of fault uses to add one of itself to the plan.
pub struct Draft<'a> {
    pub scenario: &'a Scenario,
    /// Keyed by the kind of fault and by which of that kind this is.
    pub random: Stream,
    pub(super) edges: &'a [Time],
    pub(super) moments: &'a [&'static str],
    pub(super) steps: &'a mut Vec<Step>,
}

impl Draft<'_> {
    /// A time before the calm: usually at the edge of a window or a stage, where the bugs are.
    pub fn time(&mut self) -> Time {
        match self.random.pick(self.edges).filter(|_| self.random.chance(0.7)) {
            Some(edge) => self.near(*edge),
            None => self.anywhen(),
        }
    }

    /// Any whole second before the calm.
    pub fn anywhen(&mut self) -> Time {
        let seconds = (self.scenario.calm() - self.scenario.start).secs() as u64;
        self.scenario.start + Span::from_secs(self.random.below(seconds) as i64)
    }

    /// On an edge, or from a millisecond to ten minutes to either side of it.
    pub fn near(&mut self, edge: Time) -> Time {
        let distance = self.random.log_span(Span::from_millis(1), Span::from_mins(10));
        let time = match self.random.below(5) {
            0 => edge,
            1 | 2 => edge - distance,
            _ => edge + distance,
        };
        time.clamp(self.scenario.start, self.scenario.calm())
    }

    /// How long a fault that begins at `time` lasts: log-uniform, or to the very instant of an edge,
    /// and over by the calm.
    pub fn lasting(&mut self, time: Time, shortest: Span, longest: Span) -> Span {
        let ahead = &self.edges[self.edges.partition_point(|edge| *edge < time + shortest)..];
        let in_reach = &ahead[..ahead.partition_point(|edge| *edge <= time + longest)];
        if let Some(edge) = self.random.pick(in_reach).filter(|_| self.random.chance(0.3)) {
            return *edge - time;
        }
        let span = self.random.log_span(shortest, longest);
        let rounded = if span > Span::from_secs(10) { Span::from_secs(span.secs()) } else { span };
        rounded.min(self.scenario.calm() - time).max(Span::ZERO)
    }

    /// A moment soon after `time`, for a fault that must be over by the calm though it `lasts`.
    pub fn moment(&mut self, time: Time, lasts: Span) -> Option<Moment> {
        let event = *self.random.pick(self.moments)?;
        let phase =
            *self.random.pick(&[Phase::BeforeDurable, Phase::BeforeAck, Phase::BeforeDelivery])?;
        let within = Span::from_secs((self.scenario.calm() - time - lasts).secs().max(0));
        Some(Moment { event: event.into(), phase, within: Some(within) })
    }

    /// Adds a step to the plan.
    pub fn push(&mut self, time: Time, verb: &impl Verbs) -> &mut Step {
        self.steps.push_mut(Step::new(time, verb))
    }
}
