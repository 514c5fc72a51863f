//! What changed from one `report.json` to another: of two runs, or of two sweeps.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::terminal::{self, paragraphs};
use super::{FORMAT, Measures, Outcome, SeriesSummary, ThresholdResult, units};
use crate::check::InvariantResult;
use crate::input::printable;

/// Series of which more is worse. More of any other may only mean more players.
const HARMS: [&str; 5] = [
    "requests.rejected",
    "requests.failed",
    "requests.abandoned",
    "download.unfinished",
    "download.wasted_bytes",
];

/// What the reports of runs and of sweeps have in common.
#[derive(Deserialize)]
pub(crate) struct Side {
    ok: bool,
    seed: Option<u64>,
    seeds: Option<u64>,
    range: Option<[u64; 2]>,
    digest: String,
    plan: Option<serde_json::Value>,
    invariants: Vec<InvariantResult>,
    #[serde(default)]
    thresholds: Vec<ThresholdResult>,
    #[serde(flatten)]
    measures: Measures,
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    format: u32,
    /// Whether B has no regression.
    pub ok: bool,
    tolerance: f64,
    /// Whether both have one digest, and so the same events.
    identical: bool,
    /// Reasons why the two may not be comparable.
    notes: Vec<String>,
    figures: Vec<Figure>,
    #[serde(skip)]
    headings: [String; 2],
}

#[derive(Serialize)]
struct Figure {
    name: String,
    statistic: &'static str,
    a: Option<f64>,
    b: Option<f64>,
    regression: bool,
    #[serde(skip)]
    shown: [String; 2],
}

/// When a change in a figure is a regression.
#[derive(Clone, Copy)]
enum Worse {
    Never,
    /// When it is higher, by more than this share. A figure that appears is new, and no worse.
    Higher(f64),
    /// When it is above zero, and was not.
    Begun,
    /// When it is gone: what is no longer measured must not pass for what got no slower.
    Gone,
}

/// A figure, and its words.
type Value = Option<(f64, String)>;

impl Comparison {
    /// A latency or a harm may grow by the share `tolerance` before it is a regression.
    pub fn new(sides: [&Side; 2], tolerance: f64) -> Comparison {
        let mut table = Table { sides, figures: Vec::new() };
        table.verdicts();
        table.latencies(tolerance);
        table.series(tolerance);
        Comparison {
            format: FORMAT,
            ok: table.figures.iter().all(|figure| !figure.regression),
            tolerance,
            identical: sides[0].digest == sides[1].digest,
            notes: notes(sides),
            figures: table.figures,
            headings: sides.map(Side::heading),
        }
    }

    pub fn text(&self, files: [&str; 2]) -> String {
        let ([a, b], [of_a, of_b]) = (files.map(printable), &self.headings);
        let changed = || self.figures.iter().filter(|figure| figure.a != figure.b);
        let rows = changed().map(|figure| {
            let ([a, b], flag) =
                (figure.shown.clone(), if figure.regression { "WORSE" } else { "" });
            vec![
                format!("{} {}", figure.name, figure.statistic),
                a,
                b,
                figure.change(),
                flag.into(),
            ]
        });
        let unchanged = (self.figures.len() - changed().count()) as u64;
        let tolerance = units::percent(self.tolerance);
        let verdict = match self.figures.iter().filter(|figure| figure.regression).count() {
            0 if self.identical => "no regression: both ran the same events".to_owned(),
            0 => format!("no regression beyond {tolerance}"),
            count => format!("{} beyond {tolerance}", units::counted(count as u64, "regression")),
        };
        paragraphs([
            format!("A  {a}: {of_a}\nB  {b}: {of_b}\n"),
            terminal::table(&["", "A", "B", "B is", ""], rows),
            self.notes.iter().map(|note| format!("note: {note}\n")).collect(),
            format!("{} unchanged; {verdict}", units::counted(unchanged, "figure")),
        ])
    }
}

struct Table<'a> {
    sides: [&'a Side; 2],
    figures: Vec<Figure>,
}

impl<'a> Table<'a> {
    fn verdicts(&mut self) {
        for name in self.names(|side| side.invariants.iter().map(|it| it.name.to_string())) {
            self.add(&name, "violations", Worse::Begun, |side| {
                let found = side.invariants.iter().find(|it| it.name == name && it.checks > 0)?;
                Some((found.violations as f64, units::count(found.violations)))
            });
        }
        for name in self.names(|side| side.thresholds.iter().map(ThresholdResult::title)) {
            self.add(&name, "unmet", Worse::Begun, |side| {
                let found = side.thresholds.iter().find(|it| it.title() == name);
                let found = found.filter(|it| it.outcome != Outcome::Deferred)?;
                Some((u8::from(!found.passes()).into(), terminal::outcome(found.outcome).into()))
            });
        }
    }

