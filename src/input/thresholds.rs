//! `[thresholds]`: limits on histograms and series, which decide the exit status.

use toml::{Table, Value};
use unicode_normalization::UnicodeNormalization;

use super::{Document, InputError, Problem};
use crate::time::Span;

const THRESHOLDS_MAX: usize = 1_000;

/// Letter case matters, since `Gb` and `GB` differ eightfold.
const BYTE_UNITS: [(&str, f64); 14] = [
    ("B", 1.0),
    ("kB", 1e3),
    ("KB", 1e3),
    ("MB", 1e6),
    ("GB", 1e9),
    ("TB", 1e12),
    ("KiB", (1_u64 << 10) as f64),
    ("MiB", (1_u64 << 20) as f64),
    ("GiB", (1_u64 << 30) as f64),
    ("TiB", (1_u64 << 40) as f64),
    ("kbit", 1e3 / 8.0),
    ("Mbit", 1e6 / 8.0),
    ("Gbit", 1e9 / 8.0),
    ("Tbit", 1e12 / 8.0),
];

/// One limit on one histogram or series.
///
/// ```
/// use liveops_sim::input::{Document, thresholds::Threshold};
///
/// let document = Document::parse("[thresholds]\n'request.signup' = ['p99 < 200ms']")?;
/// assert_eq!(Threshold::read_all(&document)?[0].name, "request.signup");
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    pub name: String,
    /// As it was written.
    pub rule: String,
    pub(crate) statistic: Statistic,
    pub(crate) comparison: Comparison,
    /// In microseconds, bytes or things; a share is from 0 to 1.
    pub(crate) limit: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Statistic {
    /// From 0 to 1; the maximum is 1.
    Quantile(f64),
    Mean,
    Count,
    Total,
    Peak,
    Share,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Below,
    AtMost,
    Equal,
    AtLeast,
    Above,
}

impl Threshold {
    /// Those of a scenario, or every mistake in them with its line.
    pub fn read_all(document: &Document) -> Result<Vec<Threshold>, InputError> {
        let locate = |problems| document.locate(InputError(problems));
        let section = document.read::<Table>("thresholds").map_err(|it| locate(vec![it]))?;
        let mut written = Vec::new();
        section.iter().for_each(|section| flatten("", section, &mut written));
        if written.len() > THRESHOLDS_MAX {
            let cause = format!("has more than the limit of {THRESHOLDS_MAX}");
            return Err(locate(vec![Problem::at("thresholds", cause)]));
        }
        let (mut thresholds, mut problems) = (Vec::new(), Vec::new());
        for (name, rule) in written {
            match Threshold::read(&name, rule, document) {
                Ok(threshold) => thresholds.push(threshold),
                Err(problem) => problems.push(problem.inside(&key_of(&name, document))),
            }
        }
        if problems.is_empty() { Ok(thresholds) } else { Err(locate(problems)) }
    }

    /// Reads a rule such as `p99 < 200ms`.
    pub fn parse(name: &str, rule: &str) -> Result<Threshold, Problem> {
        let plain = rule.nfkc().collect::<String>().replace('≤', "<=").replace('≥', ">=");
        let signs = Comparison::SIGNS.into_iter();
        let split = |(sign, comparison)| Some((plain.split_once(sign)?, comparison));
        let ((statistic, limit), comparison) = signs.filter_map(split).next().ok_or_else(|| {
            wrong(format!("{rule:?} compares nothing"))
                .help("write a statistic, then <, <=, ==, >= or >, then a limit: \"p99 < 200ms\"")
        })?;
        let statistic = Statistic::parse(statistic.trim())?;
        let limit = statistic.limit(limit.trim(), measures_bytes(name))?;
        Ok(Threshold { name: name.to_owned(), rule: rule.to_owned(), statistic, comparison, limit })
    }

    fn read(name: &str, rule: &Value, document: &Document) -> Result<Threshold, Problem> {
        let Some((family, _)) = name.split_once('.') else {
            return Err(wrong("names nothing").help(
                "a name has two parts, such as \"request.claim\"; `liveops run` lists them",
            ));
        };
        if family == "download" && document.get("downloads").is_none() {
            return Err(wrong("would have no samples").help("add a [downloads] section"));
        }
        let rule = rule.as_str().ok_or_else(|| {
            wrong(format!("{rule} is not a rule")).help("write a list such as [\"p99 < 200ms\"]")
        })?;
        Threshold::parse(name, rule)
    }
}

