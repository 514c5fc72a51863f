//! `liveops fetch`.

mod bars;
mod summary;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use self::bars::Bars;
use self::summary::Summary;
use super::Verdict;
use super::output::{self, Failure};
use super::runtime::{runtime, stop_signal};
use crate::download::{AssetId, Catalogue, Lane, Priority, Settings};
use crate::input::Problem;
use crate::input::manifest::{self, Manifest, Reading, STATE_FOLDER};
use crate::live::fetch::{Fetcher, FolderError, Options};
use crate::time::Span;

const LOCK_POLL: Duration = Duration::from_millis(50);

/// Download what a manifest lists: verified, durable, and only what is missing or changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  liveops manifest build --url http://127.0.0.1:8000/ --out assets.json   # where build is served
  liveops fetch assets.json --to assets")]
pub(super) struct Args {
    /// A list of URLs, aria2's input file, Cocos's project.manifest, or what `manifest` writes
    manifest: PathBuf,
    /// The folder to download into
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// How many transfers run at once
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..=256))]
    connections: u16,
    /// Stop when nothing has progressed for this long, or `never`
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = patience)]
    give_up_after: Span,
    /// Download from this folder, not the one that a JSON manifest names; repeat it for mirrors
    #[arg(long)]
    url: Vec<String>,
    /// Take a Cocos manifest's `md5` for a version tag, not a checksum
    #[arg(long)]
    md5_is_version: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn patience(text: &str) -> Result<Span, String> {
    match text.parse::<Span>() {
        _ if text == "never" => Ok(Span::LIMIT),
        Ok(span) if span > Span::ZERO => Ok(span),
        Ok(_) => Err("it must be more than zero".to_owned()),
        Err(error) => Err(error.to_string()),
    }
}

pub(super) fn run(args: Args) -> Result<Verdict, Failure> {
    // Clap would quote a bad address, password and all.
    let base_urls: Result<Vec<Url>, _> = args.url.iter().map(|text| manifest::url(text)).collect();
    let base_urls = base_urls.map_err(|problem| problem.inside("--url"))?;
    let reading = Reading { base_urls, md5_is_version: args.md5_is_version };
    let manifest = Manifest::load(&args.manifest, &reading)?;
    output::notices(&manifest.notices);
    let summary = runtime()?.block_on(fetch(&args, manifest))?;
    if args.json {
        output::print_json(&summary)?;
    } else {
        output::print(&summary)?;
    }
    Ok(Verdict::of(summary.ok))
}

async fn fetch(args: &Args, manifest: Manifest) -> Result<Summary, Failure> {
    let started = Instant::now();
    let wishes = most_urgent_first(&manifest);
    let catalogue = Arc::new(manifest.catalogue);
    let mut summary = Summary::new(Arc::clone(&catalogue));
    let Some(fetcher) = open(args, catalogue).await? else {
        return Ok(summary.locked_out(started.elapsed()));
    };

    let stopped = stop_signal()?;
    let mut bars = Bars::new(wishes.len());
    let ask = |(asset, lane, priority)| (asset, fetcher.ask(asset, lane, priority));
    let requests = Vec::from_iter(wishes.into_iter().map(ask));
    let mut answers = Box::pin(async {
        for (asset, request) in requests {
            summary.count(asset, request.await);
        }
    });
    let finished = tokio::select! {
        () = &mut answers => true,
        () = bars.follow(fetcher.watch()) => false,
        () = stopped => false,
    };
    drop(bars);
    let status = fetcher.close().await.map_err(|error| unusable(args, &error))?;
    if finished {
        drop(answers)
    } else {
        answers.await
    }
    Ok(summary.close(&status, started.elapsed()))
}

/// The first request on a lane starts at once, whatever comes after it.
fn most_urgent_first(manifest: &Manifest) -> Vec<(AssetId, Lane, Priority)> {
    let wish = |asset| (asset, manifest.lane(asset).0, manifest.lane(asset).1);
    let mut wishes = Vec::from_iter(manifest.catalogue.ids().map(wish));
    wishes.sort_by_key(|&(_, lane, priority)| {
        (lane as u8, (lane == Lane::Serial).then_some(priority as u8))
    });
    wishes
}

/// Waits for another run to leave the folder. `None` if it does not in time.
async fn open(args: &Args, catalogue: Arc<Catalogue>) -> Result<Option<Fetcher>, Failure> {
    let (connections, give_up_after) = (args.connections.into(), Some(args.give_up_after));
    let settings = Settings { connections, give_up_after, ..Settings::default() };
    let options = Options { settings, ..Options::default() };
    let mut waiting_since = None;
    loop {
        match Fetcher::open(&args.to, Arc::clone(&catalogue), options).await {
            Err(FolderError::Busy) => {}
            opened => return opened.map(Some).map_err(|error| unusable(args, &error)),
        }
        let since = waiting_since.get_or_insert_with(|| {
            output::note("note: waiting for another download to leave the folder");
            Instant::now()
        });
        if since.elapsed() > args.give_up_after.to_duration() {
            return Ok(None);
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

fn unusable(args: &Args, error: &FolderError) -> Failure {
    let problem = Problem::in_file(args.to.display(), error);
    Failure::from(match error {
        FolderError::Newer(_) => problem.help("use a later release of liveops"),
        FolderError::Table(_) => problem
            .help(format!("delete {STATE_FOLDER} there, and the files will be checked again")),
        FolderError::Io(_) | FolderError::Busy => problem.help("--to must be a writable folder"),
    })
}
