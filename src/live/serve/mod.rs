//! The server machine on the real clock, with SQLite behind it and HTTP in front.

mod api;
mod engine;
mod gauges;
mod openapi;
mod tokens;

use std::convert::Infallible;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};
use tokio::task::JoinSet;

use self::api::Api;
use self::engine::{Engine, Job};
use self::gauges::Gauges;
pub use self::tokens::Role;
use self::tokens::Tokens;
use super::{Acceleration, LiveClock, Store};
use crate::activity::{ActivityCall, ActivityReply, Edit, RowChange, RowSpec};
use crate::input::{Document, InputError, Problem, Scenario};
use crate::machine::{Call, Commit, Outcome, Reply, Request};
use crate::server::{Boot, Unanswered};
use crate::time::Mono;
use crate::world::{Harness, Phase, Prepared};

/// Connections past the queue's length, so that a full queue can still be told so.
const SPARE_CONNECTIONS: usize = 1_024;
/// Also how long an idle connection is kept.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
const HEADER_BYTES_MAX: usize = 32 << 10;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

type Log = Arc<dyn Fn(&str) + Send + Sync>;
type ReadTable = Arc<dyn Fn() -> Result<Vec<RowSpec>, InputError> + Send + Sync>;

/// Called at each phase of a commit, with the commit before it is durable. A load test kills the
/// server from here.
pub type Tripwire = Box<dyn FnMut(Mono, Phase, Option<&Commit>) + Send>;

pub struct Options {
    /// Gets a line for each thing that an operator would want to know. By default, standard error.
    pub log: Log,
    /// Allows settings that move windows or change message keys to differ from the last start's.
    pub accept_new_settings: bool,
    pub acceleration: Option<Acceleration>,
    pub tripwire: Option<Tripwire>,
}

impl Default for Options {
    fn default() -> Options {
        let log = |line: &str| {
            drop(std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes()))
        };
        Options {
            log: Arc::new(log),
            accept_new_settings: false,
            acceleration: None,
            tripwire: None,
        }
    }
}

/// A running server. Its timers run from the moment it is opened.
///
/// ```
/// use liveops_sim::live::serve::{LiveServer, Options};
/// use liveops_sim::{input::Document, server::ServerCall, world::Harness};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let database = folder.path().join("server.db");
/// let scenario = Document::parse("timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '9d'")?;
/// let server = LiveServer::open(&Harness::standard(), &scenario, &database, Options::default())?;
/// assert!(server.handle().call(ServerCall::Status {}).await?.is_ok());
///
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
/// server.serve(listener, async { /* until a signal */ }).await;
/// # Ok(()) }
/// ```
pub struct LiveServer {
    api: Arc<Api>,
    engine: std::thread::JoinHandle<()>,
    connections_max: usize,
    log: Log,
}

/// Calls the server from within the program. Cloning is cheap.
#[derive(Clone)]
pub struct Handle {
    /// `None` asks the engine to stop.
    jobs: mpsc::Sender<Option<Job>>,
    places: Arc<Semaphore>,
}

impl Handle {
    /// The answer comes once it is durable. A full queue is an error at once.
    pub async fn call<C: Call>(&self, call: C) -> Result<Outcome<C>, Unanswered> {
        self.send(Request::new(call)).await.map(Reply::into_outcome::<C>)
    }

    async fn send(&self, request: Request) -> Result<Reply, Unanswered> {
        let _place =
            Arc::clone(&self.places).try_acquire_owned().map_err(|_| Unanswered::Overloaded)?;
        let (answer, answered) = oneshot::channel();
        self.jobs
            .send(Some(Job { request, answer, _place }))
            .map_err(|_| Unanswered::Unavailable)?;
        answered.await.unwrap_or(Err(Unanswered::Unavailable))
    }
}

