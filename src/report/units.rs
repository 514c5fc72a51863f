//! Numbers and text as people read them.

use crate::input::printable;
use crate::input::thresholds::measures_bytes;
use crate::time::Span;

/// With commas between the thousands.
pub fn count(number: u64) -> String {
    match number / 1_000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", count(thousands), number % 1_000),
    }
}

/// `1 seed`, `2 seeds`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A latency to about three figures.
pub fn micros(micros: u64) -> String {
    match micros {
        0..1_000 => format!("{micros}us"),
        1_000..1_000_000 => figures(micros as f64 / 1e3) + "ms",
        1_000_000..60_000_000 => figures(micros as f64 / 1e6) + "s",
        _ => Span::from_secs((micros / 1_000_000) as i64).to_string(),
    }
}

pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".to_owned(),
        ..0.01 => "<0.01%".to_owned(),
        percent => figures(percent) + "%",
    }
}

/// A sum of the series `name`.
pub fn amount(name: &str, amount: u64) -> String {
    if measures_bytes(name) { prefixed(amount as f64, "B") } else { count(amount) }
}

/// A second's worth of the series `name`.
pub fn rate(name: &str, amount: u64) -> String {
    if measures_bytes(name) { prefixed(amount as f64 * 8.0, "bit/s") } else { count(amount) + "/s" }
}

/// To three figures, for a value from 1 to 999.
pub fn figures(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

/// Printable, and cut short if it is longer than this.
pub fn clip(text: &str, characters_max: usize) -> String {
    match text.char_indices().nth(characters_max) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}

fn prefixed(value: f64, unit: &str) -> String {
    let prefixes = [(1e12, 'T'), (1e9, 'G'), (1e6, 'M'), (1e3, 'k')];
    match prefixes.into_iter().find(|(size, _)| value >= *size) {
        Some((size, prefix)) => format!("{}{prefix}{unit}", figures(value / size)),
        None => format!("{value}{unit}"),
    }
}
