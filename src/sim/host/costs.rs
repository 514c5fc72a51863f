//! What the simulated server's work costs, and who does it.

use crate::input::ServerSection;
use crate::time::{Mono, Span};

/// The cost of a request whose kind is not listed.
const REQUEST: Span = Span::from_micros(50);
/// The cost of one unit of other work, such as a fight or a record read at boot.
const UNIT: Span = Span::from_micros(2);

pub(super) struct Costs {
    listed: Vec<(String, Span)>,
    request: Span,
    pub commit: Span,
}

impl Costs {
    pub fn new(section: &ServerSection) -> Costs {
        Costs {
            listed: section.service.clone().into_iter().collect(),
            request: section.service.get("request").copied().unwrap_or(REQUEST),
            commit: section.commit,
        }
    }

    #[inline]
    pub fn request(&self, kind: &str) -> Span {
        self.listed(kind).unwrap_or(self.request)
    }

    pub fn work(&self, kind: &str, units: u64) -> Span {
        self.listed(kind).unwrap_or(UNIT) * units as i64
    }

    fn listed(&self, kind: &str) -> Option<Span> {
        self.listed.iter().find(|(name, _)| name == kind).map(|(_, cost)| *cost)
    }
}

/// When each worker is next free, soonest first.
pub(super) struct Workers(Vec<Mono>);

impl Workers {
    pub fn new(count: usize, free: Mono) -> Workers {
        Workers(vec![free; count])
    }

    pub fn first_free(&self) -> Mono {
        self.0[0]
    }

    pub fn all_free(&self) -> Mono {
        self.0[self.0.len() - 1]
    }

    /// Gives work to the first free worker, and says when it is done.
    pub fn occupy(&mut self, now: Mono, cost: Span) -> Mono {
        if cost == Span::ZERO {
            return now;
        }
        let done = self.0[0].max(now) + cost;
        self.0[0] = done;
        let sooner = self.0[1..].partition_point(|free| *free < done);
        self.0[..=sooner].rotate_left(1);
        done
    }
}
