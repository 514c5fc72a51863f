//! Judging thresholds on what was measured.

use serde::{Deserialize, Serialize};

use super::{Measures, units};
use crate::input::thresholds::{Statistic, Threshold, key_of};
use crate::input::{Document, InputError, Problem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThresholdResult {
    pub name: String,
    pub rule: String,
    pub outcome: Outcome,
    /// In microseconds, bytes or things; a share is from 0 to 1.
    pub value: Option<f64>,
    /// The value in words, or why there is none.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Held,
    Failed,
    /// It names nothing that has samples.
    Error,
    /// This is a part of a sweep or a run, and only the whole is judged.
    Deferred,
}

/// A statistic, with the limit as it is compared.
struct Reading {
    value: f64,
    limit: f64,
    shown: String,
}

impl ThresholdResult {
    pub fn judge(threshold: &Threshold, measures: &Measures) -> ThresholdResult {
        let (outcome, value, detail) = match read(threshold, measures) {
            Ok(Reading { value, limit, shown }) => {
                let holds = threshold.comparison.holds(value, limit);
                (if holds { Outcome::Held } else { Outcome::Failed }, Some(value), shown)
            }
            Err(why) => (Outcome::Error, None, why),
        };
        ThresholdResult { outcome, value, detail, ..ThresholdResult::deferred(threshold) }
    }

    pub(super) fn deferred(threshold: &Threshold) -> ThresholdResult {
        let (name, rule) = (threshold.name.clone(), threshold.rule.clone());
        let detail = "only the whole is judged".to_owned();
        ThresholdResult { name, rule, outcome: Outcome::Deferred, value: None, detail }
    }

    pub fn passes(&self) -> bool {
        matches!(self.outcome, Outcome::Held | Outcome::Deferred)
    }

    /// Those that could not be judged, as mistakes in the scenario if it is at hand.
    pub fn errors(results: &[ThresholdResult], document: Option<&Document>) -> InputError {
        let problem = |result: &ThresholdResult| {
            let key = document.map_or_else(|| result.title(), |it| key_of(&result.name, it));
            Problem::at(key, &result.detail)
        };
        let wrong = results.iter().filter(|result| result.outcome == Outcome::Error);
        let mut errors = InputError(wrong.map(problem).collect());
        errors.0.dedup();
        document.map_or(errors.clone(), |document| document.locate(errors))
    }

    pub(super) fn title(&self) -> String {
        format!("{} {}", self.name, self.rule)
    }
}

fn read(threshold: &Threshold, measures: &Measures) -> Result<Reading, String> {
    let (name, limit) = (threshold.name.as_str(), threshold.limit);
    let whole = |value: u64, shown| Reading { value: value as f64, limit, shown };
    let (histogram, series) = (measures.histogram(name), measures.series(name));
    match (threshold.statistic, histogram, series) {
        (Statistic::Quantile(quantile), Some(histogram), _) => {
            let value = histogram.value_at_quantile(quantile);
            // Rounded as the samples are, or a latency of exactly 200ms would break `<= 200ms`.
            let limit = histogram.highest_equivalent(limit as u64) as f64;
            Ok(Reading { value: value as f64, limit, shown: units::micros(value) })
        }
        (Statistic::Mean, Some(histogram), _) => {
            let mean = histogram.mean().round() as u64;
            Ok(whole(mean, units::micros(mean)))
        }
        (Statistic::Count, Some(it), _) => Ok(whole(it.len(), units::count(it.len()))),
        (Statistic::Peak, _, Some(it)) => Ok(whole(it.peak, it.show_peak())),
        (Statistic::Total, _, Some(it)) if !it.level => Ok(whole(it.total, it.show_total())),
        (Statistic::Share, ..) if let Some(value) = measures.share(name) => {
            Ok(Reading { value, limit, shown: units::percent(value) })
        }
        (_, Some(_), _) => Err("is a histogram; use a percentile, max, mean or count".into()),
        (_, _, Some(it)) if it.level => Err("is a level; use peak".into()),
        (Statistic::Share, _, Some(_)) => Err("is no part of a whole; use peak or total".into()),
        (_, _, Some(_)) => Err("is a series; use peak, total or share".into()),
        (_, None, None) => Err(no_samples(name, measures)),
    }
}

fn no_samples(name: &str, measures: &Measures) -> String {
    let histograms = measures.histograms.iter().map(|it| it.name.as_str());
    let names = histograms.chain(measures.series.iter().map(|it| it.name.as_str()));
    let help = Problem::at("", "").suggest(name, names).help;
    help.into_iter().fold("has no samples".to_owned(), |why, help| format!("{why}; {help}"))
}
