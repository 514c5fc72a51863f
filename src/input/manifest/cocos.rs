//! Cocos's `project.manifest`. Studios add keys of their own, so unknown ones are passed over.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;
use url::Url;

use super::draft::{self, Draft, Listed, Stop, mistake};
use super::json;
use crate::download::{Algorithm, Asset, Checksum};
use crate::events::{Text, text};
use crate::input::Problem;

const MD5_OF_NOTHING: &str = "d41d8cd98f00b204e9800998ecf8427e";

#[derive(Deserialize)]
struct Project<'a> {
    #[serde(borrow, rename = "packageUrl")]
    package_url: Option<&'a RawValue>,
    version: Option<Label>,
    assets: &'a RawValue,
}

#[derive(Deserialize)]
struct Entry {
    /// Stands in for the key.
    path: Option<String>,
    md5: Option<Label>,
    size: Option<Size>,
    /// Cocos takes anything but `true` for false.
    compressed: Option<Box<RawValue>>,
}

/// Text or a number. An untagged enum would first build whatever else stands in its place.
#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
struct Label(Text);

/// Generators also write `"5"` and `5.0`.
#[derive(Deserialize)]
#[serde(try_from = "Label")]
struct Size(u64);

pub(super) fn read(draft: &mut Draft<'_>) -> Result<(), Stop> {
    let project: Project<'_> = json::whole(draft)?;
    let base_urls = json::base_urls(draft, project.package_url)?;
    if base_urls.is_empty() {
        return Err(draft.stop(draft.text, json::no_address()));
    }
    draft.manifest.catalogue.version = project.version.and_then(Label::text);
    let (md5_is_version, mut has_archives) = (draft.reading.md5_is_version, false);
    json::add_each(draft, project.assets, |key, entry: Entry| {
        has_archives |= entry.compressed.as_ref().is_some_and(|flag| flag.get() == "true");
        entry.listed(key, &base_urls, md5_is_version)
    })?;
    if has_archives {
        draft.notice("assets marked `compressed` are stored as they are, not unpacked".to_owned());
    }
    Ok(())
}

impl Entry {
    fn listed(self, key: &str, base_urls: &[Url], md5_is_version: bool) -> Result<Listed, Problem> {
        let path = self.path.as_deref().unwrap_or(key);
        let decoded = percent_decode_str(path).decode_utf8();
        let decoded =
            decoded.map_err(|_| mistake(format!("{path:?} is not encoded from UTF-8")))?;
        let mut asset = Asset { name: draft::name(&decoded)?, ..Asset::default() };
        match self.md5.and_then(Label::text) {
            Some(md5) if !md5_is_version => asset.checksum = Some(checksum(&md5)?),
            tag => asset.tag = tag,
        }
        // To Cocos a size of 0 is one that is not known, so only the checksum can confirm it.
        let is_empty = || asset.checksum == checksum(MD5_OF_NOTHING).ok();
        asset.size = self.size.map(|Size(bytes)| bytes).filter(|&bytes| bytes > 0 || is_empty());
        let urls = if decoded == path {
            draft::urls_under(base_urls, &asset.name)
        } else {
            base_urls.iter().map(|base| with_escapes(base, path)).collect()
        };
        Ok(Listed::new(asset, urls))
    }
}

/// Cocos asks for an encoded path as it is written, and to some servers `%2B` is not `+`.
fn with_escapes(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

fn checksum(md5: &str) -> Result<Checksum, Problem> {
    Checksum::from_hex(Algorithm::Md5, md5)
        .map_err(|error| mistake(error).help("if it is only a version tag, pass --md5-is-version"))
}

impl Label {
    fn text(self) -> Option<Text> {
        Some(self.0).filter(|text| !text.is_empty())
    }
}

impl TryFrom<Box<RawValue>> for Label {
    type Error = &'static str;

    fn try_from(json: Box<RawValue>) -> Result<Label, &'static str> {
        let number = |_| json.get().parse().map(|number: serde_json::Number| text!("{number}"));
        let text = serde_json::from_str(json.get()).or_else(number);
        text.map(Label).map_err(|_| "expected text or a number")
    }
}

impl TryFrom<Label> for Size {
    type Error = String;

    fn try_from(label: Label) -> Result<Size, String> {
        let text = label.text().unwrap_or_default();
        let bytes = text.strip_suffix(".0").unwrap_or(&text).parse();
        bytes.map(Size).map_err(|_| format!("the size {text:?} is not a whole number of bytes"))
    }
}
