//! Wires the download system into a run.

use std::path::Path;

use schemars::{Schema, SchemaGenerator};

use crate::input::downloads::{DownloadsSection, ListedFile};
use crate::input::manifest::{Manifest, Reading};
use crate::input::{Document, InputError, Problem, Scenario};
use crate::world::download::install_troubles;
use crate::world::{Setup, System};

const SECTION: &str = "downloads";

pub(super) struct Downloads;

impl System for Downloads {
    fn keys(&self) -> &'static [&'static str] {
        &[SECTION, "design.downloader"]
    }

    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
        let section = read(scenario)?;
        install_troubles(setup, section.as_ref().map_or(0, |section| section.mirrors));
        #[cfg(feature = "sim")]
        simulate(section, scenario, setup)?;
        Ok(())
    }

    fn inline(
        &self,
        scenario: &Scenario,
        _: &Setup,
        document: &mut Document,
    ) -> Result<(), InputError> {
        if let Some(files) = read(scenario)?.and_then(|section| section.files) {
            document.remove("downloads.manifest");
            document
                .set("downloads.files", toml::Value::try_from(files).expect("sizes are bounded"))?;
        }
        Ok(())
    }

    fn schema(&self, _: &str, generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<DownloadsSection>())
    }

    fn shrinkable(&self) -> &'static [&'static str] {
        &[SECTION, "downloads.assets", "downloads.files", "downloads.per_visit"]
    }
}

fn read(scenario: &Scenario) -> Result<Option<DownloadsSection>, InputError> {
    let Some(section) = scenario.section::<DownloadsSection>(SECTION)? else { return Ok(None) };
    section.validate().map_err(|problem| problem.inside(SECTION))?;
    let Some(manifest) = &section.manifest else { return Ok(Some(section)) };
    let files = Some(list(&scenario.path(manifest))?);
    let section = DownloadsSection { manifest: None, files, ..section };
    section
        .validate()
        .map_err(|problem| Problem { key: "downloads.manifest".into(), ..problem })?;
    Ok(Some(section))
}

/// Only names and sizes are wanted, so a manifest needs no address and no real checksums.
fn list(manifest: &Path) -> Result<Vec<ListedFile>, InputError> {
    let anywhere = "https://unused.example/".parse().expect("it is a URL");
    let reading = Reading { base_urls: vec![anywhere], md5_is_version: true };
    let catalogue = Manifest::load(manifest, &reading)?.catalogue;
    let listed = |id| ListedFile { name: catalogue[id].name.clone(), size: catalogue[id].size };
    Ok(catalogue.ids().map(listed).collect())
}

#[cfg(feature = "sim")]
fn simulate(
    section: Option<DownloadsSection>,
    scenario: &Scenario,
    setup: &mut Setup,
) -> Result<(), Problem> {
    use crate::check::download::DownloadCheck;
    use crate::input::Design;
    use crate::sim::naive::downloader as naive;
    use crate::sim::network::{self, Network};
    use crate::world::download::Stock;

    let launcher = match scenario.design("design.downloader", naive::DEFECTS)? {
        Design::Standard => network::standard(),
        Design::Naive(defects) => naive::launcher(&defects),
    };
    let Some(section) = section else { return Ok(()) };
    let seed = setup.seed().named(SECTION);
    let stock = Stock::draw(&section, seed);
    let network = Network::new(section, stock, scenario.players.ids().collect(), launcher, seed)
        .map_err(|error| Problem::at("downloads.files", error))?;
    setup.model(network).check(DownloadCheck::default());
    Ok(())
}
