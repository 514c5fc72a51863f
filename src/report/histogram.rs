//! A latency histogram in a report.

use base64::prelude::{BASE64_STANDARD, Engine};
use hdrhistogram::Histogram;
use hdrhistogram::serialization::{Deserializer, Serializer, V2DeflateSerializer};
use serde::{Deserialize, Serialize};

use crate::world::Clock;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistogramSummary {
    pub name: String,
    pub clock: Clock,
    pub count: u64,
    pub p50_us: u64,
    pub p90_us: u64,
    pub p99_us: u64,
    pub p999_us: u64,
    pub max_us: u64,
    /// All of it, in HdrHistogram's compressed base-64 form.
    pub hdr: String,
}

impl HistogramSummary {
    pub fn new(name: String, histogram: &Histogram<u64>, clock: Clock) -> HistogramSummary {
        // The encoding includes the bounds, which would otherwise depend on the order of growth.
        let mut fitted = Histogram::<u64>::new_with_max(histogram.max().max(2), histogram.sigfig())
            .expect("the bounds are those of a histogram");
        fitted.add(histogram).expect("it was made to fit");
        let mut bytes = Vec::new();
        V2DeflateSerializer::new()
            .serialize(&fitted, &mut bytes)
            .expect("writing to memory succeeds");
        HistogramSummary {
            name,
            clock,
            count: histogram.len(),
            p50_us: histogram.value_at_quantile(0.5),
            p90_us: histogram.value_at_quantile(0.9),
            p99_us: histogram.value_at_quantile(0.99),
            p999_us: histogram.value_at_quantile(0.999),
            max_us: histogram.max(),
            hdr: BASE64_STANDARD.encode(bytes),
        }
    }

    /// `None` if the encoded form is damaged.
    pub fn histogram(&self) -> Option<Histogram<u64>> {
        let bytes = BASE64_STANDARD.decode(&self.hdr).ok()?;
        Deserializer::new().deserialize(&mut bytes.as_slice()).ok()
    }
}
