//! The numbers behind the page's charts.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::events::Metrics;
use crate::input::thresholds::measures_bytes;
use crate::report::HistogramSummary;
use crate::time::Span;

/// Points on a percentile curve, from one nine (90%) to the next (99%).
const POINTS_PER_NINE: f64 = 12.0;

/// Latency and load over the length of a run.
#[derive(Serialize)]
pub(in crate::report) struct OverTime {
    interval_ms: i64,
    slice_ms: i64,
    /// For each interval that has samples: its number, and its p50, p99 and maximum.
    latencies: BTreeMap<String, Vec<[u64; 4]>>,
    series: BTreeMap<String, Value>,
}

impl OverTime {
    pub fn new(metrics: &Metrics, duration: Span) -> OverTime {
        let slices = (duration.micros().max(1) as u64).div_ceil(metrics.slice().micros() as u64);
        let series = metrics.series().iter().map(|series| {
            let slices = series.peaks.len().min(slices as usize);
            let unit = match series.name() {
                _ if series.is_level => "level",
                name if measures_bytes(&name) => "bytes",
                _ => "count",
            };
            let (totals, peaks) = (&series.totals[..slices], &series.peaks[..slices]);
            (series.name(), json!({ "unit": unit, "totals": totals, "peaks": peaks }))
        });
        let mut latencies = BTreeMap::<_, Vec<_>>::new();
        for (number, latency, histogram) in metrics.intervals() {
            let [p50, p99] = [0.5, 0.99].map(|quantile| histogram.value_at_quantile(quantile));
            latencies.entry(latency.name()).or_default().push([
                number as u64,
                p50,
                p99,
                histogram.max(),
            ]);
        }
        OverTime {
            interval_ms: metrics.interval().millis(),
            slice_ms: metrics.slice().millis(),
            latencies,
            series: series.collect(),
        }
    }
}

/// A histogram's figures, with its curve as far out as its samples reach.
pub(super) fn by_percentile(summary: &HistogramSummary) -> Value {
    let points = (libm::log10(summary.count as f64) * POINTS_PER_NINE).ceil() as u32;
    let curve = summary.histogram().map(|histogram| {
        let quantile = |point| 1.0 - libm::exp10(-f64::from(point) / POINTS_PER_NINE);
        (0..=points).map(|point| histogram.value_at_quantile(quantile(point))).collect::<Vec<_>>()
    });
    json!({
        "name": summary.name, "clock": summary.clock, "count": summary.count,
        "figures": [summary.p50_us, summary.p90_us, summary.p99_us, summary.p999_us, summary.max_us],
        "points_per_nine": POINTS_PER_NINE, "curve": curve.unwrap_or_default(),
    })
}
