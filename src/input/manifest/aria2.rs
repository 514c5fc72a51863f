//! aria2's input file: a line of mirrors between tabs, then a line for each of its options.

use percent_encoding::percent_decode_str;
use url::Url;

use super::draft::{self, Draft, Listed, Stop, mistake};
use crate::download::{Asset, AssetError, Checksum};
use crate::input::Problem;

const OPTIONS: [&str; 3] = ["dir", "out", "checksum"];

struct Download<'a> {
    mirrors: &'a str,
    dir: &'a str,
    out: &'a str,
    checksum: Option<Checksum>,
}

pub(super) fn read(draft: &mut Draft<'_>) -> Result<(), Stop> {
    let lines = draft.text.split(['\n', '\r']).map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    if lines.peek().is_none() {
        return Err(draft.stop(draft.text, mistake("the manifest is empty")));
    }
    while let Some(mirrors) = lines.next() {
        if mirrors.starts_with('{') {
            let problem = mistake("JSON starts here, after other text");
            return Err(draft.stop(mirrors, problem.help("remove what comes before the {")));
        }
        if option(mirrors).is_some() {
            draft.refuse(mirrors, mistake("an option comes before any address"))?;
            continue;
        }
        let mut download = Download { mirrors, dir: "", out: "", checksum: None };
        while let Some((key, value)) = lines.peek().and_then(|line| option(line)) {
            lines.next();
            download.set(key, value, draft).or_else(|problem| draft.refuse(key, problem))?;
        }
        draft.add(mirrors, download.listed())?;
    }
    Ok(())
}

/// aria2 tells options by their indent. Their form does it too, and survives a careless paste.
fn option(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = key.trim_end();
    key.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .then(|| (key, value.trim()))
}

impl<'a> Download<'a> {
    fn set(&mut self, key: &str, value: &'a str, draft: &mut Draft<'_>) -> Result<(), Problem> {
        let key = key.to_ascii_lowercase();
        let is_slip_for = |known: &&str| {
            known.len().abs_diff(key.len()) <= 1 && strsim::osa_distance(known, &key) <= 1
        };
        match key.as_str() {
            "dir" => self.dir = value,
            "out" => self.out = value,
            "checksum" => self.checksum = Some(draft::checksum(value)?),
            _ if OPTIONS.iter().any(is_slip_for) => {
                return Err(mistake(format!("unknown option `{key}`")).suggest(&key, OPTIONS));
            }
            _ => draft.notice(format!("the option `{key}` is ignored")),
        }
        Ok(())
    }

    fn listed(&self) -> Result<Listed, Problem> {
        let mirrors = self.mirrors.split(" #").next().unwrap_or_default();
        let mut urls = Vec::new();
        for mirror in mirrors.split('\t').map(str::trim).filter(|mirror| !mirror.is_empty()) {
            draft::add_mirror(&mut urls, mirror)?;
            stands_alone(mirror)?;
        }
        let file = if self.out.is_empty() { file_name(&urls[0]) } else { self.out.to_owned() };
        if file.starts_with(['/', '\\']) {
            return Err(mistake(AssetError::Escapes(file.into())));
        }
        let path = if self.dir.is_empty() { file } else { format!("{}/{file}", self.dir) };
        let asset =
            Asset { name: draft::name(&path)?, checksum: self.checksum, ..Asset::default() };
        Ok(Listed::new(asset, urls))
    }
}

/// An address may hold another, as a proxy's does, but not after a separator. A query may have lists.
fn stands_alone(address: &str) -> Result<(), Problem> {
    let is_address = |piece: &str| {
        let scheme = piece.split_once("://").map(|(scheme, _)| scheme);
        scheme.is_some_and(|scheme| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    let before_query = address.split('?').next().unwrap_or_default();
    if address.split(' ').skip(1).chain(before_query.split([',', ';']).skip(1)).any(is_address) {
        let help = "put a tab between mirrors of one file, and other files on lines of their own";
        return Err(mistake("two addresses run together").help(help));
    }
    Ok(())
}

/// The end of the path, decoded. As in aria2, an encoded slash makes no folder.
fn file_name(url: &Url) -> String {
    match url.path().rsplit('/').next().unwrap_or_default() {
        "" => "index.html".to_owned(),
        last => match percent_decode_str(last).decode_utf8() {
            Ok(decoded) => decoded.replace('/', "%2F").replace('\\', "%5C"),
            Err(_) => last.to_owned(),
        },
    }
}
