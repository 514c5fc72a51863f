//! A scenario with its common keys checked. Each system reads its own section from it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Value;

use super::{Design, Document, FaultsSection, PlayersSection, Problem, ServerSection};
use crate::schedule::{Chain, Dates};
use crate::time::{Span, Time, Zone};

/// Past this many logins a run would take hours.
const VISITS_MAX: f64 = 1e9;

#[derive(Clone, Debug)]
pub struct Scenario {
    pub document: Document,
    pub zone: Zone,
    /// The server's first boot.
    pub start: Time,
    pub end: Time,
    /// The zone again, with the server's opening and merge.
    pub dates: Dates,
    pub chain: Chain,
    pub server: ServerSection,
    /// Has a count of zero when the section is left out.
    pub players: PlayersSection,
    pub faults: FaultsSection,
}

impl Scenario {
    /// The top-level keys that belong to no one system.
    pub const KEYS: &'static [&'static str] = &[
        "timezone",
        "start",
        "duration",
        "seed",
        "schedule",
        "server",
        "players",
        "faults",
        "design",
        "at",
        "thresholds",
        "swarm",
        "incident",
        "load",
    ];

    pub fn new(document: Document, chain: Chain) -> Result<Scenario, Problem> {
        let zone_name: String = required(&document, "timezone", "\"Asia/Shanghai\"")?;
        let zone = Zone::named(&zone_name).map_err(|error| Problem::at("timezone", error))?;
        let start: String = required(&document, "start", "\"2027-03-01 00:00\"")?;
        let start = read_time(&zone, "start", &start)?;
        let duration: Span = required(&document, "duration", "\"9d\"")?;
        let longest = Span::LIMIT.min(Time::SCHEDULABLE.end - start);
        Problem::unless_within("duration", duration, Span::from_millis(1)..=longest)?;

        let server: ServerSection = document.read("server")?.unwrap_or_default();
        server.validate()?;
        let date = |key, text: &Option<String>| {
            text.as_ref().map(|text| read_time(&zone, key, text)).transpose()
        };
        let opened = date("server.opened", &server.opened)?.unwrap_or(start);
        let merged = date("server.merged", &server.merged)?;

        let nobody = || PlayersSection { count: 0, ..PlayersSection::default() };
        let players = document.read("players")?.unwrap_or_else(nobody);
        players.validate()?;
        let visits =
            f64::from(players.count) * players.visits_per_day * duration.secs_f64() / 86_400.0;
        let visits =
            visits + players.rate.as_ref().map_or(Ok(0.0), |rate| rate.visits(duration))?;
        if visits > VISITS_MAX {
            let cause = format!("makes {visits:.0} visits, over the limit of {VISITS_MAX}");
            let help = "lower `count`, `visits_per_day`, `rate` or `duration`";
            return Err(Problem::at("players.count", cause).help(help));
        }

        let faults: FaultsSection = document.read("faults")?.unwrap_or_default();
        Problem::unless_within(
            "faults.quiet",
            faults.quiet.unwrap_or_default(),
            Span::ZERO..=Span::LIMIT,
        )?;
        let chain = match document.read("schedule")? {
            Some(settings) => chain.with_settings(settings),
            None => chain,
        };
        let (end, dates) =
            (start + duration, Dates { zone: zone.clone(), opened: Some(opened), merged });
        Ok(Scenario { document, zone, start, end, dates, chain, server, players, faults })
    }

    pub fn duration(&self) -> Span {
        self.end - self.start
    }

    /// When faults drawn from the seed are over.
    pub fn calm(&self) -> Time {
        let usual = (self.duration() / 8).min(Span::from_days(1));
        self.start.max(self.end - self.faults.quiet.unwrap_or(usual))
    }

    /// A system's own section or key, or `None` if it is left out.
    pub fn section<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problem> {
        self.document.read(key)
    }

    /// Reads the text of `key` as a time in the scenario's zone.
    pub fn time(&self, key: &str, text: &str) -> Result<Time, Problem> {
        read_time(&self.zone, key, text)
    }

    /// A path that the scenario names, which is relative to its file.
    pub fn path(&self, named: impl AsRef<Path>) -> PathBuf {
        self.document.path().parent().unwrap_or(Path::new("")).join(named)
    }

    /// Reads a key such as `design.scheduler`, whose naive design has these defects.
    pub fn design(&self, key: &str, defects: &[&'static str]) -> Result<Design, Problem> {
        let defect = |value: &Value| {
            let name = value.as_str().unwrap_or_default();
            defects.iter().copied().find(|defect| defect.eq_ignore_ascii_case(name)).ok_or_else(
                || {
                    let choices = ["standard", "naive"].into_iter().chain(defects.iter().copied());
                    Problem::at(key, format!("unknown design {value}")).suggest(name, choices)
                },
            )
        };
        match self.document.get(key) {
            None => Ok(Design::Standard),
            Some(Value::String(name)) if name == "standard" => Ok(Design::Standard),
            Some(Value::String(name)) if name == "naive" => Ok(Design::Naive(defects.to_vec())),
            Some(Value::Array(names)) => {
                names.iter().map(defect).collect::<Result<_, _>>().map(Design::Naive)
            }
            Some(name) => Ok(Design::Naive(vec![defect(name)?])),
        }
    }
}

fn required<T: DeserializeOwned>(
    document: &Document,
    key: &str,
    example: &str,
) -> Result<T, Problem> {
    document.read(key)?.ok_or_else(|| {
        Problem::at(key, "is missing")
            .help(format!("add a line such as `{key} = {example}` at the top"))
    })
}

fn read_time(zone: &Zone, key: &str, text: &str) -> Result<Time, Problem> {
    let time = zone.parse(text).map_err(|error| Problem::at(key, error))?;
    if !Time::SCHEDULABLE.contains(&time) {
        return Err(Problem::at(key, format!("{text:?} is out of range"))
            .help("use the years 1970 to 2199"));
    }
    Ok(time)
}