    fn latencies(&mut self, tolerance: f64) {
        for name in self.names(|side| side.measures.histograms.iter().map(|it| it.name.clone())) {
            let find = |side: &'a Side| side.measures.histograms.iter().find(|it| it.name == name);
            self.add(&name, "count", Worse::Gone, |side| {
                find(side).map(|it| (it.count as f64, units::count(it.count)))
            });
            // The maximum is one sample, and too noisy to fail a build on.
            let higher = Worse::Higher(tolerance);
            let statistics = [("p50", higher), ("p99", higher), ("max", Worse::Never)];
            for (index, (statistic, worse)) in statistics.into_iter().enumerate() {
                self.add(&name, statistic, worse, |side| {
                    let micros = find(side).map(|it| [it.p50_us, it.p99_us, it.max_us][index])?;
                    Some((micros as f64, units::micros(micros)))
                });
            }
        }
    }

    fn series(&mut self, tolerance: f64) {
        for name in self.names(|side| side.measures.series.iter().map(|it| it.name.clone())) {
            let find = |side: &'a Side| side.measures.series(&name);
            self.add(&name, "total", Worse::Never, |side| {
                find(side).filter(|it| !it.level).map(|it| (it.total as f64, it.show_total()))
            });
            self.add(&name, "peak", Worse::Never, |side| {
                find(side).map(|it: &SeriesSummary| (it.peak as f64, it.show_peak()))
            });
            if HARMS.contains(&name.as_str()) {
                self.add(&name, "share", Worse::Higher(tolerance), |side| {
                    side.measures.share(&name).map(|share| (share, units::percent(share)))
                });
            }
        }
    }

    fn names<I: Iterator<Item = String>>(&self, of: impl Fn(&'a Side) -> I) -> BTreeSet<String> {
        self.sides.into_iter().flat_map(of).collect()
    }

    fn add(
        &mut self,
        name: &str,
        statistic: &'static str,
        worse: Worse,
        read: impl Fn(&'a Side) -> Value,
    ) {
        let values = self.sides.map(read);
        let [a, b] = values.each_ref().map(|value| value.as_ref().map(|(number, _)| *number));
        let regression = match (worse, a, b) {
            (_, None, None) => return,
            (Worse::Higher(tolerance), Some(a), Some(b)) => b > a * (1.0 + tolerance),
            (Worse::Begun, _, Some(b)) => b > 0.0 && a.is_none_or(|a| a == 0.0),
            (Worse::Gone, _, None) => true,
            _ => false,
        };
        let shown = values.map(|value| value.map_or_else(|| "-".to_owned(), |(_, words)| words));
        self.figures.push(Figure { name: name.to_owned(), statistic, a, b, regression, shown });
    }
}

impl Figure {
    fn change(&self) -> String {
        match (self.a, self.b) {
            (None, _) => "new".to_owned(),
            (_, None) => "gone".to_owned(),
            (Some(0.0), _) | (_, Some(0.0)) => String::new(),
            (Some(a), Some(b)) if b >= 2.0 * a => units::figures(b / a) + "x higher",
            (Some(a), Some(b)) if a >= 2.0 * b => units::figures(a / b) + "x lower",
            (Some(a), Some(b)) => format!("{:+.1}%", (b / a - 1.0) * 100.0),
        }
    }
}

impl Side {
    fn heading(&self) -> String {
        let what = match (self.seed, self.seeds) {
            (Some(seed), _) => format!("seed {seed}"),
            (_, seeds) => units::counted(seeds.unwrap_or(0), "seed"),
        };
        let verdict = if self.ok { "ok" } else { "FAILED" };
        format!("{what}, digest {}, {verdict}", printable(&self.digest))
    }
}

fn notes([a, b]: [&Side; 2]) -> Vec<String> {
    let seeds = |side: &Side| (side.seed, side.seeds, side.range);
    let notes = [
        (seeds(a) != seeds(b), "the seeds differ, so some of the change is chance"),
        (
            seeds(a) == seeds(b) && a.plan != b.plan,
            "the plans differ: the faults were not the same",
        ),
        (a.measures.is_virtual() != b.measures.is_virtual(), "only one has virtual latencies"),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect()
}
