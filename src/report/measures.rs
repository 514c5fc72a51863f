//! The histograms and series of a run or a sweep.

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use super::{HistogramSummary, units};
use crate::events::{Metrics, new_histogram};
use crate::world::Clock;

/// Series that count a part of something: of another series, or of a family's samples. Once the
/// whole has been measured, a part that never came up is zero, and not missing.
const PARTS: [(&str, &str); 7] = [
    ("requests.rejected", "requests.arrived"),
    ("requests.failed", "requests.arrived"),
    ("requests.abandoned", "request.*"),
    ("download.unfinished", "download.*"),
    ("download.requests_in_outage", "download.requests"),
    ("download.origin_bytes", "download.edge_bytes"),
    ("download.wasted_bytes", "download.edge_bytes"),
];

/// Both lists are in order of name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub histograms: Vec<HistogramSummary>,
    #[serde(default)]
    pub series: Vec<SeriesSummary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeriesSummary {
    pub name: String,
    pub total: u64,
    /// The most in one second, or the highest level.
    pub peak: u64,
    /// Whether it is a level, such as a queue's depth, which has no total.
    #[serde(default)]
    pub level: bool,
}

impl Measures {
    pub(super) fn of_run(metrics: &Metrics, clock: Clock) -> Measures {
        let histograms = metrics.latencies().iter().map(|it| (it.name(), it.histogram()));
        let mut series = Vec::new();
        SeriesSummary::gather(&mut series, metrics);
        Measures::new(histograms, series, clock)
    }

    pub(super) fn new(
        histograms: impl IntoIterator<Item = (String, Histogram<u64>)>,
        series: Vec<SeriesSummary>,
        clock: Clock,
    ) -> Measures {
        let summary = |(name, histogram)| HistogramSummary::new(name, &histogram, clock);
        let histograms = histograms.into_iter().map(summary).collect();
        let mut measures = Measures { histograms, series };
        for (part, whole) in PARTS {
            if measures.size_of(whole) > 0 {
                SeriesSummary { name: part.to_owned(), total: 0, peak: 0, level: false }
                    .add_to(&mut measures.series);
            }
        }
        measures.histograms.sort_by(|a, b| a.name.cmp(&b.name));
        measures
    }

    pub fn series(&self, name: &str) -> Option<&SeriesSummary> {
        self.series.iter().find(|series| series.name == name)
    }

    /// The histogram of this name or, for `family.*`, all of that family in one.
    pub fn histogram(&self, name: &str) -> Option<Histogram<u64>> {
        let mut pooled = new_histogram();
        for summary in self.matching(name) {
            pooled.add(summary.histogram()?).ok()?;
        }
        (!pooled.is_empty()).then_some(pooled)
    }

    /// For a series that counts a part of something, its share of that, from 0 to 1.
    pub fn share(&self, name: &str) -> Option<f64> {
        let (_, whole) = PARTS.into_iter().find(|(part, _)| *part == name)?;
        let part = self.series(name).filter(|series| !series.level)?;
        Some(part.total as f64 / self.size_of(whole).max(1) as f64)
    }

    /// Whether its latencies come from the simulator's service times.
    pub(super) fn is_virtual(&self) -> bool {
        self.histograms.iter().any(|histogram| histogram.clock == Clock::Virtual)
    }

    fn size_of(&self, whole: &str) -> u64 {
        let samples = || self.matching(whole).map(|it| it.count).fold(0, u64::saturating_add);
        self.series(whole).map_or_else(samples, |series| series.total)
    }

    fn matching(&self, name: &str) -> impl Iterator<Item = &HistogramSummary> {
        let family = name.strip_suffix('*').filter(|family| family.ends_with('.'));
        let matches = move |it: &&HistogramSummary| {
            it.name == name || family.is_some_and(|family| it.name.starts_with(family))
        };
        self.histograms.iter().filter(matches)
    }
}

impl SeriesSummary {
    /// Adds a run's series to those of other runs. The order of the runs does not matter.
    pub fn gather(all: &mut Vec<SeriesSummary>, metrics: &Metrics) {
        for series in metrics.series() {
            let (name, total, peak) = (series.name(), series.total(), series.peak());
            SeriesSummary { name, total, peak, level: series.is_level }.add_to(all);
        }
    }

    pub(super) fn add_to(self, all: &mut Vec<SeriesSummary>) {
        match all.binary_search_by(|known| known.name.cmp(&self.name)) {
            Ok(index) => {
                all[index].total = all[index].total.saturating_add(self.total);
                all[index].peak = all[index].peak.max(self.peak);
            }
            Err(index) => all.insert(index, self),
        }
    }

    pub(super) fn show_total(&self) -> String {
        if self.level { String::new() } else { units::amount(&self.name, self.total) }
    }

    pub(super) fn show_peak(&self) -> String {
        if self.level { units::count(self.peak) } else { units::rate(&self.name, self.peak) }
    }
}
