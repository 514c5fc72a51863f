//! How long to wait before trying again.

use crate::random::{Random, Seed};
use crate::time::Span;

const FIRST: Span = Span::from_secs(1);
/// Connecting is cheap for a server, and a player who is back online should not be kept waiting.
pub(super) const CONNECTION_CAP: Span = Span::from_secs(5);
pub(super) const REFUSAL_CAP: Span = Span::from_secs(60);

/// Doubles with each earlier failure up to `cap`, less up to half so that clients drift apart.
pub(super) fn delay(earlier_failures: u32, cap: Span, seed: Seed) -> Span {
    let longest = cap.min(FIRST * (1 << earlier_failures.min(16)));
    seed.dice().span(longest / 2, longest)
}
