//! The `[downloads]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::download::Settings;
use crate::events::Text;
use crate::time::Span;

const ASSETS_MAX: u32 = 1_000_000;
const SIZE_KIB_MAX: u64 = 64 << 20;
/// Events name an asset's origins in one byte.
pub(crate) const MIRRORS_MAX: u8 = 8;
const DAY: Span = Span::from_days(1);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DownloadsSection {
    /// How many assets to make up. 200 unless `manifest` or `files` lists them.
    pub assets: Option<u32>,
    /// Takes the assets' names and sizes from a manifest, relative to the scenario.
    pub manifest: Option<String>,
    /// The same, written out.
    pub files: Option<Vec<ListedFile>>,
    /// The smallest and the largest size, for assets that have none.
    pub size_kib: [u64; 2],
    /// The share of assets that have no checksum.
    pub unhashed: f64,
    /// The share of visits on which a player asks for assets.
    pub share: f64,
    /// How many times a player asks on such a visit, on average.
    pub per_visit: u32,
    /// How long a player waits before leaving.
    pub patience: Span,
    pub links: Links,
    /// Independent networks that serve the assets, each with its own edges and origin.
    pub mirrors: u8,
    /// Of each mirror.
    pub edges: u16,
    /// Of each edge, in Mbit/s.
    pub edge_mbps: f64,
    /// Of each mirror's origin, in Mbit/s.
    pub origin_mbps: f64,
    /// The share of requests that an edge answers without its origin.
    pub hit_ratio: f64,
    /// How many transfers a client runs at once.
    pub connections: u16,
    /// How many of them the queued lane may use.
    pub queued_at_once: u16,
    /// Each such wait raises a serial request's priority one step.
    pub aging: Span,
    /// A client drops a transfer on which nothing arrives for this long.
    pub stall: Span,
    /// A client fails all that waits after this long without progress. By default it never does.
    pub give_up_after: Option<Span>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListedFile {
    pub name: Text,
    /// In bytes.
    pub size: Option<u64>,
}

/// The weight of each kind of link among the players. Kinds that are left out have none.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Links {
    #[serde(default)]
    pub fibre: f64,
    #[serde(default, rename = "4g")]
    pub mobile: f64,
    #[serde(default)]
    pub bad_mobile: f64,
}

impl Default for DownloadsSection {
    fn default() -> DownloadsSection {
        let settings = Settings::default();
        DownloadsSection {
            assets: None,
            manifest: None,
            files: None,
            size_kib: [4, 4_096],
            unhashed: 0.1,
            share: 0.1,
            per_visit: 8,
            patience: Span::from_mins(10),
            links: Links { fibre: 0.35, mobile: 0.5, bad_mobile: 0.15 },
            mirrors: 2,
            edges: 4,
            edge_mbps: 10_000.0,
            origin_mbps: 2_000.0,
            hit_ratio: 0.95,
            connections: settings.connections as u16,
            queued_at_once: settings.queued_at_once as u16,
            aging: settings.aging,
            stall: settings.stall,
            give_up_after: settings.give_up_after,
        }
    }
}

impl DownloadsSection {
    pub fn settings(&self) -> Settings {
        Settings {
            connections: self.connections.into(),
            queued_at_once: self.queued_at_once.into(),
            aging: self.aging,
            stall: self.stall,
            give_up_after: self.give_up_after,
            ..Settings::default()
        }
    }

    /// A problem's key is relative to the section.
    pub(crate) fn validate(&self) -> Result<(), Problem> {
        self.validate_assets()?;
        let Links { fibre, mobile, bad_mobile } = self.links;
        for (key, weight) in
            [("links.fibre", fibre), ("links.4g", mobile), ("links.bad_mobile", bad_mobile)]
        {
            Problem::unless_within(key, weight, 0.0..=1e9)?;
        }
        if fibre + mobile + bad_mobile == 0.0 {
            return Err(Problem::at("links", "gives players no link").help("try { fibre = 1 }"));
        }
        for (key, share) in
            [("unhashed", self.unhashed), ("share", self.share), ("hit_ratio", self.hit_ratio)]
        {
            Problem::unless_within(key, share, 0.0..=1.0)?;
        }
        Problem::unless_within("per_visit", self.per_visit, 1..=ASSETS_MAX)?;
        Problem::unless_within("mirrors", self.mirrors, 1..=MIRRORS_MAX)?;
        Problem::unless_within("edges", self.edges, 1..=10_000)?;
        Problem::unless_within("edge_mbps", self.edge_mbps, 1.0..=1e9)?;
        Problem::unless_within("origin_mbps", self.origin_mbps, 1.0..=1e9)?;
        Problem::unless_within("connections", self.connections, 1..=256)?;
        Problem::unless_within("queued_at_once", self.queued_at_once, 1..=256)?;
        let spans = [("patience", self.patience), ("aging", self.aging), ("stall", self.stall)];
        (spans.into_iter().chain(self.give_up_after.map(|limit| ("give_up_after", limit))))
            .try_for_each(|(key, span)| Problem::unless_within(key, span, Span::from_secs(1)..=DAY))
    }

    fn validate_assets(&self) -> Result<(), Problem> {
        let sources = [
            ("assets", self.assets.is_some()),
            ("manifest", self.manifest.is_some()),
            ("files", self.files.is_some()),
        ];
        if let Some((second, _)) = sources.into_iter().filter(|(_, given)| *given).nth(1) {
            return Err(Problem::at(second, "lists the assets a second time")
                .help("keep one of `assets`, `manifest` and `files`"));
        }
        Problem::unless_within("assets", self.assets.unwrap_or(1), 1..=ASSETS_MAX)?;
        if let Some(files) = &self.files {
            Problem::unless_within("files", files.len(), 1..=ASSETS_MAX as usize)?;
            for (index, size) in files.iter().map(|file| file.size.unwrap_or(0)).enumerate() {
                Problem::unless_within("size", size, 0..=SIZE_KIB_MAX << 10)
                    .map_err(|problem| problem.inside(&format!("files[{index}]")))?;
            }
        }
        let [smallest, largest] = self.size_kib;
        if smallest > largest {
            return Err(
                Problem::at("size_kib", "is in the wrong order").help("write [smallest, largest]")
            );
        }
        Problem::unless_within("size_kib", smallest, 1..=SIZE_KIB_MAX)?;
        Problem::unless_within("size_kib", largest, 1..=SIZE_KIB_MAX)
    }
}
