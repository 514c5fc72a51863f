//! A load test: the simulator's players and plan against a real server, open-loop.

mod calibration;
mod client;
mod downloads;
mod generator;
mod process;
mod wire;

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Instant;

use rustix::process::Signal;

use self::calibration::Scrape;
pub use self::client::{CallError, Client};
use self::downloads::Downloads;
use self::generator::{Generator, Own, can_apply};
pub use self::process::LISTENING;
pub(crate) use self::process::{Launch, take_orders};
use self::wire::{Timer, Wire};
use super::{Acceleration, LiveClock};
use crate::check::{End, Findings};
use crate::events::{Entry, Metrics};
use crate::input::downloads::DownloadsSection;
use crate::input::{LoadSection, Scenario};
use crate::random::Seed;
use crate::server::{ServerCall, ServerReply};
use crate::time::{Mono, Span};
use crate::world::{ModelInput, Models, Plan, Spell, World};

/// All of these are in real time. The clock waits this long for the server's first boot.
const HEAD_START: Span = Span::from_millis(500);
/// How long requests and messages get to finish after the scenario's end.
const DRAIN_MAX: Span = Span::from_secs(15);
/// How late a real server and its clients may be without a liveness invariant holding it against them.
const SLACK: Span = Span::from_millis(500);
/// A generator that is later than this, at the 99th percentile, has changed the load.
const LAG_MAX: Span = Span::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LoadError(pub String);

impl From<std::io::Error> for LoadError {
    fn from(error: std::io::Error) -> LoadError {
        LoadError(format!("the load test cannot go on: {error}"))
    }
}

pub(crate) enum Target {
    /// A server that the test starts, kills and restarts.
    Own(Launch),
    /// One that is already running, with its operator's token.
    Running { address: SocketAddr, token: String },
}

pub(crate) struct LoadTest<'a> {
    pub scenario: &'a Scenario,
    pub section: &'a LoadSection,
    /// How much faster than real time the scenario's clock runs.
    pub speed: f64,
    pub plan: Plan,
    pub world: World,
    pub models: Models,
    pub target: Target,
    /// What the first few players download, the seed of their wishes, and an empty folder.
    pub downloads: Option<(DownloadsSection, Seed, PathBuf)>,
}

/// What the clients measured and saw.
pub(crate) struct Loaded {
    pub metrics: Metrics,
    /// In time order. Empty for a server that is not the test's own.
    pub seen: Vec<Entry>,
    pub events: u64,
    pub kills: u64,
    pub end: End,
    pub kept_up: bool,
    /// Of the real downloads.
    pub findings: Findings,
    /// Service and commit times, as a file that a scenario can include.
    pub calibration: Option<String>,
    pub notices: Vec<String>,
}

