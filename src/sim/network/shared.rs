//! What all players' runs share: the assets, the bandwidth and the weather.

use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::Launcher;
use super::disk::{Note, checksum};
use super::flows::{Flows, Rates};
use super::meter::LoadMeter;
use super::outside::{Alarm, Outside, Timer};
use crate::download::{AssetError, AssetId, Catalogue, Effect, Get, Record};
use crate::events::download::Limits;
use crate::input::downloads::DownloadsSection;
use crate::lookup::ByNumber;
use crate::random::Seed;
use crate::time::Mono;
use crate::world::download::Weather;
use crate::world::download::{Script, Stock};

/// How many of an asset's latest records are kept for sharing among disks.
const RECORDS_SHARED: usize = 4;

/// The assets at one time, and the manifest that lists them. A run keeps the one it began with.
pub(super) struct Edition {
    pub stock: Stock,
    pub catalogue: Arc<Catalogue>,
}

/// A script, and every request made under it.
#[derive(Default)]
pub(super) struct Rehearsal {
    pub script: Script,
    pub requests: Vec<Get>,
    pub attempts: ByNumber<AssetId, u32>,
}

pub(super) struct Shared {
    pub section: DownloadsSection,
    pub seed: Seed,
    pub launcher: Launcher,
    /// What the origins serve now.
    pub edition: Rc<Edition>,
    pub flows: Flows,
    pub weather: Weather,
    pub rehearsal: Option<Rehearsal>,
    /// Spare lists, so that a step allocates nothing.
    pub effect_lists: Vec<Vec<Effect>>,
    records: ByNumber<AssetId, Vec<Rc<Record>>>,
    /// When the flows' earliest timer rings.
    flows_watched: Mono,
    meter: LoadMeter,
}

impl Shared {
    pub fn new(
        section: DownloadsSection,
        stock: Stock,
        launcher: Launcher,
        seed: Seed,
    ) -> Result<Shared, AssetError> {
        let root = |site| format!("https://mirror-{site}.example/").parse().expect("it is a URL");
        let roots: Vec<Url> = (0..section.mirrors).map(root).collect();
        let catalogue = Arc::new(stock.catalogue(&roots, checksum)?);
        let mut shared = Shared {
            section,
            seed,
            launcher,
            edition: Rc::new(Edition { stock, catalogue }),
            flows: Flows::default(),
            weather: Weather::default(),
            rehearsal: None,
            effect_lists: Vec::new(),
            records: ByNumber::default(),
            flows_watched: Mono::MAX,
            meter: LoadMeter::default(),
        };
        shared.set_capacities();
        Ok(shared)
    }

    pub fn assets(&self) -> u32 {
        self.edition.stock.0.len() as u32
    }

    pub fn limits(&self) -> Limits {
        let settings = self.section.settings();
        Limits {
            assets: self.assets(),
            connections: settings.connections as u32,
            queued_at_once: settings.queued_at_once as u32,
            aging: settings.aging,
            stall: settings.stall,
            give_up_after: settings.give_up_after,
            restarts_max: settings.restarts_max,
            redirects_max: settings.redirects_max,
        }
    }

    pub fn patch(&mut self, share: f64, seed: Seed) -> Vec<AssetId> {
        let mut stock = self.edition.stock.clone();
        let changed = stock.patch(share, seed);
        let catalogue = Arc::new(stock.revised(&self.edition.catalogue, &changed, checksum));
        self.edition = Rc::new(Edition { stock, catalogue });
        changed
    }

    /// Most disks hold the same few records, which are far bigger than the rest of a file's state.
    pub fn note(&mut self, asset: AssetId, record: Record, version: u32) -> Note {
        let known = self.records.entry(asset).or_default();
        let record = known.iter().find(|known| ***known == record).cloned().unwrap_or_else(|| {
            known.truncate(RECORDS_SHARED - 1);
            known.insert(0, Rc::new(record));
            Rc::clone(&known[0])
        });
        Note { record, version }
    }

    pub fn advance(&mut self, now: Mono, outside: &mut dyn Outside) {
        self.meter.advance(now, self.flows.advance(now), outside.metrics());
    }

    pub fn flush(&mut self, outside: &mut dyn Outside) {
        self.advance(outside.now().mono, outside);
        self.meter.flush(outside.metrics());
    }

    pub fn clear_up(&mut self, now: Mono, outside: &mut dyn Outside) {
        self.advance(now, outside);
        self.weather.clear_up(now);
        self.set_capacities();
    }

    pub fn flows_rang(&mut self, now: Mono, outside: &mut dyn Outside) {
        self.advance(now, outside);
        if self.flows_watched <= now {
            self.flows_watched = Mono::MAX;
        }
    }

    /// Timers cannot be taken back, so one is set only if none would ring in time.
    pub fn watch_flows(&mut self, outside: &mut dyn Outside) {
        if let Some(at) = self.flows.next_finish().filter(|at| *at < self.flows_watched) {
            self.flows_watched = at;
            outside.set(at, Timer::shared(Alarm::Flows));
        }
    }

    /// A mirror's edges pool their bandwidth, as behind a balancer that spreads players evenly.
    fn set_capacities(&mut self) {
        let bytes_a_second = |mbps: f64| mbps * 125_000.0;
        let capacity = |site| Rates {
            edges: bytes_a_second(self.section.edge_mbps) * f64::from(self.section.edges),
            origin: bytes_a_second(self.section.origin_mbps) * self.weather.origin_bandwidth(site),
        };
        self.flows.set_capacities((0..self.section.mirrors).map(capacity).collect());
    }
}