impl LiveServer {
    /// Opens or creates the database and its tokens, and boots the scenario's parts from it.
    pub fn open(
        harness: &Harness,
        document: &Document,
        database: &Path,
        options: Options,
    ) -> Result<LiveServer, InputError> {
        let harness = harness.strict();
        let served = harness.served(document)?;
        let in_database =
            |error: &dyn ToString| Problem::in_file(database.display(), error.to_string());
        let store = Store::open(database).map_err(|error| in_database(&error))?;
        let secret = store.secret().map_err(|error| in_database(&error))?;
        let Prepared { scenario, parts, .. } = harness.prepare_with_secret(&served, 0, secret)?;

        if let Some(last) = store.last_scenario().map_err(|error| in_database(&error))?
            && !options.accept_new_settings
        {
            refuse_new_settings(&harness.scenario(&Document::parse(&last)?)?, &scenario)
                .map_err(|problem| document.locate(problem.into()))?;
        }

        let (protocols, gauges) = (parts.protocols(), Arc::new(Gauges::new()));
        let mut engine = Engine {
            name: scenario.server.name.clone(),
            parts,
            scenario: served.keys().to_string(),
            store,
            clock: LiveClock::new(options.acceleration),
            gauges: Arc::clone(&gauges),
            log: Arc::clone(&options.log),
            tripwire: options.tripwire,
        };
        let life = engine.boot(Boot::Start).map_err(|error| in_database(&error))?;
        let token = |role: Role| {
            role.token(database)
                .map_err(|error| Problem::in_file(role.token_file(database).display(), error))
        };
        let tokens = Tokens::new(&token(Role::Game)?, &token(Role::Operator)?);

        let (jobs, inbox) = mpsc::channel();
        let engine = (std::thread::Builder::new().name("engine".into()))
            .spawn(move || engine.run(life, &inbox))
            .map_err(|error| in_database(&error))?;
        let places = scenario.server.queue as usize + 1;
        let (handle, document) =
            (Handle { jobs, places: Arc::new(Semaphore::new(places)) }, document.clone());
        let read_table: ReadTable = Arc::new(move || harness.table(&document.reloaded()?));
        let api = Api {
            handle,
            tokens,
            openapi: openapi::describe(&protocols),
            protocols,
            gauges,
            read_table,
        };
        Ok(LiveServer {
            api: Arc::new(api),
            engine,
            connections_max: places + SPARE_CONNECTIONS,
            log: options.log,
        })
    }

    pub fn handle(&self) -> Handle {
        self.api.handle.clone()
    }

    /// Serves HTTP until `shutdown`, lets the requests in progress finish, and closes.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let (graceful, mut connections) = (GracefulShutdown::new(), JoinSet::new());
        connections.spawn(log_table_differences(Arc::clone(&self.api), Arc::clone(&self.log)));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_header_size(HEADER_BYTES_MAX)
            .max_buf_size(HEADER_BYTES_MAX);
        let mut shutdown = std::pin::pin!(shutdown);
        loop {
            let accepted = tokio::select! {
                () = &mut shutdown => break,
                Some(_) = connections.join_next() => continue,
                accepted = listener.accept(), if connections.len() < self.connections_max => accepted,
            };
            let Ok((socket, _)) = accepted else {
                // Out of file descriptors, most likely; some will be free soon.
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            };
            let _ = socket.set_nodelay(true);
            let api = Arc::clone(&self.api);
            let service = service_fn(move |request| {
                let api = Arc::clone(&api);
                async move { Ok::<_, Infallible>(api.respond(request).await) }
            });
            let connection = graceful.watch(http.serve_connection(TokioIo::new(socket), service));
            connections.spawn(async { drop(connection.await) });
        }
        drop(listener);
        let _ = tokio::time::timeout(DRAIN_TIMEOUT, graceful.shutdown()).await;
        connections.shutdown().await;
        self.close().await;
    }

    /// Finishes what was begun, and releases the database.
    pub async fn close(self) {
        let _ = self.api.handle.jobs.send(None);
        let _ = tokio::task::spawn_blocking(move || self.engine.join()).await;
    }
}

/// These would reschedule a running calendar with no preview, or make old messages look new.
fn refuse_new_settings(last: &Scenario, now: &Scenario) -> Result<(), Problem> {
    let settings = |scenario: &Scenario| {
        [
            ("timezone", scenario.zone.name().to_owned()),
            (
                "server.opened",
                scenario.dates.opened.map(|opened| last.zone.show(opened)).unwrap_or_default(),
            ),
            ("server.name", scenario.server.name.to_string()),
            ("schedule", serde_json::json!(scenario.chain.settings()).to_string()),
        ]
    };
    let Some(((key, was), (_, is))) =
        settings(last).into_iter().zip(settings(now)).find(|(was, is)| was != is)
    else {
        return Ok(());
    };
    Err(Problem::at(key, format!("is {is}, and the database last ran with {was}"))
        .help("set it back, or start once with --accept-new-settings if that is meant"))
}

/// A restart keeps the running table, so an operator who edited the file must be told.
async fn log_table_differences(api: Arc<Api>, log: Log) {
    let read_table = Arc::clone(&api.read_table);
    let Ok(Ok(rows)) = tokio::task::spawn_blocking(move || read_table()).await else { return };
    let preview = ActivityCall::Preview { edit: Edit::Reload { rows } };
    let changes = loop {
        match api.handle.call(preview.clone()).await {
            Ok(Ok(ActivityReply::Previewed { changes, .. })) => break changes,
            Err(Unanswered::NoSuchPart) => return,
            _ => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    };
    let differing: Vec<_> = changes.iter().filter(|change| change.row != RowChange::Kept).collect();
    if !differing.is_empty() {
        let ids: Vec<String> =
            differing.iter().take(20).map(|change| change.activity.to_string()).collect();
        log(&format!(
            "the table file differs from the running table in {} rows ({}); it is not applied until POST /v1/activity/reload_table",
            differing.len(),
            ids.join(", "),
        ));
    }
}