impl LoadTest<'_> {
    pub async fn run(mut self) -> Result<Loaded, LoadError> {
        let (scenario, speed) = (self.scenario, self.speed);
        let (wanted, players) =
            (self.downloads.take(), scenario.players.ids().take(self.section.downloaders as usize));
        let (mut generator, mut notices) = self.start().await?;
        let mut downloads = None;
        if let Some((section, seed, folder)) = wanted {
            let started =
                Downloads::start(section, players, &folder, seed, (generator.clock, speed)).await?;
            generator.models.add(downloads.insert(started).clone());
        }
        let round_trip = generator.round_trip().await;
        // Until the clock moves, the order of what the server and its clients saw could not be told.
        tokio::time::sleep(generator.clock.until(Mono::ZERO + Span::from_millis(1))).await;
        generator.world.set_speed(speed);
        generator.tell_models(&ModelInput::Start);
        generator.world.start(&mut generator.wire);
        let end = Mono::ZERO + scenario.duration();
        generator.run(end, |_| false).await?;
        let measured = generator.scrape().await.since(&generator.first_scrape);

        generator.wind_down(end + DRAIN_MAX.scaled(speed)).await?;
        let findings = match downloads {
            Some(downloads) => downloads.finish(&mut generator.wire.metrics, scenario.end).await,
            None => Findings::default(),
        };
        let Generator { wire, own, events, calm_since, .. } = generator;
        let kills = own.as_ref().map_or(0, |own| own.kills);
        if let Some(process) = own.and_then(|own| own.process) {
            process.end(Signal::TERM).await?;
        }

        let lag = wire.metrics.latencies().iter().find(|latency| latency.name() == "generator.lag");
        let [usual_lag, lag] =
            [0.5, 0.99].map(|at| Span::from_micros(lag.map_or(0, |lag| lag.quantile(at)) as i64));
        if lag > LAG_MAX {
            notices.push(format!(
                "the generator could not keep up: it ran {lag} late at the 99th percentile, and latencies include that"
            ));
        }
        let slack = (SLACK + lag).scaled(speed);
        Ok(Loaded {
            calibration: measured.calibration(round_trip + usual_lag),
            end: End {
                at: scenario.end,
                clock: scenario.end - slack,
                calm_since: calm_since.after(scenario.start) + slack,
            },
            kept_up: lag <= LAG_MAX,
            findings,
            metrics: wire.metrics,
            seen: wire.seen.unwrap_or_default(),
            events,
            kills,
            notices,
        })
    }

    /// Gets a server answering, and schedules the plan.
    async fn start(self) -> Result<(Generator, Vec<String>), LoadError> {
        let LoadTest { scenario, section, speed, plan, world, models, target, .. } = self;
        let is_own = matches!(target, Target::Own(_));
        let origin = if is_own { LiveClock::wall() + HEAD_START } else { scenario.start };
        let acceleration = Acceleration { start: scenario.start, origin, speed };
        let (sender, inbound) = tokio::sync::mpsc::unbounded_channel();
        let mut wire = Wire {
            now: Mono::ZERO,
            start: scenario.start,
            timers: BTreeMap::new(),
            scheduled: 0,
            client: None,
            timeout: scenario.players.timeout.to_duration(),
            inbound: sender,
            metrics: Metrics::new(scenario.duration()).accelerated(speed),
            seen: is_own.then(Vec::new),
            repeated_requests: Spell::default(),
            lost_replies: Spell::default(),
        };
        wire.set(Mono::ZERO, Timer::PollOutbox);
        let (mut traps, mut left_out) = (BTreeSet::new(), BTreeSet::new());
        for (index, (step, action)) in plan.steps.iter().enumerate() {
            match (can_apply(action, step.moment.is_some(), is_own), &step.moment) {
                (true, None) => {
                    wire.set(Mono::ZERO + (step.time - scenario.start), Timer::Step(index))
                }
                (true, Some(_)) => drop(traps.insert(index)),
                (false, _) => drop(left_out.insert(step.verb.to_string())),
            }
        }
        let left_out = Vec::from_iter(left_out).join(", ");
        let notices = (!left_out.is_empty())
            .then(|| format!("steps that cannot be done to this server are left out: {left_out}"));

        let connections = section.connections as usize;
        let mut generator = Generator {
            world,
            models,
            wire,
            clock: LiveClock::new(Some(acceleration)),
            speed,
            plan,
            inbound,
            own: None,
            traps,
            first_scrape: Scrape::default(),
            calm_since: Mono::ZERO,
            events: 0,
        };
        match target {
            Target::Own(launch) => {
                let (down_until, started) = (Mono::ZERO, Instant::now());
                generator.own = Some(Own {
                    launch,
                    acceleration,
                    connections,
                    process: None,
                    number: 0,
                    down_until,
                    started,
                    kills: 0,
                });
                generator.start_server().await?;
                generator.await_server().await?;
            }
            Target::Running { address, token } => {
                let client = Client::new(address, &token, connections)
                    .ok_or_else(|| LoadError("the token is not plain text".into()))?;
                generator.connect(client).await;
            }
        }
        Ok((generator, notices.into_iter().collect()))
    }
}

impl Generator {
    /// The median time of a request that does nothing, to an idle server.
    async fn round_trip(&self) -> Span {
        let mut trips = Vec::new();
        for client in std::iter::repeat_n(&self.wire.client, 11).flatten() {
            let sent = Instant::now();
            let _ =
                tokio::time::timeout(self.wire.timeout, client.call(ServerCall::Status {})).await;
            trips.push(Span::from(sent.elapsed()));
        }
        trips.sort_unstable();
        trips.get(trips.len() / 2).copied().unwrap_or_default()
    }

    /// Lets what was begun finish, and then takes what is left in the outbox.
    async fn wind_down(&mut self, deadline: Mono) -> Result<(), LoadError> {
        self.world.wind_down();
        self.wire.timers.retain(|_, timer| !matches!(timer, Timer::Step(_)));
        while self.wire.now < deadline {
            self.run(deadline, |generator| generator.world.is_idle()).await?;
            let Some(client) = self.wire.client.clone() else { break };
            match tokio::time::timeout(self.wire.timeout, client.call(ServerCall::Status {})).await
            {
                Ok(Ok(Ok(ServerReply::Status { outbox: 1.., .. }))) => {
                    self.world.outbox_ready(&mut self.wire)
                }
                _ => break,
            }
        }
        self.tell_models(&ModelInput::Finish);
        Ok(())
    }
}
