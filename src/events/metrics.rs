//! Latency histograms and load over time.

use hdrhistogram::Histogram;

use crate::time::{Mono, Span};

/// How many slices a run is cut into for the views over time.
const SLICES: usize = 480;
const RECENT_MAX: usize = 8_192;

/// Everything measured in one run. A name is a family and a member: `request` and `signup`.
#[derive(Clone, Debug)]
pub struct Metrics {
    slice: Span,
    latencies: Vec<Latency>,
    series: Vec<Series>,
}

#[derive(Clone, Copy, Debug)]
struct Name(&'static str, &'static str);

impl Name {
    /// Names are literals, so comparing addresses nearly always finds them.
    #[inline]
    fn find<T>(self, items: &[T], name: impl Fn(&T) -> Name) -> Option<usize> {
        let same = |other: Name| std::ptr::eq(other.1, self.1) && other.0 == self.0;
        let equal = |other: Name| other.1 == self.1 && other.0 == self.0;
        (items.iter().position(|item| same(name(item))))
            .or_else(|| items.iter().position(|item| equal(name(item))))
    }

    fn joined(self) -> String {
        format!("{}.{}", self.0, self.1)
    }
}

/// An empty histogram of microseconds, to three significant figures.
pub fn new_histogram() -> Histogram<u64> {
    Histogram::new(3).expect("three figures are supported")
}

/// The samples of one histogram.
#[derive(Clone, Debug)]
pub struct Latency {
    name: Name,
    /// The latest samples. A small run never pays for a histogram's 100 kB of counters.
    recent: Vec<u64>,
    earlier: Option<Histogram<u64>>,
}

impl Latency {
    pub fn name(&self) -> String {
        self.name.joined()
    }

    pub fn histogram(&self) -> Histogram<u64> {
        let mut histogram = new_histogram();
        self.add_to(&mut histogram);
        histogram
    }

    pub fn add_to(&self, total: &mut Histogram<u64>) {
        self.earlier
            .iter()
            .for_each(|earlier| total.add(earlier).expect("the histogram grows to fit"));
        record_all(&self.recent, total);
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
    fn record(&mut self, micros: u64) {
        if self.recent.len() == RECENT_MAX {
            record_all(&self.recent, self.earlier.get_or_insert_with(new_histogram));
            self.recent.clear();
        }
        self.recent.push(micros);
    }
}

fn record_all(samples: &[u64], histogram: &mut Histogram<u64>) {
    samples
        .iter()
        .for_each(|micros| histogram.record(*micros).expect("the histogram grows to fit"));
}

/// An amount (requests, bytes) over time.
#[derive(Clone, Debug)]
pub struct Series {
    name: Name,
    second: i64,
    in_second: u64,
    /// The sum in each slice of the run.
    pub totals: Vec<u64>,
    /// The busiest second of each slice.
    pub peaks: Vec<u64>,
}

impl Series {
    pub fn name(&self) -> String {
        self.name.joined()
    }

    pub fn total(&self) -> u64 {
        self.totals.iter().sum()
    }

    pub fn peak(&self) -> u64 {
        self.peaks.iter().copied().max().unwrap_or(0)
    }
}

impl Metrics {
    pub fn new(duration: Span) -> Metrics {
        let slice = Span::from_secs(duration.secs() / SLICES as i64 + 1);
        Metrics { slice, latencies: Vec::new(), series: Vec::new() }
    }

    /// The length of one slice of a [`Series`].
    pub fn slice(&self) -> Span {
        self.slice
    }

    /// Adds a sample, taken at `_at`, to the histogram `family.member`.
    pub fn record(&mut self, family: &'static str, member: &'static str, _at: Mono, sample: Span) {
        let name = Name(family, member);
        let index = name.find(&self.latencies, |latency| latency.name).unwrap_or_else(|| {
            self.latencies.push(Latency { name, recent: Vec::new(), earlier: None });
            self.latencies.len() - 1
        });
        let micros = sample.clamp(Span::ZERO, Span::LIMIT).micros() as u64;
        self.latencies[index].record(micros);
    }

    /// Adds an amount to the series `family.member`. Calls for one series come in time order.
    pub fn add(&mut self, family: &'static str, member: &'static str, at: Mono, amount: u64) {
        let second = (at - Mono::ZERO).secs();
        let slice = ((second / self.slice.secs()) as usize).min(SLICES - 1);
        let series = self.series_mut(Name(family, member));
        if series.second != second {
            (series.second, series.in_second) = (second, 0);
        }
        series.in_second += amount;
        series.totals[slice] += amount;
        series.peaks[slice] = series.peaks[slice].max(series.in_second);
    }

    /// Notes a level, such as a queue's depth. Such a series has peaks and no totals.
    pub fn level(&mut self, family: &'static str, member: &'static str, at: Mono, level: u64) {
        let slice = (((at - Mono::ZERO).secs() / self.slice.secs()) as usize).min(SLICES - 1);
        let peak = &mut self.series_mut(Name(family, member)).peaks[slice];
        *peak = level.max(*peak);
    }

    fn series_mut(&mut self, name: Name) -> &mut Series {
        let index = name.find(&self.series, |series| series.name).unwrap_or_else(|| {
            let (totals, peaks) = (vec![0; SLICES], vec![0; SLICES]);
            self.series.push(Series { name, second: 0, in_second: 0, totals, peaks });
            self.series.len() - 1
        });
        &mut self.series[index]
    }

    pub fn latencies(&self) -> &[Latency] {
        &self.latencies
    }

    pub fn series(&self) -> &[Series] {
        &self.series
    }
}
