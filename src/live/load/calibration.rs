//! Turns what a server measured of itself into the simulator's service and commit times.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::time::Span;

/// Fewer samples than this say more about cold caches than about the work.
const SAMPLES_MIN: f64 = 20.0;

/// The samples of one `/metrics` page, by name and labels.
#[derive(Clone, Debug, Default)]
pub(super) struct Scrape(BTreeMap<String, f64>);

impl Scrape {
    pub fn parse(page: &str) -> Scrape {
        let sample = |line: &str| {
            let (name, value) = line.rsplit_once(' ').filter(|_| !line.starts_with('#'))?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        Scrape(page.lines().filter_map(sample).collect())
    }

    pub fn since(mut self, earlier: &Scrape) -> Scrape {
        self.0.iter_mut().for_each(|(name, value)| *value -= earlier.get(name));
        self
    }

    fn get(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or(0.0)
    }

    fn by_kind<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, f64)> {
        self.0.iter().filter_map(move |(sample, value)| {
            Some((
                sample.strip_prefix(name)?.strip_prefix("{kind=\"")?.strip_suffix("\"}")?,
                *value,
            ))
        })
    }

    /// The text of a file that a scenario can `include`. `None` if too little was measured.
    ///
    /// The machine's own time is known for each kind of work. The rest of the process's processor
    /// time (HTTP, JSON, SQLite) is shared equally among the requests.
    pub fn calibration(&self, round_trip: Span) -> Option<String> {
        let requests: BTreeMap<&str, f64> = self.by_kind("liveops_request_seconds_count").collect();
        let (total, commits) =
            (requests.values().sum::<f64>(), self.get("liveops_commit_seconds_count"));
        if total < SAMPLES_MIN || commits < 1.0 {
            return None;
        }
        let in_machine: BTreeMap<&str, f64> = self.by_kind("liveops_work_seconds_total").collect();
        let shared = (self.get("process_cpu_seconds_total") - in_machine.values().sum::<f64>())
            .max(0.0)
            / total;
        let span = |seconds: f64| Span::from_micros((seconds * 1e6).round().max(1.0) as i64);

        let commit = span(self.get("liveops_commit_seconds_sum") / commits);
        let trip = round_trip / 2;
        let mut text = format!(
            "# Measured by `liveops load`, over {total} requests and {commits} commits.\n\
             [players]\nlatency = [\"{trip}\", \"{trip}\"]\n\n\
             [server]\ncalibrated = true\nworkers = 1\ncommit = \"{commit}\"\n\n\
             [server.service]\nrequest = \"{}\"\n",
            span(shared),
        );
        for (kind, units) in
            self.by_kind("liveops_work_units_total").filter(|(_, units)| *units >= SAMPLES_MIN)
        {
            let own = in_machine.get(kind).unwrap_or(&0.0) / units;
            let cost = span(own + if requests.contains_key(kind) { shared } else { 0.0 });
            let _ = writeln!(text, "{} = \"{cost}\"", toml::Value::from(kind));
        }
        Some(text)
    }
}
