//! HdrHistogram's own file formats: the percentile distribution and the interval log.

use std::fmt::Write;
use std::io;
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use hdrhistogram::serialization::interval_log::{IntervalLogWriterBuilder, Tag};
use hdrhistogram::serialization::{Serializer, V2Serializer};
use hdrhistogram::{Counter, Histogram};

use crate::events::Latency;
use crate::time::{Span, Time};
use crate::world::Clock;

/// Plotters expect text in milliseconds. The encoded histograms of a log keep their microseconds.
const MICROS_PER_UNIT: f64 = 1_000.0;
const TICKS_PER_HALF_DISTANCE: f64 = 5.0;

/// A histogram's name as a file name or a tag, neither of which can hold every character.
pub(super) fn safe_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter), "_")
}

/// The text of a `.hgrm` file, in milliseconds.
pub(super) fn distribution(histogram: &Histogram<u64>) -> String {
    let mut text = "       Value     Percentile TotalCount 1/(1-Percentile)\n\n".to_owned();
    // Counted in percent, as HdrHistogram itself does. The crate's iterator adds up fractions, and
    // their rounding moves a percentile that falls exactly on a sample to the next one.
    let (mut total, mut percent) = (0, 0.0_f64);
    for step in histogram.iter_recorded() {
        total += step.count_at_value();
        let value = step.value_iterated_to() as f64 / MICROS_PER_UNIT;
        while 100.0 * total as f64 / histogram.len() as f64 >= percent {
            let (quantile, one_in) = (percent / 100.0, 100.0 / (100.0 - percent));
            let _ = writeln!(text, "{value:12.3} {quantile:2.12} {total:10} {one_in:14.2}");
            if total == histogram.len() {
                let _ = writeln!(text, "{value:12.3} {:2.12} {total:10}", 1.0);
                break;
            }
            percent +=
                100.0 / (TICKS_PER_HALF_DISTANCE * (2_u64 << (one_in as u64).ilog2()) as f64);
        }
    }
    let [mean, deviation, max] = [histogram.mean(), histogram.stdev(), histogram.max() as f64]
        .map(|micros| micros / MICROS_PER_UNIT);
    let buckets = usize::from(histogram.buckets());
    let sub_buckets = 2 * histogram.distinct_values() / (buckets + 1);
    let _ = writeln!(text, "#[Mean    = {mean:12.3}, StdDeviation   = {deviation:12.3}]");
    let _ = writeln!(text, "#[Max     = {max:12.3}, Total count    = {total:12}]");
    let _ = writeln!(text, "#[Buckets = {buckets:12}, SubBuckets     = {sub_buckets:12}]");
    text
}

/// An interval log in microseconds, with a tag for each histogram.
pub(super) fn interval_log<'a>(
    start: Time,
    length: Span,
    clock: Clock,
    intervals: impl Iterator<Item = (usize, &'a Latency, Histogram<u64>)>,
) -> Vec<u8> {
    const IN_MEMORY: &str = "writing to memory succeeds";
    let start = SystemTime::UNIX_EPOCH + (start - Time::EPOCH).to_duration();
    let (mut log, mut serializer) = (Vec::new(), QuickDeflate::new());
    let mut writer = IntervalLogWriterBuilder::new()
        .add_comment(&format!("[Latencies in microseconds of {clock} time]"))
        .with_start_time(start)
        .with_base_time(start)
        .with_max_value_divisor(MICROS_PER_UNIT)
        .begin_log_with(&mut log, &mut serializer)
        .expect(IN_MEMORY);
    for (number, latency, histogram) in intervals {
        let (from, name) = ((length * number as i64).to_duration(), safe_name(&latency.name()));
        writer
            .write_histogram(&histogram, from, length.to_duration(), Tag::new(&name))
            .expect(IN_MEMORY);
    }
    log
}

/// The compressed encoding, for thousands of small histograms. The library's own serializer sets up
/// a compressor for each, which takes far longer than compressing it.
struct QuickDeflate {
    plain: V2Serializer,
    compressor: ZlibEncoder<Vec<u8>>,
}

impl QuickDeflate {
    /// What a compressed histogram of version 2 begins with. Its length follows.
    const COOKIE: u32 = 0x1c84_9314;

    fn new() -> QuickDeflate {
        let compressor = ZlibEncoder::new(Vec::new(), Compression::fast());
        QuickDeflate { plain: V2Serializer::new(), compressor }
    }
}

impl Serializer for QuickDeflate {
    type SerializeError = io::Error;

    fn serialize<T: Counter, W: io::Write>(
        &mut self,
        histogram: &Histogram<T>,
        writer: &mut W,
    ) -> io::Result<usize> {
        self.plain.serialize(histogram, &mut self.compressor).map_err(io::Error::other)?;
        let body = self.compressor.reset(Vec::new())?;
        let head = [Self::COOKIE, body.len() as u32].map(u32::to_be_bytes);
        writer.write_all(head.as_flattened())?;
        writer.write_all(&body)?;
        Ok(head.as_flattened().len() + body.len())
    }
}
