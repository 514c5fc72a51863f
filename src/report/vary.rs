//! One scenario and seed, run with several values of one key: the answer to a sizing question.

use serde::Serialize;

use super::files::File;
use super::terminal::{self, UNCALIBRATED, paragraphs};
use super::{FORMAT, Measures, RunReport, page, units};
use crate::input::printable;

#[derive(Serialize)]
pub(crate) struct VaryReport {
    format: u32,
    /// Whether every invariant and threshold held for every value.
    pub ok: bool,
    pub(super) seed: u64,
    pub(super) key: String,
    pub(super) command: String,
    pub(super) calibrated: bool,
    pub runs: Vec<Varied>,
}

#[derive(Serialize)]
pub(crate) struct Varied {
    pub(super) value: String,
    /// Where the run's own files are, inside the output folder.
    pub(super) folder: String,
    /// `None` if the scenario has none.
    meets_thresholds: Option<bool>,
    pub(super) sizing: Sizing,
    #[serde(flatten)]
    pub report: RunReport,
}

/// A figure is `None` if the run measured nothing of the kind.
#[derive(Serialize)]
pub(super) struct Sizing {
    peak_requests_per_s: Option<u64>,
    rejected_share: Option<f64>,
    request_p50_us: Option<u64>,
    request_p99_us: Option<u64>,
    peak_downloads_per_s: Option<u64>,
    peak_edge_gbit_per_s: Option<f64>,
    peak_origin_gbit_per_s: Option<f64>,
    edge_bytes: Option<u64>,
    origin_bytes: Option<u64>,
    download_p50_us: Option<u64>,
    download_p99_us: Option<u64>,
}

impl VaryReport {
    pub fn new(seed: u64, key: String, command: String, runs: Vec<Varied>) -> VaryReport {
        let ok = runs.iter().all(|run| run.report.ok);
        let calibrated = runs.iter().all(|run| run.report.calibrated);
        VaryReport { format: FORMAT, ok, seed, key, command, calibrated, runs }
    }

    pub fn files(&self) -> [File; 2] {
        [File::json("report.json", self), File::new("report.html", page::of_vary(self))]
    }

    pub fn text(&self) -> String {
        let mut rows = self.table().into_iter();
        let header = rows.next().unwrap_or_default();
        let header: Vec<&str> = header.iter().map(String::as_str).collect();
        let values = |ok: bool| {
            let runs = self.runs.iter().filter(|run| run.report.ok == ok);
            runs.map(|run| printable(&run.value)).collect::<Vec<_>>().join(", ")
        };
        let verdict = match (values(true), values(false)) {
            _ if self.ok => "ok: every value held".to_owned(),
            (held, _) if held.is_empty() => "FAILED with every value".to_owned(),
            (held, failed) => format!("FAILED with {failed}; held with {held}"),
        };
        paragraphs([
            format!("seed    {}\nclock   virtual\n", self.seed),
            terminal::table(&header, rows),
            if self.calibrated { String::new() } else { format!("{UNCALIBRATED}\n") },
            verdict,
        ])
    }

    /// A header, then a row for each figure and threshold, with a column for each value.
    pub(super) fn table(&self) -> Vec<Vec<String>> {
        let row = |title: &str, cell: &dyn Fn(&Varied) -> Option<String>| {
            let cells: Vec<Option<String>> = self.runs.iter().map(cell).collect();
            let any = cells.iter().any(Option::is_some);
            let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".to_owned()));
            any.then(|| [title.to_owned()].into_iter().chain(cells).collect())
        };
        let mut rows = vec![row(&self.key, &|run| Some(run.value.clone()))];
        rows.extend(Sizing::ROWS.map(|(title, cell)| row(title, &|run| cell(&run.sizing))));
        let thresholds = self.runs.iter().take(1).flat_map(|run| &run.report.thresholds);
        for (index, threshold) in thresholds.enumerate() {
            rows.push(row(&threshold.title(), &|run| {
                let result = run.report.thresholds.get(index)?;
                let outcome = terminal::outcome(result.outcome);
                Some(
                    result.value.map_or(outcome.into(), |_| format!("{} {outcome}", result.detail)),
                )
            }));
        }
        rows.push(row("result", &|run| Some(run.result().to_owned())));
        rows.into_iter().flatten().collect()
    }
}

impl Varied {
    pub fn new(value: String, folder: String, report: RunReport) -> Varied {
        let meets_thresholds = report.thresholds.iter().map(|result| result.passes()).min();
        Varied { value, folder, meets_thresholds, sizing: Sizing::new(&report.measures), report }
    }

    pub(super) fn result(&self) -> &'static str {
        match self.meets_thresholds {
            _ if !self.report.findings.violations.is_empty() => "BROKE AN INVARIANT",
            Some(true) => "meets thresholds",
            Some(false) => "MISSES THRESHOLDS",
            None => "held",
        }
    }
}

type Cell = fn(&Sizing) -> Option<String>;

impl Sizing {
    const ROWS: [(&str, Cell); 11] = [
        ("peak requests a second", |it| it.peak_requests_per_s.map(units::count)),
        ("rejected share", |it| it.rejected_share.map(units::percent)),
        ("request p50", |it| it.request_p50_us.map(units::micros)),
        ("request p99", |it| it.request_p99_us.map(units::micros)),
        ("peak downloads a second", |it| it.peak_downloads_per_s.map(units::count)),
        ("peak edge Gbit/s", |it| it.peak_edge_gbit_per_s.map(|rate| format!("{rate:.3}"))),
        ("peak origin Gbit/s", |it| it.peak_origin_gbit_per_s.map(|rate| format!("{rate:.3}"))),
        ("edge bytes", |it| it.edge_bytes.map(|bytes| units::amount("bytes", bytes))),
        ("origin bytes", |it| it.origin_bytes.map(|bytes| units::amount("bytes", bytes))),
        ("download p50", |it| it.download_p50_us.map(units::micros)),
        ("download p99", |it| it.download_p99_us.map(units::micros)),
    ];

    fn new(measures: &Measures) -> Sizing {
        let [requests, downloads] = ["request.*", "download.*"].map(|family| {
            let pooled = measures.histogram(family);
            [0.5, 0.99].map(|quantile| pooled.as_ref().map(|it| it.value_at_quantile(quantile)))
        });
        let [edge, origin] =
            ["download.edge_bytes", "download.origin_bytes"].map(|name| measures.series(name));
        let gigabits = |bytes: u64| bytes as f64 * 8.0 / 1e9;
        Sizing {
            peak_requests_per_s: measures.series("requests.arrived").map(|series| series.peak),
            rejected_share: measures.share("requests.rejected"),
            request_p50_us: requests[0],
            request_p99_us: requests[1],
            peak_downloads_per_s: measures.series("download.requests").map(|series| series.peak),
            peak_edge_gbit_per_s: edge.map(|series| gigabits(series.peak)),
            peak_origin_gbit_per_s: origin.map(|series| gigabits(series.peak)),
            edge_bytes: edge.map(|series| series.total),
            origin_bytes: origin.map(|series| series.total),
            download_p50_us: downloads[0],
            download_p99_us: downloads[1],
        }
    }
}
