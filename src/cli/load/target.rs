//! The server that a load test aims at: its own, or the one that `--target` names.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;

use crate::cli::output::{self, Failure};
use crate::input::{Document, Problem, read_file};
use crate::live::load::{Client, Launch, Target};
use crate::live::{LiveClock, Store};
use crate::server::{ServerCall, ServerReply};
use crate::time::Span;

/// Makes a new database in `out`. Only one that a load test made is replaced.
pub(super) fn own_server(document: &Document, out: &Path) -> Result<Launch, Failure> {
    let (database, scenario, log) =
        (out.join("server.db"), out.join("server.toml"), out.join("server.log"));
    Store::create_scratch(&database).map_err(|error| {
        Problem::in_file(database.display(), error).help("choose another --out")
    })?;
    output::save(&scenario, document.keys().to_string())?;
    output::save(&log, "")?;
    Ok(Launch { program: std::env::current_exe().map_err(Failure::new)?, scenario, database, log })
}

pub(super) fn token(file: Option<&Path>) -> Result<String, Problem> {
    let missing = |_| {
        Problem::at("--target", "needs its operator's token")
            .help("add --token-file DB.operator-token, or set LIVEOPS_TOKEN")
    };
    let token = match file {
        Some(file) => String::from_utf8_lossy(&read_file(file, 1)?).into_owned(),
        None => std::env::var("LIVEOPS_TOKEN").map_err(missing)?,
    };
    Ok(token.trim().to_owned())
}

pub(super) async fn running_server(
    url: &url::Url,
    token: String,
    overwrite_players: bool,
) -> Result<Target, Failure> {
    let problem = |cause: &dyn ToString| Problem::at("--target", cause.to_string());
    let place = url
        .host_str()
        .zip(url.port_or_known_default())
        .filter(|_| url.scheme() == "http" && url.path() == "/");
    let (host, port) = place
        .ok_or_else(|| problem(&"is not the address of a server").help("write http://HOST:PORT"))?;
    let addresses: Vec<SocketAddr> =
        format!("{host}:{port}").to_socket_addrs().map_err(|error| problem(&error))?.collect();

    let mut failure = problem(&"has no address");
    for address in addresses {
        let client = Client::new(address, &token, 1)
            .ok_or_else(|| problem(&"its token is not plain text"))?;
        match tokio::time::timeout(
            std::time::Duration::from_secs(10),
            client.call(ServerCall::Status {}),
        )
        .await
        {
            Ok(Ok(Ok(ServerReply::Status { players: players @ 1.., .. })))
                if !overwrite_players =>
            {
                let cause = format!(
                    "has {players} players; the test would overwrite their profiles and take their rewards"
                );
                return Err(problem(&cause)
                    .help("use a new server, or add --overwrite-players")
                    .into());
            }
            Ok(Ok(_)) => return Ok(Target::Running { address, token }),
            Ok(Err(error)) => failure = problem(&error),
            Err(_) => failure = problem(&"does not answer"),
        }
    }
    Err(failure.into())
}

/// A server that is already running keeps its own clock and calendar, so the plan does not apply.
pub(super) fn start_now(document: &mut Document, lasts: Span) -> Result<(), Problem> {
    if document.remove("at").is_some() {
        output::note(
            "note: the plan's steps are left out, and no invariant is evaluated, with --target",
        );
    }
    document.set("start", (LiveClock::wall() + Span::from_millis(200)).to_string())?;
    document.set("duration", lasts.to_string())
}
