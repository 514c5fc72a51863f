//! Real downloads in a load test: a few players fetch what the simulated ones would, each from a
//! faulty origin of its own on loopback, under the plan's troubles.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::JoinSet;

use super::LoadError;
use crate::check::{Breach, Findings, Invariant, Needs, Subject};
use crate::download::{
    Algorithm, AssetId, Catalogue, Checksum, Input, Lane, Outcome, Priority, RequestId,
};
use crate::events::{Metrics, PlayerId};
use crate::input::downloads::DownloadsSection;
use crate::live::fetch::{Fetcher, Options, Request, measure};
use crate::live::origin::Origin;
use crate::live::{LiveClock, lock};
use crate::random::Seed;
use crate::time::{Mono, Span, Time};
use crate::world::download::{
    FAMILY, Fault, Hosted, Passage, Script, Source, Stock, Storm, Trouble, Weather, Wish, Wishes,
    histogram,
};
use crate::world::{Model, Stage};

const RIGHT_ON_DISK: Invariant = Invariant::new(
    "download.right_on_disk",
    Needs::Clients,
    "a file reported as verified holds the origin's bytes",
);

/// Every asset is made and hashed before the test starts.
const BYTES_MAX: u64 = 1 << 30;
/// How long downloads may go on after the scenario's end.
const DRAIN_MAX: Duration = Duration::from_secs(3);

/// The players who really download. As a [`Model`], it hears of their visits and of troubles.
#[derive(Clone)]
pub(super) struct Downloads(Arc<Shared>);

struct Shared {
    section: DownloadsSection,
    stock: Stock,
    seed: Seed,
    clock: LiveClock,
    speed: f64,
    devices: BTreeMap<PlayerId, Device>,
    weather: Arc<Mutex<Weather>>,
    visits: Mutex<JoinSet<Vec<Answered>>>,
    over: watch::Sender<bool>,
}

struct Device {
    folder: PathBuf,
    catalogue: Arc<Catalogue>,
    /// Held while the game is open.
    open: tokio::sync::Mutex<()>,
    _origin: Origin,
}

struct Answered {
    asset: AssetId,
    histogram: &'static str,
    at: Mono,
    took: Span,
    /// `None` if the player left first.
    outcome: Option<Outcome>,
    /// Whether the bytes on disk are right, if it was reported as verified.
    right: Option<bool>,
}

impl Downloads {
    pub async fn start(
        section: DownloadsSection,
        players: impl Iterator<Item = PlayerId>,
        folder: &Path,
        seed: Seed,
        (clock, speed): (LiveClock, f64),
    ) -> Result<Downloads, LoadError> {
        let (stock, weather) =
            (Stock::draw(&section, seed), Arc::new(Mutex::new(Weather::default())));
        if stock.0.iter().map(|asset| asset.size).sum::<u64>() > BYTES_MAX {
            return Err(LoadError(
                "a load test's assets may come to 1 GiB; list fewer, or set load.downloaders = 0"
                    .into(),
            ));
        }
        let ids = || (0..stock.0.len() as u32).map(AssetId);
        let checksums: Vec<Checksum> = ids().map(|id| checksum(&bytes(stock.hosted(id)))).collect();
        let mut devices = BTreeMap::new();
        for player in players {
            let files = ids().map(|id| (stock.get(id).name.clone(), stock.hosted(id)));
            let origin = Origin::start(files, Script::default()).await?;
            origin.set_weather(weather_for(
                player,
                stock.clone(),
                Arc::clone(&weather),
                clock,
                seed,
            ));
            let roots = vec![origin.url(""); section.mirrors.into()];
            let catalogue =
                stock.catalogue(&roots, |hosted| checksums[hosted.content.file as usize]);
            let catalogue = Arc::new(catalogue.map_err(|error| LoadError(error.to_string()))?);
            let device = Device {
                folder: folder.join(player.to_string()),
                catalogue,
                open: Default::default(),
                _origin: origin,
            };
            devices.insert(player, device);
        }
        let (visits, over) = (Mutex::default(), watch::Sender::new(false));
        Ok(Downloads(Arc::new(Shared {
            section,
            stock,
            seed,
            clock,
            speed,
            devices,
            weather,
            visits,
            over,
        })))
    }

    /// Ends the visits in progress, records their latencies, and judges the files.
    pub async fn finish(self, metrics: &mut Metrics, end: Time) -> Findings {
        let visits = std::mem::take(&mut *lock(&self.0.visits));
        let mut joined = std::pin::pin!(visits.join_all());
        let visits = match tokio::time::timeout(DRAIN_MAX, &mut joined).await {
            Ok(visits) => visits,
            Err(_) => {
                self.0.over.send_replace(true);
                joined.await
            }
        };
        let mut answers: Vec<Answered> = visits.into_iter().flatten().collect();
        answers.sort_by_key(|answer| answer.at);
        for answer in answers.iter().filter(|answer| answer.outcome != Some(Outcome::Cancelled)) {
            metrics.record(FAMILY, answer.histogram, answer.at, answer.took);
            if matches!(answer.outcome, None | Some(Outcome::Failed(_))) {
                metrics.add(FAMILY, "unfinished", answer.at, 1);
            }
        }
        let wrong = answers.iter().filter(|answer| answer.right == Some(false)).map(|answer| {
            let name = &self.0.stock.get(answer.asset).name;
            (
                end,
                Breach::new(
                    "wrong bytes",
                    format!("{name} was reported as verified, and is wrong"),
                )
                .about(Subject::Asset(name.clone())),
            )
        });
        let mut findings = Findings::default();
        findings.add_many(
            RIGHT_ON_DISK,
            answers.iter().filter(|answer| answer.right.is_some()).count() as u64,
            wrong,
        );
        findings
    }
}

