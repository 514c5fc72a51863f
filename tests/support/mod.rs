//! What the tests of the server, the simulator and the commands share.

pub mod till;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use liveops_sim::events::Entry;
use liveops_sim::input::Document;
use liveops_sim::sim::Sim;
use liveops_sim::time::{Span, Time};
use liveops_sim::world::{Harness, RunResult};
use serde_json::Value;

pub const HEAD: &str = "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '1d'\n";

pub fn time(text: &str) -> Time {
    liveops_sim::time::Zone::utc().parse(text).unwrap()
}

pub fn span(text: &str) -> Span {
    text.parse().unwrap()
}

/// One day from 1 May 2027 in UTC, with these further keys.
pub fn scenario(rest: &str) -> Document {
    Document::parse(&format!("{HEAD}{rest}")).unwrap()
}

pub fn simulate(harness: &Harness, scenario: &Document, seed: u64) -> (RunResult, Vec<Entry>) {
    let mut trace = Vec::new();
    let sim = Sim::new(harness.prepare(scenario, seed).unwrap());
    (sim.observe(|entry| trace.push(entry.clone())).run(), trace)
}

pub fn times_of(trace: &[Entry], event: &str) -> Vec<Time> {
    trace.iter().filter(|entry| entry.event.name() == event).map(|entry| entry.at).collect()
}

pub fn in_project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().to_owned()
}

/// A folder to run the program in.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Desk {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_liveops"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}\n{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// Either stream may hold the words.
    #[track_caller]
    pub fn says(self, words: &str) -> Ran {
        assert!(
            self.out.contains(words) || self.err.contains(words),
            "no {words:?} in:\n{}\n{}",
            self.out,
            self.err
        );
        self
    }
}
