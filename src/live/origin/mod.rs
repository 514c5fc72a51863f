//! A real HTTP origin on loopback that obeys the simulator's fault scripts.

mod wire;

use std::collections::VecDeque;
use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

use self::wire::{Request, Wire};
use super::lock;
use crate::events::Text;
use crate::lookup::Lookup;
use crate::time::Span;
use crate::world::download::{
    Answer, Close, Conditions, Content, Fault, Hosted, Script, Validators,
};

/// Older entries leave the log, so that a long load test keeps its memory flat.
const LOG_MAX: usize = 100_000;
/// How long to wait when the process is out of files.
const ACCEPT_PAUSE: Duration = Duration::from_millis(10);

/// Serves made-up files until it is dropped. It runs on the runtime that started it.
///
/// The path names the file. A query is ignored, so it can tell mirrors and redirects apart.
///
/// ```
/// use liveops_sim::live::origin::Origin;
/// use liveops_sim::world::download::{Content, Fault, Hosted, Script, Validators};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let content = Content { file: 0, version: 1 };
/// let map = Hosted { content, size: 8192, validators: Validators::StrongEtag };
/// let script = Script::default().on("map.bin", 0, Fault::Reset(4096));
/// let origin = Origin::start([("map.bin".into(), map)], script).await?;
/// assert_eq!(origin.url("map.bin").host_str(), Some("127.0.0.1"));
/// # Ok(())
/// # }
/// ```
pub struct Origin {
    site: Arc<Mutex<Site>>,
    base: Url,
    listeners: JoinSet<()>,
}

/// A request that an origin received.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Without credentials, and with the host that the client named.
    pub url: Url,
    pub asset: Text,
    pub conditions: Conditions,
    pub authorization: Option<Text>,
    /// Which connection it came on, counted from 0.
    pub connection: u64,
    /// Since the origin started.
    pub at: Span,
}

/// More faults for a request, from its file, the start of its range and its attempt.
type Weather = dyn Fn(Hosted, Option<u64>, u32) -> Vec<Fault> + Send;

struct Site {
    /// Each with how often it has been asked for.
    files: Lookup<Text, (Hosted, u32)>,
    script: Script,
    weather: Box<Weather>,
    log: VecDeque<Visit>,
    connections: u64,
    started: Instant,
}

impl Origin {
    /// Listens on a free port.
    pub async fn start(
        files: impl IntoIterator<Item = (Text, Hosted)>,
        script: Script,
    ) -> io::Result<Origin> {
        let files = files.into_iter().map(|(name, file)| (name, (file, 0))).collect();
        let site = Site {
            files,
            script,
            weather: Box::new(|_, _, _| Vec::new()),
            log: VecDeque::new(),
            connections: 0,
            started: Instant::now(),
        };
        let (site, mut listeners) = (Arc::new(Mutex::new(site)), JoinSet::new());
        let base = listen(&site, &mut listeners).await?;
        Ok(Origin { site, base, listeners })
    }

    /// Also listens on another port, with the same files, script, attempt counts and log.
    pub async fn mirror(&mut self) -> io::Result<Url> {
        listen(&self.site, &mut self.listeners).await
    }

    /// The empty name gives the root.
    pub fn url(&self, name: &str) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("it is an http address").clear().extend(name.split('/'));
        url
    }

    /// Adds a file, or replaces one.
    pub fn host(&self, name: &str, file: Hosted) {
        lock(&self.site).files.entry(name.into()).or_insert((file, 0)).0 = file;
    }

    pub fn set_script(&self, script: Script) {
        lock(&self.site).script = script;
    }

    pub(super) fn set_weather(
        &self,
        weather: impl Fn(Hosted, Option<u64>, u32) -> Vec<Fault> + Send + 'static,
    ) {
        lock(&self.site).weather = Box::new(weather);
    }

    /// The requests since the last call, oldest first, and at most the latest 100,000.
    pub fn take_visits(&self) -> Vec<Visit> {
        std::mem::take(&mut lock(&self.site).log).into()
    }
}

impl Site {
    fn answer(&mut self, request: Request, connection: u64) -> Answer {
        let Request { url, conditions, authorization } = request;
        let asset = Text::from(percent_decode_str(&url.path()[1..]).decode_utf8_lossy());
        let now = super::LiveClock::wall();
        let answer = match self.files.get_mut(&asset) {
            Some((file, attempts)) => {
                let mut faults = (self.weather)(*file, conditions.range_from, *attempts);
                faults.extend(self.script.faults(&asset, *attempts).cloned());
                *attempts = attempts.saturating_add(1);
                file.answer(&conditions, &faults, now)
            }
            None => {
                let nothing =
                    Hosted { content: Content::PORTAL, size: 0, validators: Validators::None };
                nothing.answer(&conditions, &[Fault::Status(404)], now)
            }
        };
        if self.log.len() == LOG_MAX {
            self.log.pop_front();
        }
        let at = self.started.elapsed().into();
        self.log.push_back(Visit { url, asset, conditions, authorization, connection, at });
        answer
    }
}

async fn listen(site: &Arc<Mutex<Site>>, listeners: &mut JoinSet<()>) -> io::Result<Url> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let base =
        format!("http://{}", listener.local_addr()?).parse().expect("an address makes a URL");
    listeners.spawn(accept(listener, Arc::clone(site)));
    Ok(base)
}

async fn accept(listener: TcpListener, site: Arc<Mutex<Site>>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((socket, _)) => drop(connections.spawn(serve(socket, Arc::clone(&site)))),
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn serve(socket: TcpStream, site: Arc<Mutex<Site>>) -> io::Result<()> {
    let connection = {
        let mut site = lock(&site);
        site.connections += 1;
        site.connections - 1
    };
    let mut wire = Wire::new(socket)?;
    loop {
        let request = wire.read().await?;
        let answer = lock(&site).answer(request, connection);
        if answer.delay > Span::ZERO {
            tokio::time::sleep(answer.delay.to_duration()).await;
        }
        wire.write(&answer).await?;
        match answer.close {
            Close::Clean => {}
            // An orderly close in mid-message. A TCP reset would discard bytes at random.
            Close::Reset => return Ok(()),
            Close::Stall => return wire.wait_for_close().await,
        }
    }
}
