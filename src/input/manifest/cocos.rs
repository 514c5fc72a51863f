//! Cocos's `project.manifest`. Studios add keys of their own, so unknown ones are passed over.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::value::RawValue;
use url::Url;

use super::draft::{self, Draft, Listed, Stop, mistake};
use super::json;
use crate::download::{Algorithm, Asset, Checksum};
use crate::events::Text;
use crate::input::Problem;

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
    #[serde(default)]
    compressed: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a number")]
enum Label {
    Text(Text),
    Number(serde_json::Number),
}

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
        has_archives |= entry.compressed;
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
        let size = self.size.map(|Size(bytes)| bytes);
        let mut asset = Asset { name: draft::name(&decoded), size, ..Asset::default() };
        match self.md5.and_then(Label::text) {
            Some(md5) if !md5_is_version => asset.checksum = Some(checksum(&md5)?),
            tag => asset.tag = tag,
        }
        let urls = draft::urls_under(base_urls, &asset.name);
        Ok(Listed::new(asset, urls))
    }
}

fn checksum(md5: &str) -> Result<Checksum, Problem> {
    Checksum::from_hex(Algorithm::Md5, md5)
        .map_err(|error| mistake(error).help("if it is only a version tag, pass --md5-is-version"))
}

impl Label {
    fn text(self) -> Option<Text> {
        match self {
            Label::Text(text) => Some(text).filter(|text| !text.is_empty()),
            Label::Number(number) => Some(number.to_string().into()),
        }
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
