//! Lists of files to download: aria2's input file (and so a plain list of URLs), Cocos's
//! `project.manifest`, and our own JSON. The content tells which it is.

mod aria2;
mod cocos;
mod draft;
mod json;
mod native;

use std::path::Path;

use url::Url;

use self::draft::Draft;
pub(crate) use self::draft::url;
pub use self::native::{Entry, to_json};
use super::InputError;
use super::file::read_text;
use crate::download::{AssetId, Catalogue, Lane, Priority};

const MEBIBYTES_MAX: u64 = 256;

/// Where a download folder keeps its table and its partial files. No asset may be put there.
pub const STATE_FOLDER: &str = ".liveops";

/// A checked manifest.
///
/// ```
/// use liveops_sim::input::manifest::{Manifest, Reading};
///
/// let text = "https://cdn.example/a.png\thttps://mirror.example/a.png\n  dir=maps\n";
/// let manifest = Manifest::parse(text, &Reading::default())?;
/// let asset = manifest.catalogue.find("maps/a.png").unwrap();
/// assert_eq!(manifest.catalogue.mirrors(asset).len(), 2);
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    /// The assets, in the order of the file.
    pub catalogue: Catalogue,
    /// What the file says that is not acted on.
    pub notices: Vec<String>,
    lanes: Vec<(Lane, Priority)>,
}

/// How to read a manifest.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Mirrors of the folder that names are relative to, in place of those in a JSON manifest.
    pub base_urls: Vec<Url>,
    /// Takes Cocos's `md5` for a label that changes with the file, and not for its checksum.
    pub md5_is_version: bool,
}

impl Manifest {
    pub fn load(path: impl AsRef<Path>, reading: &Reading) -> Result<Manifest, InputError> {
        let path = path.as_ref();
        Manifest::from_text(path, &read_text(path, MEBIBYTES_MAX)?, reading)
    }

    pub fn parse(text: &str, reading: &Reading) -> Result<Manifest, InputError> {
        Manifest::from_text(Path::new("manifest"), text, reading)
    }

    /// The parallel lane, unless the manifest names another.
    pub fn lane(&self, asset: AssetId) -> (Lane, Priority) {
        self.lanes[asset.0 as usize]
    }

    fn from_text(path: &Path, text: &str, reading: &Reading) -> Result<Manifest, InputError> {
        let mut draft = Draft::new(path, text, reading);
        let read = if text.trim_start().starts_with(['{', '[']) { json::read } else { aria2::read };
        // Why it stopped is among the draft's problems.
        let _ = read(&mut draft);
        draft.finish()
    }
}

/// Whether an asset of this name would be among the downloader's own files, on any file system.
pub fn is_reserved(name: &str) -> bool {
    name.split('/').next().is_some_and(|first| first.eq_ignore_ascii_case(STATE_FOLDER))
}
