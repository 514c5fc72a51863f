//! Everything that goes into an output folder. Nothing here touches the disk.

use std::panic::resume_unwind;
use std::thread;

use serde::Serialize;

use super::page::{self, OverTime};
use super::{Chronicle, Measures, RunReport, SweepReport, hdr, junit};
use crate::world::RunResult;

pub struct File {
    /// Relative to the folder.
    pub name: String,
    pub contents: Vec<u8>,
}

impl File {
    pub(super) fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> File {
        File { name: name.into(), contents: contents.into() }
    }

    pub(super) fn json(name: &str, value: &impl Serialize) -> File {
        File::new(name, serde_json::to_string_pretty(value).expect("reports are plain data") + "\n")
    }
}

pub fn of_run(report: &RunReport, result: &RunResult, chronicle: &Chronicle) -> Vec<File> {
    let metrics = &result.metrics;
    let log =
        || hdr::interval_log(report.start, metrics.interval(), result.clock, metrics.intervals());
    // Compressing the log's thousands of histograms takes longer than all the other files.
    thread::scope(|scope| {
        let log = scope.spawn(log);
        let mut files = all_but_the_log(report, result, chronicle);
        files.push(File::new(
            "latency.hlog",
            log.join().unwrap_or_else(|panic| resume_unwind(panic)),
        ));
        files
    })
}

fn all_but_the_log(report: &RunReport, result: &RunResult, chronicle: &Chronicle) -> Vec<File> {
    let over_time = OverTime::new(&result.metrics, report.end - report.start);
    let mut files = vec![
        File::json("report.json", report),
        File::new("report.html", page::of_run(report, result.clock, chronicle, &over_time)),
        File::new("junit.xml", junit::of_run(report, &chronicle.zone)),
    ];
    if chronicle.brackets.boards().next().is_some() {
        files.push(File::json("bracket.json", &chronicle.brackets.viewer()));
    }
    files.extend(distributions(&report.measures));
    files
}

/// `command` spells this program with some arguments.
pub fn of_sweep(report: &SweepReport, command: impl Fn(&[&str]) -> String) -> Vec<File> {
    let files = [
        File::json("report.json", report),
        File::new("report.html", page::of_sweep(report, &command)),
        File::new("junit.xml", junit::of_sweep(report, |file| command(&["replay", file]))),
    ];
    files.into_iter().chain(distributions(&report.measures)).collect()
}

fn distributions(measures: &Measures) -> impl Iterator<Item = File> {
    measures.histograms.iter().filter_map(|summary| {
        let name = format!("histograms/{}.hgrm", hdr::safe_name(&summary.name));
        Some(File::new(name, hdr::distribution(&summary.histogram()?)))
    })
}
