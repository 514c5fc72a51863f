//! Latency histograms and load over time.

mod latency;

use hdrhistogram::Histogram;

pub use self::latency::{Latency, new_histogram};
use crate::lookup::Places;
use crate::time::{Mono, Span};

/// The most slices that a run is cut into for the views over time.
const SLICES: usize = 480;
/// A histogram costs more than a sum, so latencies over time are kept for longer intervals.
const SLICES_PER_INTERVAL: usize = 2;
/// The lengths that a slice under a day may have, so that slices begin at round times.
const ROUND_SLICE_SECS: [i64; 15] =
    [1, 2, 5, 10, 15, 30, 60, 150, 300, 900, 1_800, 3_600, 10_800, 21_600, 43_200];

/// Everything measured in one run. A name is a family and a member: `request` and `signup`.
#[derive(Clone, Debug)]
pub struct Metrics {
    slice: Span,
    /// The scenario time over which a peak is taken.
    second: Span,
    latencies: Vec<Latency>,
    series: Vec<Series>,
    /// Where each name that has been used stands in its list.
    latency_places: Places<2>,
    series_places: Places<2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Name(&'static str, &'static str);

impl Name {
    /// Its item in a list, which is given one if it has none.
    #[inline]
    fn item<'a, T>(
        self,
        (items, places): (&'a mut Vec<T>, &mut Places<2>),
        name: impl Fn(&T) -> Name,
        new: impl FnOnce() -> T,
    ) -> &'a mut T {
        let place = places.of([self.0, self.1], || {
            items.iter().position(|item| name(item) == self).unwrap_or_else(|| {
                items.push(new());
                items.len() - 1
            })
        });
        &mut items[place]
    }

    fn joined(self) -> String {
        format!("{}.{}", self.0, self.1)
    }
}

/// An amount (requests, bytes) over time.
#[derive(Clone, Debug)]
pub struct Series {
    name: Name,
    second: i64,
    in_second: u64,
    /// Whether it is a level, such as a queue's depth, which has peaks and no totals.
    pub is_level: bool,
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
        let shortest = duration.secs() / SLICES as i64 + 1;
        let round = ROUND_SLICE_SECS.into_iter().find(|round| *round >= shortest);
        let slice = round.map_or(Span::from_days(shortest / 86_400 + 1), Span::from_secs);
        let (latencies, series, latency_places, series_places) = Default::default();
        Metrics {
            slice,
            second: Span::from_secs(1),
            latencies,
            series,
            latency_places,
            series_places,
        }
    }

    /// For a clock that runs this much faster than real time, so that peaks are of real seconds.
    #[must_use]
    pub fn accelerated(self, speed: f64) -> Metrics {
        Metrics { second: self.second.scaled(speed), ..self }
    }

    /// The length of one slice of a [`Series`].
    pub fn slice(&self) -> Span {
        self.slice
    }

    /// The length of one of the [`Metrics::intervals`].
    pub fn interval(&self) -> Span {
        self.slice * SLICES_PER_INTERVAL as i64
    }

    /// Adds a sample, taken at `at`, to the histogram `family.member`.
    pub fn record(&mut self, family: &'static str, member: &'static str, at: Mono, sample: Span) {
        let interval = self.slice_at(at) / SLICES_PER_INTERVAL;
        let micros = sample.clamp(Span::ZERO, Span::LIMIT).micros() as u64;
        self.latency_mut(Name(family, member)).record(interval as u16, micros);
    }

    /// Adds an amount to the series `family.member`. Calls for one series come in time order.
    pub fn add(&mut self, family: &'static str, member: &'static str, at: Mono, amount: u64) {
        let (second, slice) = (at.micros() / self.second.micros(), self.slice_at(at));
        let series = self.series_mut(Name(family, member), false);
        if series.second != second {
            (series.second, series.in_second) = (second, 0);
        }
        series.in_second += amount;
        series.totals[slice] += amount;
        series.peaks[slice] = series.peaks[slice].max(series.in_second);
    }

    /// Notes a level, such as a queue's depth.
    pub fn level(&mut self, family: &'static str, member: &'static str, at: Mono, level: u64) {
        let slice = self.slice_at(at);
        let peak = &mut self.series_mut(Name(family, member), true).peaks[slice];
        *peak = level.max(*peak);
    }

    /// Adds what another part of the same run measured. Of a series in both, the higher peak stands.
    pub fn join(&mut self, other: Metrics) {
        for latency in other.latencies {
            self.latency_mut(latency.name).join(latency);
        }
        for Series { name, is_level, totals, peaks, .. } in other.series {
            let series = self.series_mut(name, is_level);
            series.totals.iter_mut().zip(totals).for_each(|(total, more)| *total += more);
            series.peaks.iter_mut().zip(peaks).for_each(|(peak, other)| *peak = other.max(*peak));
        }
    }

    pub fn latencies(&self) -> &[Latency] {
        &self.latencies
    }

    pub fn series(&self) -> &[Series] {
        &self.series
    }

    /// In time order, each interval's number with each latency that has samples in it, and those
    /// samples to two significant figures.
    pub fn intervals(&self) -> impl Iterator<Item = (usize, &Latency, Histogram<u64>)> {
        let of_each = self.latencies.iter().flat_map(|latency| {
            latency.intervals().into_iter().map(move |interval| (latency, interval))
        });
        let mut all: Vec<_> = of_each.collect();
        all.sort_by_key(|(_, interval)| interval.number);
        all.into_iter()
            .map(|(latency, interval)| (interval.number.into(), latency, interval.histogram()))
    }

    #[inline]
    fn slice_at(&self, at: Mono) -> usize {
        ((at.micros().max(0) / self.slice.micros()) as usize).min(SLICES - 1)
    }

    #[inline]
    fn latency_mut(&mut self, name: Name) -> &mut Latency {
        name.item(
            (&mut self.latencies, &mut self.latency_places),
            |it| it.name,
            || Latency::new(name),
        )
    }

    #[inline]
    fn series_mut(&mut self, name: Name, is_level: bool) -> &mut Series {
        name.item(
            (&mut self.series, &mut self.series_places),
            |it| it.name,
            || {
                let (totals, peaks) = (vec![0; SLICES], vec![0; SLICES]);
                Series { name, second: 0, in_second: 0, is_level, totals, peaks }
            },
        )
    }
}
