//! What can be downloaded, and from where. Any number of downloaders can share one catalogue.

use std::ops::Index;
use std::sync::Arc;

use smallvec::SmallVec;
use url::Position::{AfterPort, AfterQuery, BeforeHost};
use url::Url;

use super::Checksum;
use crate::events::{Text, text};
use crate::lookup::{Lookup, LookupSet};
use crate::random::Seed;

/// A job keeps one bit for each of its mirrors.
pub const MIRRORS_MAX: usize = 64;
/// `PATH_MAX` on Linux. It also bounds the cost of noting every folder of a name.
pub const NAME_BYTES_MAX: usize = 4096;

/// An asset's position in its [`Catalogue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetId(pub u32);

/// A scheme, host and port, numbered in the order in which the catalogue met them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OriginId(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asset {
    /// The file's path inside the download folder, with `/` between folders.
    pub name: Text,
    pub size: Option<u64>,
    pub checksum: Option<Checksum>,
    /// A label that changes with the content but cannot be computed from it. Without a checksum,
    /// a file recorded under the same tag needs no revalidation.
    pub tag: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Mirror {
    pub url: Arc<Url>,
    pub origin: OriginId,
    /// Stands for the URL in stored records.
    pub(super) key: u64,
}

/// Assets with safe and distinct names, each with at least one mirror.
///
/// ```
/// use liveops_sim::download::{Asset, AssetError, Catalogue};
///
/// let named = |name: &str| Asset { name: name.into(), ..Asset::default() };
/// let url = || ["https://cdn.example/a".parse().unwrap()];
/// let mut catalogue = Catalogue::default();
/// let id = catalogue.add(named("maps/a.png"), url()).unwrap();
/// assert_eq!(catalogue.find("maps/a.png"), Some(id));
/// assert!(matches!(catalogue.add(named("%2e%2e/a"), url()), Err(AssetError::Escapes(_))));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    /// The manifest's version, to be recorded once all its files are finished.
    pub version: Option<Text>,
    assets: Vec<(Asset, SmallVec<[Mirror; 1]>)>,
    names: Lookup<Text, AssetId>,
    folders: LookupSet<Text>,
    origins: Lookup<Text, OriginId>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AssetError {
    #[error("the name {0:?} would leave the download folder")]
    Escapes(Text),
    #[error("the name {0:?} has an empty part, a part that is \".\", or a control character")]
    Malformed(Text),
    #[error("a name is over the limit of {NAME_BYTES_MAX} bytes")]
    TooLong,
    #[error("the name {0:?} is used twice")]
    Repeated(Text),
    #[error("{0:?} is the name of both a file and a folder")]
    FileAndFolder(Text),
    #[error("{0:?} needs from 1 to {MIRRORS_MAX} addresses")]
    MirrorCount(Text),
    #[error("the address scheme {0:?} is not supported; use http or https")]
    Scheme(Text),
}

impl Catalogue {
    /// Adds an asset, whose mirrors are tried in this order. A refusal changes nothing.
    pub fn add(
        &mut self,
        asset: Asset,
        urls: impl IntoIterator<Item = Url>,
    ) -> Result<AssetId, AssetError> {
        let urls: SmallVec<[Url; 2]> = urls.into_iter().take(MIRRORS_MAX + 1).collect();
        check_name(&asset.name)?;
        self.check_free(&asset.name)?;
        if !(1..=MIRRORS_MAX).contains(&urls.len()) {
            return Err(AssetError::MirrorCount(asset.name));
        }
        if let Some(url) = urls.iter().find(|url| !super::http::is_http(url)) {
            return Err(AssetError::Scheme(url.scheme().into()));
        }
        let id = AssetId(self.assets.len() as u32);
        self.folders.extend(folders_of(&asset.name).map(Text::from));
        self.names.insert(asset.name.clone(), id);
        let mirrors = urls.into_iter().map(|url| self.mirror(url)).collect();
        self.assets.push((asset, mirrors));
        Ok(id)
    }

    /// For new content at the same name and addresses.
    #[cfg(feature = "harness")]
    pub(crate) fn revise(&mut self, id: AssetId, asset: Asset) {
        assert_eq!(self[id].name, asset.name);
        self.assets[id.0 as usize].0 = asset;
    }

    pub fn len(&self) -> usize {
        self.assets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.assets.is_empty()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = AssetId> + use<> {
        (0..self.assets.len() as u32).map(AssetId)
    }

    pub fn find(&self, name: &str) -> Option<AssetId> {
        self.names.get(name).copied()
    }

    pub fn mirrors(&self, asset: AssetId) -> &[Mirror] {
        &self.assets[asset.0 as usize].1
    }

    fn check_free(&self, name: &Text) -> Result<(), AssetError> {
        if self.names.contains_key(name) {
            return Err(AssetError::Repeated(name.clone()));
        }
        let clash = folders_of(name).find(|folder| self.names.contains_key(*folder));
        match clash.or(self.folders.contains(name).then_some(name.as_str())) {
            Some(clash) => Err(AssetError::FileAndFolder(clash.into())),
            None => Ok(()),
        }
    }

    fn mirror(&mut self, url: Url) -> Mirror {
        let origin = text!("{}:{}", url.scheme(), &url[BeforeHost..AfterPort]);
        let next = OriginId(self.origins.len() as u32);
        let origin = *self.origins.entry(origin).or_insert(next);
        // Without credentials, which change nothing about the file and must not be stored.
        let key = Seed(0).named(url.scheme()).named(&url[BeforeHost..AfterQuery]).0;
        Mirror { key, url: Arc::new(url), origin }
    }
}

impl Index<AssetId> for Catalogue {
    type Output = Asset;

    fn index(&self, asset: AssetId) -> &Asset {
        &self.assets[asset.0 as usize].0
    }
}

fn folders_of(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

/// Judges a name as every platform would read it, so a manifest that is safe here is safe there.
fn check_name(name: &Text) -> Result<(), AssetError> {
    if name.len() > NAME_BYTES_MAX {
        return Err(AssetError::TooLong);
    }
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let parts = || decoded.split(['/', '\\']);
    let rooted = matches!(
        decoded.as_bytes(),
        [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..]
    );
    if rooted || parts().any(|part| part.trim_end() == "..") {
        Err(AssetError::Escapes(name.clone()))
    } else if parts().any(|part| matches!(part, "" | ".")) || decoded.contains(char::is_control) {
        Err(AssetError::Malformed(name.clone()))
    } else {
        Ok(())
    }
}
