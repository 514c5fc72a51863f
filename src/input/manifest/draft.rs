//! A manifest being read: the checks, limits and error places that all formats share.

use std::path::Path;

use url::Url;

use super::{Manifest, Reading, STATE_FOLDER, is_reserved};
use crate::download::{
    Algorithm, Asset, AssetError, Checksum, Lane, MIRRORS_MAX, NAME_BYTES_MAX, Priority,
};
use crate::events::Text;
use crate::input::{InputError, Problem};

const ASSETS_MAX: usize = 1_000_000;
const DEPTH_MAX: usize = 32;
/// Names are joined to every base URL, so a small file could otherwise fill the memory.
const ADDRESS_MEBIBYTES_MAX: usize = 512;
/// The most that the HTTP client sends.
const ADDRESS_BYTES_MAX: usize = 65_534;
const PROBLEMS_MAX: usize = 20;

/// Reading cannot go on. The reason is in the draft.
pub(super) struct Stop;

/// One asset, as a format states it.
pub(super) struct Listed {
    pub asset: Asset,
    pub urls: Vec<Url>,
    pub lane: (Lane, Priority),
}

impl Listed {
    pub fn new(asset: Asset, urls: Vec<Url>) -> Listed {
        Listed { asset, urls, lane: (Lane::Parallel, Priority::Normal) }
    }
}

/// Places in the file are given as slices of `text`; lines are counted only for a problem.
pub(super) struct Draft<'a> {
    pub text: &'a str,
    pub reading: &'a Reading,
    pub manifest: Manifest,
    path: &'a Path,
    /// Where each asset was listed.
    places: Vec<&'a str>,
    address_bytes: usize,
    problems: Vec<Problem>,
}

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path, text: &'a str, reading: &'a Reading) -> Draft<'a> {
        let (manifest, places, problems) = Default::default();
        Draft { text, reading, manifest, path, places, address_bytes: 0, problems }
    }

    pub fn add(&mut self, at: &'a str, listed: Result<Listed, Problem>) -> Result<(), Stop> {
        if self.places.len() == ASSETS_MAX {
            return Err(self.stop(at, mistake(format!("over the limit of {ASSETS_MAX} assets"))));
        }
        if self.address_bytes > ADDRESS_MEBIBYTES_MAX << 20 {
            let cause = format!("the addresses are over the limit of {ADDRESS_MEBIBYTES_MAX} MiB");
            return Err(self.stop(at, mistake(cause)));
        }
        match listed.and_then(|listed| self.insert(listed)) {
            Ok(()) => self.places.push(at),
            Err(problem) => self.refuse(at, problem)?,
        }
        Ok(())
    }

    /// Notes a problem, and goes on to find more.
    pub fn refuse(&mut self, at: &str, problem: Problem) -> Result<(), Stop> {
        if self.problems.len() == PROBLEMS_MAX {
            return Err(self.stop(at, mistake("too many problems; the rest was not read")));
        }
        self.stop(at, problem);
        Ok(())
    }

    pub fn stop(&mut self, at: &str, problem: Problem) -> Stop {
        let place = format!("{}:{}", self.path.display(), self.line_of(at));
        self.problems.push(Problem { place: Some(place), ..problem });
        Stop
    }

    /// Each notice is given once.
    pub fn notice(&mut self, notice: String) {
        let notices = &mut self.manifest.notices;
        if notices.len() < PROBLEMS_MAX && !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn finish(self) -> Result<Manifest, InputError> {
        if self.problems.is_empty() { Ok(self.manifest) } else { Err(InputError(self.problems)) }
    }

    fn insert(&mut self, Listed { asset, urls, lane }: Listed) -> Result<(), Problem> {
        if is_reserved(&asset.name) {
            return Err(mistake(format!("the folder {STATE_FOLDER} is the downloader's own")));
        }
        if asset.name.matches('/').count() > DEPTH_MAX {
            return Err(mistake(format!("a name is over the limit of {DEPTH_MAX} folders")));
        }
        self.address_bytes +=
            urls.iter().map(|url| size_of::<Url>() + url.as_str().len()).sum::<usize>();
        self.manifest.catalogue.add(asset, urls).map_err(|error| self.explain(&error))?;
        self.manifest.lanes.push(lane);
        Ok(())
    }

    fn explain(&self, error: &AssetError) -> Problem {
        let problem = mistake(error);
        match error {
            AssetError::Repeated(name) => {
                let first = self.manifest.catalogue.find(name).expect("it is there already");
                let line = self.line_of(self.places[first.0 as usize]);
                problem.help(format!("it is first used on line {line}; drop or rename one"))
            }
            AssetError::Escapes(_) => problem.help("names are relative to the download folder"),
            _ => problem,
        }
    }

    fn line_of(&self, at: &str) -> usize {
        let before = &self.text[..at.as_ptr().addr() - self.text.as_ptr().addr()];
        1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
    }
}

/// A problem whose place the draft fills in.
pub(super) fn mistake(cause: impl ToString) -> Problem {
    Problem::at("", cause)
}

/// A path as people type it, with `\`, `./` or a doubled `/`. What escapes still escapes.
pub(super) fn name(path: &str) -> Result<Text, Problem> {
    // The catalogue would say so too, but only once the name had been joined to every mirror.
    if path.len() > NAME_BYTES_MAX {
        return Err(mistake(AssetError::TooLong));
    }
    let root = path.starts_with(['/', '\\']).then_some("");
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    Ok(root.into_iter().chain(parts).collect::<Vec<_>>().join("/").into())
}

/// Reads an address. The problem never quotes the text, which may hold a password.
pub fn url(text: &str) -> Result<Url, Problem> {
    if text.len() > ADDRESS_BYTES_MAX {
        return Err(mistake(format!("an address is over the limit of {ADDRESS_BYTES_MAX} bytes")));
    }
    match Url::parse(text) {
        Ok(url) if url.has_host() => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            Err(mistake("this is not an address").help("one starts with http:// or https://"))
        }
        Err(error) => Err(mistake(format!("this is not an address: {error}"))),
    }
}

/// Adds a mirror's address to those of one file or folder.
pub(super) fn add_mirror(urls: &mut Vec<Url>, text: &str) -> Result<(), Problem> {
    if urls.len() == MIRRORS_MAX {
        return Err(mistake(format!("over the limit of {MIRRORS_MAX} mirrors")));
    }
    urls.push(url(text)?);
    Ok(())
}

/// The addresses of a name in each of these folders.
pub(super) fn urls_under(base_urls: &[Url], name: &str) -> Vec<Url> {
    let under = |base: &Url| {
        let mut url = base.clone();
        // What has no path is not http either, and the catalogue will say so.
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(name.split('/'));
        }
        // Growing doubled its buffer, and a copy has no such slack.
        url.clone()
    };
    base_urls.iter().map(under).collect()
}

/// Reads `TYPE=DIGEST`.
pub(super) fn checksum(text: &str) -> Result<Checksum, Problem> {
    let (kind, digest) = text.split_once('=').unwrap_or_default();
    let algorithm: Algorithm = kind.trim().parse().map_err(|_| {
        mistake("the type of the checksum is missing or not supported")
            .help("write TYPE=HEX, with sha-256, sha-1, sha-224, sha-384, sha-512, md5 or adler32")
    })?;
    Checksum::from_hex(algorithm, digest.trim()).map_err(mistake)
}