/// Whether the series of this name counts bytes.
pub(crate) fn measures_bytes(name: &str) -> bool {
    name.ends_with("bytes")
}

/// The scenario key of the thresholds on `name`, which may be written with or without quotes.
pub(crate) fn key_of(name: &str, document: &Document) -> String {
    let quoted = format!("thresholds.\"{name}\"");
    if document.get(&quoted).is_some() { quoted } else { format!("thresholds.{name}") }
}

/// A share, written as `2.5%` or as `0.025`.
pub(crate) fn parse_share(text: &str) -> Option<f64> {
    match text.trim().strip_suffix('%') {
        Some(percent) => Some(number(percent)? / 100.0),
        None => number(text).filter(|share| *share < 1.0),
    }
}

/// Without quotes, TOML reads `request.claim` as a table inside a table.
fn flatten<'a>(prefix: &str, table: &'a Table, written: &mut Vec<(String, &'a Value)>) {
    for (key, value) in table {
        let name = format!("{prefix}{key}");
        match value {
            Value::Table(inner) if !inner.is_empty() => flatten(&(name + "."), inner, written),
            Value::Array(rules) if !rules.is_empty() => {
                written.extend(rules.iter().map(|rule| (name.clone(), rule)));
            }
            rule => written.push((name, rule)),
        }
    }
}

fn wrong(cause: impl ToString) -> Problem {
    Problem::at("", cause)
}

fn number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().replace('_', "").parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

impl Statistic {
    fn parse(text: &str) -> Result<Statistic, Problem> {
        let percentile = |word: &str| number(word.strip_prefix('p')?.trim_matches(['(', ')']));
        Ok(match text.to_lowercase().as_str() {
            "max" => Statistic::Quantile(1.0),
            "mean" | "avg" => Statistic::Mean,
            "count" => Statistic::Count,
            "total" => Statistic::Total,
            "peak" => Statistic::Peak,
            "share" => Statistic::Share,
            word => match percentile(word) {
                Some(percent @ ..=100.0) => Statistic::Quantile(percent / 100.0),
                Some(_) => {
                    let help = "percentiles go up to p100, and may have a point: p99.9";
                    return Err(wrong(format!("`{text}` is out of range")).help(help));
                }
                None => {
                    let known = ["p50", "p99", "max", "mean", "count", "total", "peak", "share"];
                    return Err(wrong(format!("unknown statistic `{text}`")).suggest(text, known));
                }
            },
        })
    }

    fn limit(self, text: &str, of_bytes: bool) -> Result<f64, Problem> {
        let amount = if self == Statistic::Peak { text.trim_end_matches("/s") } else { text };
        let (limit, help) = match self {
            Statistic::Quantile(_) | Statistic::Mean => (
                text.parse().ok().map(|span: Span| span.micros() as f64).filter(|it| *it >= 0.0),
                "write a time with its unit, such as 200ms; a series has `peak`, `total` and `share`",
            ),
            Statistic::Share => {
                (parse_share(text).filter(|share| *share <= 1.0), "write 0% to 100%, such as 0.5%")
            }
            Statistic::Total | Statistic::Peak if of_bytes => {
                (bytes(amount), "write bytes with a unit such as MB, GiB, Mbit or Gbit")
            }
            _ => (number(amount), "write a plain number, such as 5000"),
        };
        limit.ok_or_else(|| wrong(format!("{text:?} is not a limit for this")).help(help))
    }
}

fn bytes(text: &str) -> Option<f64> {
    let in_unit = |(unit, size): (&str, f64)| Some(number(text.strip_suffix(unit)?)? * size);
    BYTE_UNITS.into_iter().find_map(in_unit).or_else(|| number(text))
}

impl Comparison {
    /// A sign comes before those that it contains.
    const SIGNS: [(&str, Comparison); 6] = [
        ("<=", Comparison::AtMost),
        (">=", Comparison::AtLeast),
        ("==", Comparison::Equal),
        ("<", Comparison::Below),
        (">", Comparison::Above),
        ("=", Comparison::Equal),
    ];

    pub(crate) fn holds(self, value: f64, limit: f64) -> bool {
        match self {
            Comparison::Below => value < limit,
            Comparison::AtMost => value <= limit,
            Comparison::Equal => value == limit,
            Comparison::AtLeast => value >= limit,
            Comparison::Above => value > limit,
        }
    }
}
