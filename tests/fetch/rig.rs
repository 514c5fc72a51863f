//! A real origin and a folder to download into, by the library or by the command.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use liveops_sim::download::{Algorithm, AssetId, Catalogue, Checksum, Settings};
use liveops_sim::live::fetch::{Fetcher, Options, measure};
use liveops_sim::live::origin::Origin;
use liveops_sim::world::download::{Hosted, Proof, Script, Stock, Stocked};
use serde_json::Value;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use url::Url;

pub const SIZE: u64 = 100_000;

pub struct Rig {
    pub stock: Stock,
    pub origin: Origin,
    /// The origin, and a mirror of it on another port.
    pub roots: [Url; 2],
    pub runtime: Runtime,
    scratch: TempDir,
}

/// A file with a checksum and a declared size.
pub fn file(name: &str) -> Stocked {
    Stocked::new(name, SIZE)
}

/// A file of which the manifest gives only the address.
pub fn bare(name: &str) -> Stocked {
    Stocked { proof: Proof::None, sized: false, ..file(name) }
}

impl Rig {
    pub fn new(files: impl IntoIterator<Item = Stocked>, script: Script) -> Rig {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let stock = Stock(files.into_iter().collect());
        let hosted =
            (0..).zip(&stock.0).map(|(id, file)| (file.name.clone(), stock.hosted(AssetId(id))));
        let mut origin = runtime.block_on(Origin::start(hosted, script)).unwrap();
        let roots = [origin.url(""), runtime.block_on(origin.mirror()).unwrap()];
        Rig { stock, origin, roots, runtime, scratch: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn id(&self, name: &str) -> AssetId {
        self.stock.find(name).unwrap()
    }

    /// Publishes a new version of a file.
    pub fn update(&mut self, name: &str) {
        let id = self.id(name);
        self.stock.0[id.0 as usize].version += 1;
        self.origin.host(name, self.stock.hosted(id));
    }

    /// What the origin holds under this name.
    pub fn content(&self, name: &str) -> Vec<u8> {
        bytes(self.stock.hosted(self.id(name)))
    }

    pub fn downloaded(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path("to").join(name)).ok()
    }

    pub fn has(&self, name: &str) -> bool {
        self.downloaded(name) == Some(self.content(name))
    }

    pub fn partial_lengths(&self) -> Vec<u64> {
        let entries = fs::read_dir(self.path("to/.liveops/partial")).into_iter().flatten();
        entries.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).collect()
    }

    /// Each request since the last call, in order of name: `a` or, for a range, `a@400`.
    pub fn requests(&self) -> Vec<String> {
        let mut visits = self.origin.take_visits();
        visits.sort_by(|a, b| a.asset.cmp(&b.asset));
        let offset = |from: Option<u64>| from.map_or(String::new(), |from| format!("@{from}"));
        visits
            .iter()
            .map(|visit| format!("{}{}", visit.asset, offset(visit.conditions.range_from)))
            .collect()
    }

    pub async fn open(&self, settings: Settings) -> Fetcher {
        let options = Options { settings, use_proxy: false };
        Fetcher::open(self.path("to"), self.catalogue(), options).await.unwrap()
    }

    /// `liveops fetch` of the whole stock.
    pub fn command(&self) -> Command {
        let catalogue = self.catalogue();
        let entry = |id| {
            let asset = &catalogue[id];
            let checksum = asset.checksum.map(|checksum| checksum.to_string());
            serde_json::json!({"name": asset.name, "size": asset.size, "checksum": checksum, "tag": asset.tag})
        };
        let assets = Vec::from_iter(catalogue.ids().map(entry));
        let (urls, version) = (self.roots[0].as_str(), &catalogue.version);
        self.command_for(
            &serde_json::json!({"urls": urls, "version": version, "assets": assets}).to_string(),
        )
    }

    pub fn command_for(&self, manifest: &str) -> Command {
        let (_, path) = tempfile::NamedTempFile::new_in(&self.scratch).unwrap().keep().unwrap();
        fs::write(&path, manifest).unwrap();
        let mut command = liveops();
        command.arg("fetch").arg(path).arg("--to").arg(self.path("to")).arg("--json");
        command
    }

    /// Runs the command, and returns its summary.
    pub fn fetch(&self) -> Value {
        summary(&self.command().output().unwrap())
    }

    fn catalogue(&self) -> Catalogue {
        self.stock.catalogue(&self.roots, checksum).unwrap()
    }
}

/// The binary, with no proxy or certificates from the environment.
pub fn liveops() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_liveops"));
    command.env_clear().stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Also checks that the exit status agrees with it.
pub fn summary(output: &Output) -> Value {
    let summary: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(output.status.code(), Some(i32::from(summary["ok"] != true)), "{summary}");
    summary
}

/// The message of a command that exits with status 2.
pub fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// A process that a failing test does not leave behind.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn finish(mut self) -> Value {
        summary(&self.0.take().unwrap().wait_with_output().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never came to hold");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn bytes(file: Hosted) -> Vec<u8> {
    let mut bytes = vec![0; file.size as usize];
    file.content.fill(0, &mut bytes);
    bytes
}

fn checksum(file: Hosted) -> Checksum {
    measure(&*bytes(file), Algorithm::Sha256).unwrap().1
}
