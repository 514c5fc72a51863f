//! Open-loop arrivals at a stated rate: a Poisson process that takes no notice of the answers.

use crate::random::{Dice, Random, Seed};
use crate::time::{Mono, Span};

pub(super) struct Arrivals {
    /// Times with rates, the latest first; those that are past are popped.
    ahead: Vec<(f64, f64)>,
    /// In seconds, finer than the clock, so that high rates are not rounded.
    time: f64,
    rate: f64,
    dice: Dice,
}

impl Arrivals {
    pub fn new(points: Vec<(Span, f64)>, seed: Seed) -> Arrivals {
        let ahead = points.into_iter().rev().map(|(time, rate)| (time.secs_f64(), rate)).collect();
        Arrivals { ahead, time: 0.0, rate: 0.0, dice: seed.dice() }
    }

    /// The next arrival, with a draw that picks who it is.
    pub fn next(&mut self) -> Option<(Mono, u64)> {
        // The area under the rate between two arrivals is exponentially distributed.
        let mut area = -libm::log(1.0 - self.dice.unit());
        let mut slope = 0.0;
        while let Some(&(time, rate)) = self.ahead.last() {
            let whole = (time - self.time) * (rate + self.rate) / 2.0;
            if whole > area {
                slope = (rate - self.rate) / (time - self.time);
                break;
            }
            (area, self.time, self.rate) = (area - whole, time, rate);
            self.ahead.pop();
        }
        let rate = (self.rate * self.rate + 2.0 * slope * area).max(0.0).sqrt();
        if rate + self.rate <= 0.0 {
            return None;
        }
        (self.time, self.rate) = (self.time + 2.0 * area / (rate + self.rate), rate);
        Some((Mono::ZERO + Span::from_secs(1).scaled(self.time), self.dice.next_u64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_follow_a_ramp_a_spike_and_a_stop() {
        let points = [(0, 0.0), (10, 1_000.0), (10, 9_000.0), (11, 9_000.0), (11, 0.0)];
        let mut arrivals =
            Arrivals::new(points.map(|(secs, rate)| (Span::from_secs(secs), rate)).into(), Seed(1));
        let mut counts = [0.0_f64; 11];
        while let Some((at, _)) = arrivals.next() {
            counts[(at - Mono::ZERO).secs() as usize] += 1.0;
        }
        for (second, count) in counts.into_iter().enumerate() {
            let expected = if second == 10 { 9_000.0 } else { 100.0 * second as f64 + 50.0 };
            assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{count} in second {second}");
        }
    }
}
