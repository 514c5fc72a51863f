//! `liveops serve`.

use std::net::SocketAddr;
use std::path::PathBuf;

use tokio::net::TcpListener;

use super::Verdict;
use super::output::{self, Failure};
use super::runtime::{runtime, stop_signal};
use super::scenario_args::ScenarioArgs;
use crate::live::load::{LISTENING, take_orders};
use crate::live::serve::{LiveServer, Options, Role};
use crate::world::Harness;

/// Run a scenario's calendar and championship on the real clock, behind HTTP
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops serve --db server.db
  curl -H \"Authorization: Bearer $(cat server.db.token)\" -X POST localhost:7380/v1/activity/list")]
pub(super) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The database, which is made if it is missing. The tokens are kept beside it
    #[arg(long, value_name = "FILE")]
    db: PathBuf,
    /// There is no TLS: put a proxy in front before listening beyond loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7380")]
    listen: String,
    /// Start though the zone, the opening, the server's name or [schedule] differ from last time
    #[arg(long)]
    accept_new_settings: bool,
    /// Take orders from `liveops load` on standard input
    #[arg(long, hide = true)]
    under_load: bool,
}

pub(super) fn run(args: Args, harness: &Harness) -> Result<Verdict, Failure> {
    let document = args.scenario.load()?;
    let options = if args.under_load {
        take_orders(harness.prepare(&document, 0)?.plan).map_err(Failure::new)?
    } else {
        Options { accept_new_settings: args.accept_new_settings, ..Options::default() }
    };
    runtime()?.block_on(async {
        let cannot_listen =
            |error| Failure::new(format!("cannot listen on {:?}: {error}", args.listen));
        let listener = TcpListener::bind(&args.listen).await.map_err(cannot_listen)?;
        let address: SocketAddr = listener.local_addr().map_err(cannot_listen)?;
        let stopped = stop_signal()?;

        let server = LiveServer::open(harness, &document, &args.db, options)?;
        let [game, operator] = [Role::Game, Role::Operator].map(|role| role.token_file(&args.db));
        output::note(format_args!(
            "the game's token is in {}, and the operator's in {}",
            game.display(),
            operator.display()
        ));
        output::print(format_args!("{LISTENING}{address}"))?;
        let shutdown = async {
            stopped.await;
            output::note("finishing the requests in progress");
        };
        server.serve(listener, shutdown).await;
        Ok(Verdict::Held)
    })
}
