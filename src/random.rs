//! Randomness keyed by a seed and stable ids, so that removing one thing from a run leaves the
//! draws of all the others in place.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::time::Span;

pub(crate) const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64's finaliser: a bijection in which every input bit reaches every output bit.
#[inline]
pub(crate) const fn scramble(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}

/// The root of a tree of independent random streams.
///
/// ```
/// use liveops_sim::random::{Random, Seed};
///
/// let player = Seed(7).named("player").with(42);
/// assert_eq!(player.dice().below(100), player.dice().below(100));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The child for a stable id.
    #[inline]
    #[must_use]
    pub const fn with(self, id: u64) -> Seed {
        Seed(scramble(scramble(self.0 ^ GOLDEN_RATIO).wrapping_add(id)))
    }

    /// The child for a name.
    #[must_use]
    pub const fn named(self, name: &str) -> Seed {
        let (mut seed, mut rest) = (self.with(name.len() as u64), name.as_bytes());
        while let [byte, later @ ..] = rest {
            (seed, rest) = (seed.with(*byte as u64), later);
        }
        seed
    }

    /// A ChaCha stream, for long runs of draws.
    pub fn stream(self) -> Stream {
        Stream(ChaCha8Rng::seed_from_u64(self.0))
    }

    /// A stream that costs nothing to start, for a few draws at a time.
    #[inline]
    pub const fn dice(self) -> Dice {
        Dice(self.0)
    }
}

/// A ChaCha8 generator.
#[derive(Clone, Debug)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// One of the streams of a full-size key, for draws that players must not predict.
    pub fn keyed(key: [u8; 32], stream: u64) -> Stream {
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Stream(generator)
    }

    /// Jumps to a position, counted in 64-bit draws.
    pub fn seek(&mut self, draws: u64) {
        self.0.set_word_pos(u128::from(draws) * 2);
    }
}

impl Random for Stream {
    #[inline]
    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }
}

/// A position in a SplitMix64 stream: eight bytes, so a million idle players can each keep one.
#[derive(Clone, Copy, Debug)]
pub struct Dice(u64);

impl Random for Dice {
    #[inline]
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        scramble(self.0)
    }
}

/// Draws whose algorithms are fixed here, so a seed means the same after a library upgrade.
/// All but `shuffle` use exactly one `next_u64`.
pub trait Random {
    fn next_u64(&mut self) -> u64;

    /// Uniform in `0..bound`, with a bias below `bound / 2^64`. Zero for a bound of zero.
    #[inline]
    fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// Uniform in `low..=high`.
    #[inline]
    fn between(&mut self, low: u64, high: u64) -> u64 {
        low + self.below(high.saturating_sub(low).saturating_add(1))
    }

    /// Uniform in `0.0..1.0`.
    #[inline]
    fn unit(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    /// Uniform in `low..=high`.
    #[inline]
    fn span(&mut self, low: Span, high: Span) -> Span {
        low + Span::from_micros(self.between(0, (high - low).micros().max(0) as u64) as i64)
    }

    /// In `low..=high`, with every order of magnitude equally likely. `low` is at least 1.
    fn log_uniform(&mut self, low: u64, high: u64) -> u64 {
        let ratio = (high as f64 + 1.0) / low as f64;
        ((low as f64 * libm::pow(ratio, self.unit())) as u64).clamp(low, high)
    }

    /// Like [`Random::log_uniform`], in whole milliseconds.
    fn log_span(&mut self, low: Span, high: Span) -> Span {
        let low_ms = low.millis().max(1) as u64;
        Span::from_millis(self.log_uniform(low_ms, low_ms.max(high.millis() as u64)) as i64)
    }

    #[inline]
    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T>
    where
        Self: Sized,
    {
        items.get(self.below(items.len() as u64) as usize)
    }

    fn shuffle<T>(&mut self, items: &mut [T])
    where
        Self: Sized,
    {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_ids_give_even_and_unrelated_draws() {
        let mut cells = [0u32; 16];
        for id in 0..16_000 {
            let draw = |id| Seed(1).with(id).dice().below(4);
            cells[(draw(id) * 4 + draw(id + 1)) as usize] += 1;
        }
        assert!(cells.iter().all(|count| (880..1120).contains(count)), "{cells:?}");
    }

    #[test]
    fn ranges_include_both_ends() {
        let mut dice = Seed(2).dice();
        let draws: Vec<_> =
            (0..500).map(|_| (dice.between(3, 5), dice.log_uniform(3, 5))).collect();
        assert!(draws.contains(&(3, 5)) && draws.contains(&(5, 3)));
        assert!(draws.iter().all(|(a, b)| (3..=5).contains(a) && (3..=5).contains(b)));
    }
}
