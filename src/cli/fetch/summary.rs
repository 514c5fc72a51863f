//! What a run of `fetch` came to, for people and as JSON.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanBytes;
use serde::Serialize;

use crate::download::{AssetId, Catalogue, Cause, Checksum, Failure, Outcome};
use crate::events::{Text, text};
use crate::input::printable;
use crate::live::fetch::Status;

/// How many files are named for each cause. The JSON names all.
const NAMES_MAX: usize = 10;

#[derive(Default, Serialize)]
pub(super) struct Summary {
    format: u32,
    pub ok: bool,
    files: usize,
    fetched: u64,
    unchanged: u64,
    unverified: u64,
    cancelled: u64,
    failed: Vec<Failed>,
    bytes: u64,
    errors: u64,
    seconds: f64,
    version: Option<Text>,
    #[serde(skip)]
    catalogue: Arc<Catalogue>,
    #[serde(skip)]
    done: u64,
    #[serde(skip)]
    has_wrong_md5: bool,
}

#[derive(Serialize)]
struct Failed {
    name: Text,
    cause: Text,
}

impl Summary {
    pub fn new(catalogue: Arc<Catalogue>) -> Summary {
        Summary { format: 1, files: catalogue.len(), catalogue, ..Summary::default() }
    }

    pub fn count(&mut self, asset: AssetId, outcome: Outcome) {
        match outcome {
            Outcome::Verified => self.done += 1,
            Outcome::Unverified => {
                (self.done, self.unverified) = (self.done + 1, self.unverified + 1)
            }
            Outcome::Cancelled => self.cancelled += 1,
            Outcome::Failed(failure) => {
                let is_md5 = matches!(self.catalogue[asset].checksum, Some(Checksum::Md5(_)));
                self.has_wrong_md5 |= is_md5 && failure == Failure::Unobtainable(Cause::WrongHash);
                self.fail(asset, text!("{failure}"));
            }
        }
    }

    pub fn close(self, status: &Status, took: Duration) -> Summary {
        Summary {
            ok: self.done == self.files as u64,
            fetched: status.fetched,
            // A file can land just after its request was cancelled.
            unchanged: self.done.saturating_sub(status.fetched),
            bytes: status.received,
            errors: status.errors,
            seconds: took.as_millis() as f64 / 1000.0,
            version: status.version.clone(),
            ..self
        }
    }

    pub fn locked_out(mut self, took: Duration) -> Summary {
        for asset in self.catalogue.ids() {
            self.fail(asset, "gave up waiting: another download is using the folder".into());
        }
        self.close(&Status::default(), took)
    }

    fn fail(&mut self, asset: AssetId, cause: Text) {
        self.failed.push(Failed { name: self.catalogue[asset].name.clone(), cause });
    }

    fn list_failures(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut by_cause = BTreeMap::<&str, Vec<&str>>::new();
        for Failed { name, cause } in &self.failed {
            by_cause.entry(cause).or_default().push(name);
        }
        for (cause, names) in by_cause {
            writeln!(out, "failed: {}", printable(cause))?;
            names
                .iter()
                .take(NAMES_MAX)
                .try_for_each(|name| writeln!(out, "  {}", printable(name)))?;
            if names.len() > NAMES_MAX {
                writeln!(out, "  and {} more", names.len() - NAMES_MAX)?;
            }
        }
        if self.has_wrong_md5 {
            writeln!(
                out,
                "help: if a Cocos manifest's md5 is only a version tag, pass --md5-is-version"
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list_failures(out)?;
        let Summary { fetched, unchanged, unverified, cancelled, seconds, .. } = self;
        let (failed, bytes) = (self.failed.len(), HumanBytes(self.bytes));
        write!(
            out,
            "{fetched} fetched, {unchanged} unchanged, {failed} failed; {bytes} in {seconds:.2} s"
        )?;
        if *unverified > 0 {
            write!(out, "\n{unverified} unverified: the manifest gives no checksum")?;
        }
        if *cancelled > 0 {
            write!(out, "\ninterrupted with {cancelled} to go; run it again to resume")?;
        }
        match &self.version {
            Some(version) if self.ok && self.version == self.catalogue.version => {
                write!(out, "\nversion {} is complete", printable(version))
            }
            _ => Ok(()),
        }
    }
}
