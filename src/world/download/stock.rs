//! The assets of a run: what the origins hold, and what the manifest says of it.

use url::Url;

use super::{Content, Hosted, Proof, Validators};
use crate::download::{Asset, AssetError, AssetId, Catalogue, Checksum};
use crate::events::{Text, text};
use crate::input::downloads::{DownloadsSection, ListedFile};
use crate::random::{Random, Seed};

const ASSETS_BY_DEFAULT: u32 = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stocked {
    pub name: Text,
    pub size: u64,
    /// From 1, so that a stale edge has an older one to serve.
    pub version: u32,
    pub validators: Validators,
    pub proof: Proof,
    /// Whether the manifest gives the size.
    pub sized: bool,
    /// One bit for each mirror that has it.
    pub mirrors: u8,
}

impl Stocked {
    /// On the first mirror, with a checksum, a declared size and a strong `ETag`.
    pub fn new(name: &str, size: u64) -> Stocked {
        let (validators, proof) = (Validators::StrongEtag, Proof::Checksum);
        Stocked { name: name.into(), size, version: 1, validators, proof, sized: true, mirrors: 1 }
    }

    /// The mirrors that have it, in the order in which the manifest lists them.
    pub fn sites(&self) -> impl Iterator<Item = u8> + use<> {
        let mirrors = self.mirrors;
        (0..u8::BITS as u8).filter(move |site| mirrors & (1 << site) != 0)
    }

    /// Most assets are ordinary; the rest cover the odd ways in which files are listed and served.
    fn draw(file: &ListedFile, section: &DownloadsSection, seed: Seed) -> Stocked {
        use Validators::{LastModified, StrongEtag, WeakEtag};
        let mut dice = seed.named(&file.name).dice();
        let [smallest, largest] = section.size_kib.map(|kib| kib << 10);
        let size = dice.log_uniform(smallest, largest) * u64::from(!dice.chance(0.02));
        let odd_validators = [WeakEtag, LastModified, Validators::None][dice.below(3) as usize];
        let odd_proof = if dice.chance(0.25) { Proof::Tag } else { Proof::None };
        let one_mirror = 1 << dice.below(section.mirrors.into());
        Stocked {
            validators: if dice.chance(0.25) { odd_validators } else { StrongEtag },
            proof: if dice.chance(section.unhashed) { odd_proof } else { Proof::Checksum },
            sized: dice.chance(0.75),
            mirrors: if dice.chance(0.25) { one_mirror } else { u8::MAX >> (8 - section.mirrors) },
            ..Stocked::new(&file.name, file.size.unwrap_or(size))
        }
    }
}

/// Assets in the order of their [`AssetId`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stock(pub Vec<Stocked>);

impl Stock {
    /// Each asset is drawn from its name, so leaving one out changes no other.
    pub fn draw(section: &DownloadsSection, seed: Seed) -> Stock {
        let draw = |file: &ListedFile| Stocked::draw(file, section, seed);
        let made_up = |number| draw(&ListedFile { name: text!("asset-{number}"), size: None });
        Stock(match &section.files {
            Some(files) => files.iter().map(draw).collect(),
            None => (1..=section.assets.unwrap_or(ASSETS_BY_DEFAULT)).map(made_up).collect(),
        })
    }

    pub fn get(&self, asset: AssetId) -> &Stocked {
        &self.0[asset.0 as usize]
    }

    pub fn find(&self, name: &str) -> Option<AssetId> {
        self.0.iter().position(|asset| asset.name == name).map(|index| AssetId(index as u32))
    }

    pub fn hosted(&self, asset: AssetId) -> Hosted {
        let &Stocked { size, version, validators, .. } = self.get(asset);
        Hosted { content: Content { file: asset.0, version }, size, validators }
    }

    /// Gives a share of the assets a new version, and says which.
    pub fn patch(&mut self, share: f64, seed: Seed) -> Vec<AssetId> {
        let mut changed = Vec::new();
        for (id, asset) in (0..).map(AssetId).zip(&mut self.0) {
            if asset.size > 0 && seed.named(&asset.name).dice().chance(share) {
                asset.version += 1;
                changed.push(id);
            }
        }
        changed
    }

    /// The manifest. An asset is at its name under each of its mirrors' `roots`.
    ///
    /// # Panics
    /// If an asset is on a mirror that has no root, or a root cannot have a path.
    pub fn catalogue(
        &self,
        roots: &[Url],
        checksum: impl Fn(Hosted) -> Checksum,
    ) -> Result<Catalogue, AssetError> {
        let mut catalogue = Catalogue::default();
        for (id, stocked) in (0..).map(AssetId).zip(&self.0) {
            let address = |site: u8| {
                let mut url = roots[usize::from(site)].clone();
                let mut path = url.path_segments_mut().expect("a root is an http address");
                path.pop_if_empty().extend(stocked.name.split('/'));
                drop(path);
                url
            };
            catalogue.add(self.listing(id, &checksum), stocked.sites().map(address))?;
        }
        catalogue.version = Some(self.version());
        Ok(catalogue)
    }

    /// The manifest after a patch, from the one before it.
    pub(crate) fn revised(
        &self,
        old: &Catalogue,
        changed: &[AssetId],
        checksum: impl Fn(Hosted) -> Checksum,
    ) -> Catalogue {
        let mut catalogue = old.clone();
        changed.iter().for_each(|id| catalogue.revise(*id, self.listing(*id, &checksum)));
        catalogue.version = Some(self.version());
        catalogue
    }

    fn listing(&self, id: AssetId, checksum: impl Fn(Hosted) -> Checksum) -> Asset {
        let stocked = self.get(id);
        Asset {
            name: stocked.name.clone(),
            size: stocked.sized.then_some(stocked.size),
            checksum: (stocked.proof == Proof::Checksum).then(|| checksum(self.hosted(id))),
            tag: (stocked.proof == Proof::Tag).then(|| text!("{}", stocked.version)),
        }
    }

    fn version(&self) -> Text {
        text!("{}", self.0.iter().map(|asset| u64::from(asset.version)).sum::<u64>())
    }
}
