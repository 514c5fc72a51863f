//! Our own JSON, the one format that has lanes and priorities.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use url::Url;

use super::draft::{self, Draft, Listed, Stop};
use super::json;
use crate::download::{Asset, Lane, Priority};
use crate::events::Text;
use crate::input::Problem;

pub(super) const FORMAT: u64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listing<'a> {
    #[serde(rename = "format")]
    _format: Option<u64>,
    version: Option<Text>,
    #[serde(borrow)]
    urls: Option<&'a RawValue>,
    assets: &'a RawValue,
}

/// One asset, as it is written.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<Lane>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<Priority>,
    /// The file's own addresses, in place of its name under the manifest's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub urls: Option<Box<RawValue>>,
}

pub(super) fn read(draft: &mut Draft<'_>) -> Result<(), Stop> {
    let listing: Listing<'_> = json::whole(draft)?;
    let base_urls = json::base_urls(draft, listing.urls)?;
    draft.manifest.catalogue.version = listing.version;
    json::add_each(draft, listing.assets, |_, entry: Entry| entry.listed(&base_urls))
}

impl Entry {
    fn listed(self, base_urls: &[Url]) -> Result<Listed, Problem> {
        let name = draft::name(&self.name)?;
        let urls = match &self.urls {
            Some(urls) => json::urls(urls)?,
            None if base_urls.is_empty() => return Err(json::no_address()),
            None => draft::urls_under(base_urls, &name),
        };
        let checksum = self.checksum.as_deref().map(draft::checksum).transpose()?;
        // Only the serial lane has priorities, so giving one asks for it.
        let implied = if self.priority.is_some() { Lane::Serial } else { Lane::Parallel };
        let lane = (self.lane.unwrap_or(implied), self.priority.unwrap_or_default());
        Ok(Listed { asset: Asset { name, size: self.size, checksum, tag: self.tag }, urls, lane })
    }
}

/// Writes a manifest with a line for each asset, so that two versions can be compared with `diff`.
pub fn to_json(version: Option<&str>, base_urls: &[Url], entries: &[Entry]) -> String {
    fn json(value: impl Serialize) -> String {
        serde_json::to_string(&value).expect("a manifest is plain data")
    }
    let version = version.map_or(String::new(), |it| format!("  \"version\": {},\n", json(it)));
    let urls = json(base_urls.iter().map(Url::as_str).collect::<Vec<_>>());
    let assets: Vec<_> = entries.iter().map(|entry| format!("\n    {}", json(entry))).collect();
    let assets = assets.join(",");
    format!(
        "{{\n  \"format\": {FORMAT},\n{version}  \"urls\": {urls},\n  \"assets\": [{assets}\n  ]\n}}"
    )
}
