//! Players' links, and the time that passes before a body starts to flow.

use crate::input::downloads::Links;
use crate::random::{Dice, Random};
use crate::time::Span;

/// Ten segments (RFC 6928).
const INITIAL_WINDOW: u64 = 14_600;
/// One for TCP and one for TLS 1.3.
const HANDSHAKE_TRIPS: i64 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    /// Bytes a second.
    pub bandwidth: u64,
    round_trip: Span,
    jitter: Span,
}

impl Profile {
    const FIBRE: Profile = Profile::new(200, 10, 2);
    const MOBILE: Profile = Profile::new(20, 60, 30);
    const BAD_MOBILE: Profile = Profile::new(1, 300, 300);

    const fn new(mbps: u64, round_trip_ms: i64, jitter_ms: i64) -> Profile {
        let (round_trip, jitter) = (Span::from_millis(round_trip_ms), Span::from_millis(jitter_ms));
        Profile { bandwidth: mbps * 125_000, round_trip, jitter }
    }

    pub fn draw(links: Links, dice: &mut Dice) -> Profile {
        match dice.unit() * (links.fibre + links.mobile + links.bad_mobile) {
            point if point < links.fibre => Profile::FIBRE,
            point if point < links.fibre + links.mobile => Profile::MOBILE,
            _ => Profile::BAD_MOBILE,
        }
    }

    pub fn round_trip(self, dice: &mut Dice) -> Span {
        self.round_trip + dice.span(Span::ZERO, self.jitter)
    }

    /// What a new connection adds to a request: its handshakes, and the time that slow start leaves
    /// the link idle, with the window doubling each round until it fills the link or `bytes` are out.
    pub fn cold_start(self, round_trip: Span, bytes: u64) -> Span {
        let mut delay = round_trip * HANDSHAKE_TRIPS;
        let (mut window, mut sent) = (INITIAL_WINDOW, INITIAL_WINDOW);
        loop {
            let busy = Span::from_secs(1).scaled(window as f64 / self.bandwidth as f64);
            if sent >= bytes || busy >= round_trip {
                return delay;
            }
            delay += round_trip - busy;
            window *= 2;
            sent += window;
        }
    }
}
