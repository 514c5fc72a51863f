//! The samples of one histogram, for the whole run and for each interval of it.

use hdrhistogram::Histogram;
use hdrhistogram::serialization::{Deserializer, Serializer, V2Serializer};

use super::Name;

const RECENT_MAX: usize = 8_192;
const INTERVAL_FIGURES: u8 = 2;

/// An empty histogram of microseconds, to three significant figures.
pub fn new_histogram() -> Histogram<u64> {
    Histogram::new(3).expect("three figures are supported")
}

/// The samples of one histogram.
#[derive(Clone, Debug)]
pub struct Latency {
    pub(super) name: Name,
    /// The latest samples. A small run never pays for a histogram's 100 kB of counters.
    recent: Vec<u64>,
    /// The interval of each of them.
    recent_intervals: Vec<u16>,
    earlier: Option<Box<(Histogram<u64>, Intervals)>>,
}

impl Latency {
    pub(super) fn new(name: Name) -> Latency {
        Latency { name, recent: Vec::new(), recent_intervals: Vec::new(), earlier: None }
    }

    pub fn name(&self) -> String {
        self.name.joined()
    }

    pub fn histogram(&self) -> Histogram<u64> {
        let mut histogram = new_histogram();
        self.add_to(&mut histogram);
        histogram
    }

    pub fn add_to(&self, total: &mut Histogram<u64>) {
        if let Some((earlier, _)) = self.earlier.as_deref() {
            total.add(earlier).expect("the histogram grows to fit");
        }
        self.recent.iter().for_each(|micros| record(total, *micros));
    }

    /// In microseconds.
    pub fn quantile(&self, quantile: f64) -> u64 {
        if self.earlier.is_some() {
            return self.histogram().value_at_quantile(quantile);
        }
        let rank = (quantile * self.recent.len() as f64).ceil() as usize;
        *self.recent.clone().select_nth_unstable(rank.max(1) - 1).1
    }

    #[inline]
    pub(super) fn record(&mut self, interval: u16, micros: u64) {
        if self.recent.len() == RECENT_MAX {
            self.fold();
        }
        self.recent.push(micros);
        self.recent_intervals.push(interval);
    }

    pub(super) fn join(&mut self, other: Latency) {
        if self.recent.is_empty() && self.earlier.is_none() {
            return *self = other;
        }
        let (total, intervals) = self.fold();
        other.add_to(total);
        intervals.closed.extend(other.intervals());
    }

    /// Those that have samples.
    pub(super) fn intervals(&self) -> Vec<Interval> {
        let mut intervals = self.earlier.as_ref().map_or_else(Intervals::new, |it| it.1.clone());
        intervals.extend(&self.recent_intervals, &self.recent);
        intervals.close();
        intervals.closed
    }

    #[cold]
    fn fold(&mut self) -> &mut (Histogram<u64>, Intervals) {
        let earlier =
            self.earlier.get_or_insert_with(|| (new_histogram(), Intervals::new()).into());
        let (total, intervals) = &mut **earlier;
        intervals.extend(&self.recent_intervals, &self.recent);
        self.recent_intervals.clear();
        self.recent.drain(..).for_each(|micros| record(total, micros));
        earlier
    }
}

fn record(histogram: &mut Histogram<u64>, micros: u64) {
    histogram.record(micros).expect("the histogram grows to fit");
}

/// An interval that is over. Encoded, its histogram takes a few hundred bytes and not 20 kB.
#[derive(Clone, Debug)]
pub(super) struct Interval {
    pub number: u16,
    encoded: Vec<u8>,
}

impl Interval {
    pub fn histogram(&self) -> Histogram<u64> {
        Deserializer::new().deserialize(&mut self.encoded.as_slice()).expect("it was encoded here")
    }
}

#[derive(Clone, Debug)]
struct Intervals {
    closed: Vec<Interval>,
    open_number: u16,
    open: Histogram<u64>,
}

impl Intervals {
    fn new() -> Intervals {
        let open = Histogram::new(INTERVAL_FIGURES).expect("two figures are supported");
        Intervals { closed: Vec::new(), open_number: 0, open }
    }

    /// A sample that comes late, as a live driver's may, counts in the interval that is open.
    fn extend(&mut self, numbers: &[u16], samples: &[u64]) {
        for (&number, &micros) in numbers.iter().zip(samples) {
            if number > self.open_number {
                self.close();
                self.open_number = number;
            }
            record(&mut self.open, micros);
        }
    }

    fn close(&mut self) {
        if !self.open.is_empty() {
            let mut encoded = Vec::new();
            V2Serializer::new().serialize(&self.open, &mut encoded).expect("memory takes it");
            self.closed.push(Interval { number: self.open_number, encoded });
            self.open.reset();
        }
    }
}