impl Model for Downloads {
    fn visit(&mut self, player: PlayerId, number: u32, _: &mut Stage<'_>) {
        if self.0.devices.contains_key(&player) {
            let seed = self.0.seed.with(player.0).with(number.into());
            let wishes = Wishes::of_visit(&self.0.section, self.0.stock.0.len() as u32, seed);
            lock(&self.0.visits).spawn(Arc::clone(&self.0).play(player, wishes));
        }
    }

    fn timer(&mut self, _: [u64; 2], _: &mut Stage<'_>) {}

    fn instructed(&mut self, instruction: &dyn Any, stage: &mut Stage<'_>) {
        if let Some(trouble) = instruction.downcast_ref::<Trouble>() {
            lock(&self.0.weather).add(Storm::new(*trouble, stage.now()));
        }
    }
}

impl Shared {
    /// One visit. If the game is still open from the last, there is none.
    async fn play(self: Arc<Shared>, player: PlayerId, Wishes(wishes): Wishes) -> Vec<Answered> {
        let device = &self.devices[&player];
        let (Ok(_open), false) = (device.open.try_lock(), wishes.is_empty()) else {
            return Vec::new();
        };
        let (opened, options) =
            (Instant::now(), Options { settings: self.section.settings(), use_proxy: false });
        let fetcher = Fetcher::open(&device.folder, Arc::clone(&device.catalogue), options).await;
        let fetcher =
            fetcher.unwrap_or_else(|error| panic!("{}: {error}", device.folder.display()));
        let (mut waits, mut cancels) = (JoinSet::new(), BTreeMap::new());
        for Wish { after, input } in wishes {
            let due = opened + after.scaled(1.0 / self.speed).to_duration();
            tokio::time::sleep_until(due.into()).await;
            let mut wait = |id: RequestId, asset, histogram, request| {
                let (cancel, cancelled) = tokio::sync::oneshot::channel();
                waits.spawn(Arc::clone(&self).wait(
                    player,
                    (asset, histogram, due),
                    request,
                    cancelled,
                ));
                cancels.insert(id, cancel);
            };
            let dropped = match input {
                Input::Ask(ask) => {
                    wait(
                        ask.request,
                        ask.asset,
                        histogram(ask.lane, ask.priority),
                        fetcher.ask(ask.asset, ask.lane, ask.priority),
                    );
                    ask.replaces
                }
                Input::AskBatch(_, members) => {
                    let batch = fetcher.ask_batch(members.iter().map(|(_, asset)| *asset));
                    for ((id, asset), request) in members.into_iter().zip(batch.requests) {
                        wait(id, asset, histogram(Lane::Queued, Priority::Normal), request);
                    }
                    None
                }
                Input::Cancel(request) => Some(request),
                _ => None,
            };
            dropped.and_then(|request| cancels.remove(&request)).map(|cancel| cancel.send(()));
        }
        let answers = waits.join_all().await;
        let _ = fetcher.close().await;
        answers
    }

    async fn wait(
        self: Arc<Shared>,
        player: PlayerId,
        (asset, histogram, asked): (AssetId, &'static str, Instant),
        request: Request,
        cancelled: tokio::sync::oneshot::Receiver<()>,
    ) -> Answered {
        let mut over = self.over.subscribe();
        let outcome = tokio::select! {
            outcome = request => Some(outcome),
            _ = cancelled => Some(Outcome::Cancelled),
            _ = over.wait_for(|over| *over) => None,
            () = tokio::time::sleep(self.section.patience.to_duration()) => None,
        };
        let (at, took) = (self.clock.now().mono, asked.elapsed().into());
        let (path, hosted) = (
            self.devices[&player].folder.join(&*self.stock.get(asset).name),
            self.stock.hosted(asset),
        );
        let right = match outcome {
            Some(Outcome::Verified) => tokio::task::spawn_blocking(move || {
                std::fs::read(path).is_ok_and(|file| file == bytes(hosted))
            })
            .await
            .ok(),
            _ => None,
        };
        Answered { asset, histogram, at, took, outcome, right }
    }
}

/// What the troubles in force do to each request of one player.
fn weather_for(
    player: PlayerId,
    stock: Stock,
    weather: Arc<Mutex<Weather>>,
    clock: LiveClock,
    seed: Seed,
) -> impl Fn(Hosted, Option<u64>, u32) -> Vec<Fault> + Send {
    move |file, range_from, attempt| {
        let (now, asset) = (clock.now().mono, stock.get(AssetId(file.content.file)));
        let luck = seed.with(player.0).named(&asset.name).with(attempt.into());
        let source = Source { site: 0, miss: true };
        let mut weather = lock(&weather);
        weather.clear_up(now);
        let fate = weather.fate(&Passage {
            player,
            edge: 0,
            source,
            asset,
            range_from,
            redirects: 0,
            now,
            luck,
        });
        // A redirect could lead the downloader away from loopback.
        let here = fate.faults.into_iter().filter(|fault| !matches!(fault, Fault::Redirect(_)));
        here.chain(fate.unreachable.then_some(Fault::HangUp))
            .chain((fate.lag > Span::ZERO).then_some(Fault::Delay(fate.lag)))
            .collect()
    }
}

fn bytes(file: Hosted) -> Vec<u8> {
    let mut bytes = vec![0; file.size as usize];
    file.content.fill(0, &mut bytes);
    bytes
}

fn checksum(bytes: &[u8]) -> Checksum {
    measure(bytes, Algorithm::Sha256).expect("memory can be read").1
}
