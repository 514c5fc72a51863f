//! What the simulated server's work costs.

use crate::input::ServerSection;
use crate::time::Span;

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
