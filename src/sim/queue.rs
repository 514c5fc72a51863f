//! A priority queue for keys that never go below the last one popped.
//!
//! The nearest few items sit in a short sorted run. The rest wait unsorted in a 128-way radix tree,
//! each in the bucket of the highest digit in which its key differs from `base`, and are sorted
//! only when their turn nears. Items with equal keys leave in the order in which they came.

const DIGIT_BITS: u32 = 7;
const FAN: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;

/// A bucket of at most this many items is sorted rather than split.
const SORT_MAX: usize = 40;
/// Up to this level, a key's offset in its bucket and its index fit in 63 bits.
const SORTED_LEVEL_MAX: u32 = 63 / DIGIT_BITS - 1;
/// A run that would grow past this goes back into the buckets.
const RUN_MAX: usize = 48;
/// An emptied bucket or inbox keeps room for at most this many items.
const KEEP_MAX: usize = 4_096;

pub(super) struct Queue<T> {
    /// Every item with a key below `horizon`, the next one last. `None` only while it is filled.
    run: Vec<(u64, Option<T>)>,
    horizon: u64,
    /// Later items, filed in a batch when the run is used up: that keeps `push` from stalling the
    /// processor on an address that depends on the key.
    inbox: Vec<(u64, T)>,
    base: u64,
    /// Made on first use: small worlds never need them.
    buckets: Vec<Vec<(u64, T)>>,
    occupied: [u128; LEVELS],
    occupied_levels: u16,
}

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        Queue {
            run: Vec::with_capacity(RUN_MAX),
            horizon: u64::MAX,
            inbox: Vec::new(),
            base: 0,
            buckets: Vec::new(),
            occupied: [0; LEVELS],
            occupied_levels: 0,
        }
    }

    /// An item of the run is built in its place: copying what was just written stalls the processor.
    #[inline(always)]
    pub fn push(&mut self, key: u64, item: T) {
        if self.run.len() >= RUN_MAX && key < self.horizon {
            self.spill();
        }
        if key >= self.horizon {
            self.inbox.push((key, item));
        } else {
            *self.make_room(key) = Some(item);
        }
    }

    #[inline]
    fn make_room(&mut self, key: u64) -> &mut Option<T> {
        let sooner = self.run.iter().rev().take_while(|(other, _)| *other <= key).count();
        &mut self.run.insert_mut(self.run.len() - sooner, (key, None)).1
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(u64, T)> {
        self.pop_run().or_else(|| self.refill())
    }

    #[inline]
    fn pop_run(&mut self) -> Option<(u64, T)> {
        self.run.pop().and_then(|(key, item)| Some((key, item?)))
    }

    #[inline]
    fn file(&mut self, key: u64, item: T) {
        let level = ((key ^ self.base) | 1).ilog2() / DIGIT_BITS;
        let digit = (key >> (level * DIGIT_BITS)) as usize % FAN;
        self.occupied[level as usize] |= 1 << digit;
        self.occupied_levels |= 1 << level;
        self.buckets[level as usize * FAN + digit].push((key, item));
    }

    #[cold]
    fn spill(&mut self) {
        self.buckets.resize_with(LEVELS * FAN, Vec::new);
        self.horizon = 0;
        while let Some((key, item)) = self.pop_run() {
            self.file(key, item);
        }
    }

    /// Splits the earliest bucket until it is small enough to become the run, and pops from that.
    // Inlined, this rare path crowds the event loop.
    #[inline(never)]
    fn refill(&mut self) -> Option<(u64, T)> {
        let mut inbox = std::mem::take(&mut self.inbox);
        inbox.drain(..).for_each(|(key, item)| self.file(key, item));
        if inbox.capacity() <= KEEP_MAX {
            self.inbox = inbox;
        }
        while self.occupied_levels != 0 {
            let level = self.occupied_levels.trailing_zeros();
            let digits = &mut self.occupied[level as usize];
            let index = level as usize * FAN + digits.trailing_zeros() as usize;
            *digits &= *digits - 1;
            self.occupied_levels &= !(u16::from(*digits == 0) << level);

            let bucket = &mut self.buckets[index];
            if level == 0 || (bucket.len() <= SORT_MAX && level <= SORTED_LEVEL_MAX) {
                let within = (1 << (level * DIGIT_BITS)) - 1;
                self.base = bucket[0].0 & !within;
                self.horizon = self.base + within + u64::from(level > 0);
                if bucket.len() == 1 {
                    return bucket.pop();
                }
                if level == 0 {
                    self.run.extend(bucket.drain(..).rev().map(|(key, item)| (key, Some(item))));
                } else {
                    sort_into(bucket, self.base, &mut self.run);
                }
                return self.pop_run();
            }
            let mut items = std::mem::take(bucket);
            self.base = items.iter().map(|(key, _)| *key).min().expect("the bucket is occupied");
            items.drain(..).for_each(|(key, item)| self.file(key, item));
            if items.capacity() <= KEEP_MAX {
                self.buckets[index] = items;
            }
        }
        None
    }
}

/// Places each item by counting those that follow it. On a few dozen random keys this beats a
/// comparison sort, as it has no branch to mispredict.
fn sort_into<T>(bucket: &mut Vec<(u64, T)>, base: u64, run: &mut Vec<(u64, Option<T>)>) {
    let mut orders = [0; SORT_MAX];
    for (index, (key, _)) in bucket.iter().enumerate() {
        orders[index] = (key - base) << DIGIT_BITS | index as u64;
    }
    let orders = &orders[..bucket.len()];
    run.resize_with(orders.len(), || (0, None));
    for (order, (key, item)) in orders.iter().zip(bucket.drain(..)) {
        // Orders are below 2^63, so the sign of a difference compares them, in any vector unit.
        let later: u64 = orders.iter().map(|other| order.wrapping_sub(*other) >> 63).sum();
        run[later as usize] = (key, Some(item));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Queue;
    use crate::random::{Random, Seed};

    #[test]
    fn pops_in_the_order_of_a_stable_sort() {
        for seed in 0..300 {
            let mut dice = Seed(seed).dice();
            let (reach, burst) = (dice.log_uniform(1, 1 << 50), dice.log_uniform(1, 200));
            let (mut queue, mut model, mut last) = (Queue::new(), BTreeSet::new(), 0);
            for round in 0..40 {
                for item in 0..dice.below(burst * 2) {
                    let key = last + dice.log_uniform(1, reach) - 1;
                    queue.push(key, (round, item));
                    model.insert((key, (round, item)));
                }
                for _ in 0..dice.below(burst * 2) {
                    let popped = queue.pop();
                    assert_eq!(popped, model.pop_first(), "seed {seed}");
                    last = popped.map_or(last, |(key, _)| key);
                }
            }
        }
    }
}
