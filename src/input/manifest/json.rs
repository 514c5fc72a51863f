//! What the two JSON formats share: telling them apart, and reading with lines in errors.

use std::fmt;

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;
use url::Url;

use super::draft::{self, Draft, Listed, Stop, mistake};
use super::{cocos, native};
use crate::input::Problem;

#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(borrow)]
    format: Option<&'a RawValue>,
    assets: Option<&'a RawValue>,
    #[serde(rename = "packageUrl")]
    package_url: Option<IgnoredAny>,
}

pub(super) fn read(draft: &mut Draft<'_>) -> Result<(), Stop> {
    let Outline { format, assets, package_url } = whole(draft)?;
    // In a Cocos manifest, `format` is a studio's own key.
    let format = format.filter(|_| package_url.is_none()).and_then(|it| it.get().parse().ok());
    let problem = match assets.map(RawValue::get) {
        _ if format > Some(native::FORMAT) => {
            mistake(format!("the manifest's format is newer than {}", native::FORMAT))
                .help("use a later release of liveops")
        }
        Some(assets) if assets.starts_with('[') => return native::read(draft),
        Some(assets) if assets.starts_with('{') => return cocos::read(draft),
        None if package_url.is_some() => mistake("there are no `assets`")
            .help("this looks like Cocos's version.manifest; use its project.manifest"),
        _ => mistake("there is no list of `assets`"),
    };
    Err(draft.stop(draft.text, problem))
}

/// Reads the file's outermost object.
pub(super) fn whole<'a, T: Deserialize<'a>>(draft: &mut Draft<'a>) -> Result<T, Stop> {
    object(draft.text).map_err(|(at, problem)| draft.stop(at, problem))
}

/// Adds an asset for each member of a list or an object. A list's members have an empty key.
pub(super) fn add_each<'a, T: Deserialize<'a>>(
    draft: &mut Draft<'a>,
    assets: &'a RawValue,
    mut list: impl FnMut(&str, T) -> Result<Listed, Problem>,
) -> Result<(), Stop> {
    let mut stopped = false;
    let read = each_member(assets, |key, member| {
        let added = match object(member) {
            Ok(entry) => draft.add(member, list(key, entry)),
            Err((at, problem)) => draft.refuse(at, problem),
        };
        added.inspect_err(|Stop| stopped = true)
    });
    match read {
        Ok(()) => Ok(()),
        Err(_) if stopped => Err(Stop),
        Err(error) => {
            let (at, problem) = locate(assets.get(), &error);
            Err(draft.stop(at, problem))
        }
    }
}

/// The folders that names are relative to: the caller's, or else those that the file states.
pub(super) fn base_urls(
    draft: &mut Draft<'_>,
    stated: Option<&RawValue>,
) -> Result<Vec<Url>, Stop> {
    match stated.filter(|_| draft.reading.base_urls.is_empty()) {
        Some(stated) => urls(stated).map_err(|problem| draft.stop(stated.get(), problem)),
        None => Ok(draft.reading.base_urls.clone()),
    }
}

/// One address, or a list of them.
pub(super) fn urls(value: &RawValue) -> Result<Vec<Url>, Problem> {
    let malformed = || mistake("expected an address, or a list of addresses");
    let mut urls = Vec::new();
    let mut add = |json: &str| match serde_json::from_str::<String>(json) {
        Ok(text) if text.is_empty() => Ok(()),
        Ok(text) => draft::add_mirror(&mut urls, &text),
        Err(_) => Err(malformed()),
    };
    if value.get().starts_with('[') {
        let mut problem = malformed();
        let read = each_member(value, |_, member| {
            add(member).map_err(|found| {
                problem = found;
                Stop
            })
        });
        read.map_err(|_| problem)?;
    } else {
        add(value.get())?;
    }
    Ok(urls)
}

pub(super) fn no_address() -> Problem {
    mistake("the manifest does not say where to download from").help("give the folder with --url")
}

fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, (&'a str, Problem)> {
    // Serde would read a list as a struct, and would quote a string, which may hold a password.
    if !text.trim_start().starts_with('{') {
        return Err((text, mistake("expected an object, in { }")));
    }
    serde_json::from_str(text).map_err(|error| locate(text, &error))
}

fn locate<'a>(text: &'a str, error: &serde_json::Error) -> (&'a str, Problem) {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    (line, mistake(cause.replace("expected u64", "expected a whole number, 0 or more")))
}

/// Hands over members one at a time, so that a limit stops the reading, and a repeated key shows.
fn each_member<'a>(
    of: &'a RawValue,
    take: impl FnMut(&str, &'a str) -> Result<(), Stop>,
) -> serde_json::Result<()> {
    serde_json::Deserializer::from_str(of.get()).deserialize_any(Members(take))
}

struct Members<F>(F);

impl<'a, F: FnMut(&str, &'a str) -> Result<(), Stop>> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of assets")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(member) = members.next_element::<&RawValue>()? {
            self.0("", member.get()).map_err(|Stop| Error::custom("stopped"))?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, member)) = members.next_entry::<String, &RawValue>()? {
            self.0(&key, member.get()).map_err(|Stop| Error::custom("stopped"))?;
        }
        Ok(())
    }
}
