//! The downloads' load over time.

use super::flows::Rates;
use crate::events::Metrics;
use crate::time::{Mono, Span};
use crate::world::download::FAMILY;

/// Turns rates that hold between events into bytes in each second.
#[derive(Debug, Default)]
pub(super) struct LoadMeter {
    read: Mono,
    /// Bytes so far in the second that holds `read`.
    bytes: Rates,
}

impl LoadMeter {
    pub fn advance(&mut self, now: Mono, load: Rates, metrics: &mut Metrics) {
        while self.read < now {
            let second_ends = Mono::ZERO + Span::from_secs((self.read - Mono::ZERO).secs() + 1);
            let until = if load.edges > 0.0 { now.min(second_ends) } else { now };
            let seconds = (until - self.read).secs_f64();
            self.bytes.edges += load.edges * seconds;
            self.bytes.origin += load.origin * seconds;
            if until >= second_ends {
                self.flush(metrics);
            }
            self.read = until;
        }
    }

    pub fn flush(&mut self, metrics: &mut Metrics) {
        let Rates { edges, origin } = std::mem::take(&mut self.bytes);
        if edges > 0.0 {
            metrics.add(FAMILY, "edge_bytes", self.read, edges.round() as u64);
            metrics.add(FAMILY, "origin_bytes", self.read, origin.round() as u64);
        }
    }
}
