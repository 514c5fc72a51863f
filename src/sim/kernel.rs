//! The virtual clock: it jumps from one event to the next, and never ticks.

use super::queue::Queue;
use crate::events::Digest;
use crate::random::{GOLDEN_RATIO, Seed, scramble};
use crate::time::Mono;

/// The low bits of a queue key, which order the events of one instant.
const TIE_BITS: u32 = 12;

/// A queue of events in virtual time, with a digest of the order in which they ran.
///
/// Events due at one instant run in an order drawn from the seed, except that those of one
/// connection keep the order in which they were scheduled.
///
/// ```
/// use liveops_sim::random::Seed;
/// use liveops_sim::sim::Kernel;
/// use liveops_sim::time::{Mono, Span};
///
/// let mut kernel = Kernel::new(Seed(1));
/// kernel.schedule(Mono::ZERO + Span::from_days(365), 0, "next year");
/// kernel.schedule(Mono::ZERO + Span::from_secs(1), 0, "soon");
/// assert_eq!(kernel.step(), Some("soon"));
/// assert_eq!(kernel.step(), Some("next year"));
/// assert_eq!(kernel.now() - Mono::ZERO, Span::from_days(365));
/// ```
pub struct Kernel<E> {
    queue: Queue<E>,
    salt: u64,
    /// The key of the last event: its time and its place in that instant.
    position: u64,
    dispatched: u64,
    digest: Digest,
}

impl<E> Kernel<E> {
    /// About 142 years. Events scheduled for later run then.
    pub const END_OF_TIME: Mono = Mono::from_micros((u64::MAX >> TIE_BITS) as i64 - (1 << 12));

    pub fn new(seed: Seed) -> Kernel<E> {
        Kernel {
            queue: Queue::new(),
            salt: seed.with(0).0,
            position: 0,
            dispatched: 0,
            digest: Digest::default(),
        }
    }

    #[inline]
    pub fn now(&self) -> Mono {
        Mono::from_micros((self.position >> TIE_BITS) as i64)
    }

    /// An event scheduled for the past runs now.
    #[inline(always)]
    pub fn schedule(&mut self, at: Mono, connection: u64, event: E) {
        let micros = at.clamp(Mono::ZERO, Self::END_OF_TIME).micros() as u64;
        // The time is known last, so only one multiplication waits for it.
        let tie = (scramble(self.salt ^ connection) ^ micros).wrapping_mul(GOLDEN_RATIO)
            >> (u64::BITS - TIE_BITS);
        self.queue.push((micros << TIE_BITS | tie).max(self.position), event);
    }

    /// Schedules an event to run before all that are due at `at` and not yet scheduled.
    pub fn schedule_first(&mut self, at: Mono, event: E) {
        let micros = at.clamp(Mono::ZERO, Self::END_OF_TIME).micros() as u64;
        self.queue.push((micros << TIE_BITS).max(self.position), event);
    }

    /// Jumps to the next event.
    #[inline]
    pub fn step(&mut self) -> Option<E> {
        let (key, event) = self.queue.pop()?;
        self.position = key;
        self.dispatched += 1;
        self.digest.absorb(key);
        Some(event)
    }

    pub fn dispatched(&self) -> u64 {
        self.dispatched
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Adds something that happened to the digest.
    #[inline]
    pub fn record(&mut self, what: &impl std::hash::Hash) {
        self.digest.add(what);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(seed: u64) -> Vec<(u64, u32)> {
        let mut kernel = Kernel::new(Seed(seed));
        for number in 0..40 {
            (0..5).for_each(|connection| {
                kernel.schedule(Mono::from_micros(9), connection, (connection, number))
            });
        }
        std::iter::from_fn(|| kernel.step()).collect()
    }

    #[test]
    fn the_seed_breaks_ties_and_a_connection_keeps_its_order() {
        let firsts: std::collections::BTreeSet<_> = (0..40).map(|seed| order(seed)[0].0).collect();
        assert_eq!(firsts.len(), 5);
        for connection in 0..5 {
            let numbers = order(3).into_iter().filter(|event| event.0 == connection);
            assert!(numbers.map(|event| event.1).eq(0..40));
        }
    }
}
