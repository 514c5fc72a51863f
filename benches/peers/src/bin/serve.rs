//! Durable claims a second over HTTP: `liveops serve` against a plain axum handler that commits one
//! SQLite transaction a request. Both use a WAL with `synchronous = FULL`, and get the same client.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::State;
use axum::{Json, Router};
use liveops_peers::report;
use liveops_sim::activity::{ActivityCall, ActivityId, ActivityReply, OccurrenceId};
use liveops_sim::events::{PlayerId, Profile};
use liveops_sim::live::load::{Client, LISTENING};
use liveops_sim::live::serve::Role;
use liveops_sim::server::{ServerCall, ServerReply};
use rusqlite::Connection;
use serde_json::{Value, json};

const CONNECTIONS: usize = 64;
const PLAYERS: u64 = 10_000;
/// Each round claims another of the activity's rewards for every player.
const ROUNDS: u64 = 3;
const ACTIVITY: ActivityId = ActivityId(1);

const SCENARIO: &str = "timezone = 'UTC'\nstart = '2020-01-01 00:00'\nduration = '1d'\n\
    activity = [{ id = 1, type = 'points', start = '2020-01-01 00:00', end = '2190-01-01 00:00', \
    rewards = '0:1=gold*10;1:1=gold*10;2:1=gold*10' }]";

fn main() {
    match std::env::args().nth(1) {
        Some(database) => {
            runtime(tokio::runtime::Builder::new_multi_thread()).block_on(plain_server(&database))
        }
        None => runtime(tokio::runtime::Builder::new_current_thread()).block_on(race()),
    }
}

fn runtime(mut builder: tokio::runtime::Builder) -> tokio::runtime::Runtime {
    builder.enable_all().build().expect("a runtime")
}

async fn race() {
    // On the project's disk: a temporary folder may be memory, where a sync costs nothing.
    let folder = tempfile::tempdir_in("target").expect("a folder");
    let (scenario, database, plain_database) = (
        folder.path().join("s.toml"),
        folder.path().join("ours.db"),
        folder.path().join("plain.db"),
    );
    std::fs::write(&scenario, SCENARIO).expect("the scenario is written");
    let liveops = std::env::var("LIVEOPS").expect("benches/compare sets LIVEOPS");
    let ours = Running::start(
        Command::new(liveops)
            .args(["serve", "--listen", "127.0.0.1:0", "--db"])
            .args([&database, &scenario]),
    );
    let plain = Running::start(
        Command::new(std::env::current_exe().expect("this program")).arg(&plain_database),
    );
    let token = Role::Game.token(&database).expect("a token");
    let [to_ours, to_plain] = [&ours, &plain].map(|server| {
        Arc::new(Client::new(server.address, &token, CONNECTIONS).expect("a client"))
    });

    let occurrence = earn_rewards(&to_ours).await;
    let (mut best_ours, mut best_plain) = (0.0_f64, 0.0_f64);
    for round in 0..ROUNDS {
        best_ours = best_ours.max(claims_a_second(&to_ours, occurrence, round).await);
        best_plain = best_plain.max(claims_a_second(&to_plain, occurrence, round).await);
    }
    let status = to_ours.call(ServerCall::Status {}).await.expect("an answer");
    // One message announces that the activity opened.
    assert!(
        matches!(status, Ok(ServerReply::Status { outbox, .. }) if outbox == PLAYERS * ROUNDS + 1)
    );
    assert_eq!(plain_outbox(&plain_database), (PLAYERS * ROUNDS) as i64);
    report(
        "durable claims at 64 connections",
        "axum, a transaction a request",
        "claims a second",
        best_ours,
        best_plain,
    );
}

async fn earn_rewards(client: &Arc<Client>) -> OccurrenceId {
    for_each_player(client, |client, player| async move {
        let profile = Profile { level: 50, ..Profile::default() };
        client
            .call(ServerCall::UpdatePlayer { player, profile })
            .await
            .expect("an answer")
            .expect("a login");
        let act = ActivityCall::Act {
            player,
            activity: ACTIVITY,
            key: "k".into(),
            action: "".into(),
            amount: 1,
        };
        client.call(act).await.expect("an answer").expect("points");
    })
    .await;
    match client.call(ActivityCall::List { after: None }).await.expect("an answer") {
        Ok(ActivityReply::List { open, .. }) => open[0].occurrence,
        other => panic!("{other:?}"),
    }
}

