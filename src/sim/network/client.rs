//! What the network can drive.

use std::sync::Arc;

use crate::download::{AssetId, Catalogue, Downloader, Effect, Input, Progress, Settings};
use crate::events::download::Gauge;
use crate::machine::Machine;
use crate::random::Seed;

/// A design of downloader. It keeps to the contract on [`Downloader`].
pub trait Client: Machine<Input = Input, Effect = Effect> {
    /// Its overall progress and its count of errors, if it keeps them.
    fn gauge(&self) -> Option<Gauge> {
        None
    }

    fn progress_of(&self, _asset: AssetId) -> Option<Progress> {
        None
    }
}

/// Starts a client for one run of one player.
pub type Launcher = Box<dyn Fn(Arc<Catalogue>, Settings, Seed) -> Box<dyn Client>>;

pub fn standard() -> Launcher {
    Box::new(|catalogue, settings, seed| Box::new(Downloader::new(catalogue, settings, seed)))
}

impl Client for Downloader {
    fn gauge(&self) -> Option<Gauge> {
        let Progress { bytes, total } = self.overall();
        Some(Gauge { overall_bytes: bytes, overall_total: total, errors: self.errors() })
    }

    fn progress_of(&self, asset: AssetId) -> Option<Progress> {
        Some(self.progress(asset))
    }
}