async fn claims_a_second(client: &Arc<Client>, occurrence: OccurrenceId, reward: u64) -> f64 {
    let started = Instant::now();
    for_each_player(client, move |client, player| async move {
        let claim = ActivityCall::Claim {
            player,
            activity: ACTIVITY,
            occurrence,
            reward: reward.to_string().into(),
        };
        let reply = client.call(claim).await.expect("an answer");
        assert!(matches!(reply, Ok(ActivityReply::Claimed { repeated: false, .. })), "{reply:?}");
    })
    .await;
    PLAYERS as f64 / started.elapsed().as_secs_f64()
}

/// Players come in a scattered order, as real ones do.
async fn for_each_player<F: Future<Output = ()> + Send>(
    client: &Arc<Client>,
    act: impl Fn(Arc<Client>, PlayerId) -> F + Copy + Send + 'static,
) {
    let (next, mut connections) = (Arc::new(AtomicU64::new(0)), tokio::task::JoinSet::new());
    for _ in 0..CONNECTIONS {
        let (next, client) = (Arc::clone(&next), Arc::clone(client));
        connections.spawn(async move {
            while let number @ 0..PLAYERS = next.fetch_add(1, Relaxed) {
                act(Arc::clone(&client), PlayerId(number * 7_919 % PLAYERS + 1)).await;
            }
        });
    }
    connections.join_all().await;
}

struct Running {
    child: Child,
    address: SocketAddr,
}

impl Running {
    fn start(command: &mut Command) -> Running {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the server starts");
        let mut line = String::new();
        BufReader::new(child.stdout.take().expect("a pipe"))
            .read_line(&mut line)
            .expect("its address");
        Running {
            child,
            address: line.trim().trim_start_matches(LISTENING).parse().expect("an address"),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

async fn plain_server(database: &str) {
    let connection = Connection::open(database).expect("a database");
    let schema = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
        CREATE TABLE claims (occurrence INT, player INT, reward TEXT, PRIMARY KEY (occurrence, player, reward)) WITHOUT ROWID;
        CREATE TABLE outbox (position INTEGER PRIMARY KEY, message TEXT)";
    connection.execute_batch(schema).expect("tables");
    let routes = Router::new().route("/v1/activity/claim", axum::routing::post(plain_claim));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.expect("a port");
    println!("{LISTENING}{}", listener.local_addr().expect("an address"));
    let listener = axum::serve::ListenerExt::tap_io(listener, |socket| {
        socket.set_nodelay(true).expect("no delay")
    });
    axum::serve(listener, routes.with_state(Arc::new(Mutex::new(connection))))
        .await
        .expect("it serves");
}

async fn plain_claim(
    State(database): State<Arc<Mutex<Connection>>>,
    body: axum::body::Bytes,
) -> Json<Value> {
    let claim: Value = serde_json::from_slice(&body).expect("a claim");
    let commit = move || -> rusqlite::Result<bool> {
        let mut connection = database.lock().expect("the lock");
        let transaction = connection.transaction()?;
        let key =
            (claim["occurrence"].as_i64(), claim["player"].as_i64(), claim["reward"].as_str());
        let fresh = transaction
            .prepare_cached("INSERT OR IGNORE INTO claims VALUES (?, ?, ?)")?
            .execute(key)?
            == 1;
        if fresh {
            transaction
                .prepare_cached("INSERT INTO outbox (message) VALUES (?)")?
                .execute([claim.to_string()])?;
        }
        transaction.commit().map(|()| fresh)
    };
    let fresh = tokio::task::spawn_blocking(commit).await.expect("no panic").expect("a commit");
    Json(json!({"claimed": {"repeated": !fresh, "items": [{"item": "gold", "count": 10}]}}))
}

fn plain_outbox(database: &Path) -> i64 {
    let count = Connection::open(database).and_then(|connection| {
        connection.query_row("SELECT count(*) FROM outbox", [], |row| row.get(0))
    });
    count.expect("the peer's outbox")
}
