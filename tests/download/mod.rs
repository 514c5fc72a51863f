//! The downloader on its simulated driver. Every trial is also judged by the invariants.

mod checks;
mod files;
mod lanes;
mod machine;
mod reported;
mod retries;
mod scenarios;

use liveops_sim::download::{Cause, Failure, Lane, Outcome};
use liveops_sim::events::{DownloadEvent, Event};
use liveops_sim::sim::network::Trial;
use liveops_sim::time::{Span, Time};
use liveops_sim::world::download::{Proof, Script, Stock, Stocked, Trouble};

const SIZE: u64 = 100_000;
const SECOND: Span = Span::from_secs(1);

fn hashed(name: &str) -> Stocked {
    Stocked::new(name, SIZE)
}

/// As in a plain list of URLs: no checksum and no size.
fn bare(name: &str) -> Stocked {
    Stocked { proof: Proof::None, sized: false, ..hashed(name) }
}

fn stock(names: &[&str]) -> Stock {
    Stock(names.iter().copied().map(hashed).collect())
}

fn outage(lasts: Span, mirror: Option<u8>) -> Trouble {
    Trouble::Outage { lasts, mirror, players: 1.0, every: None, silent: false }
}

fn unobtainable(cause: Cause) -> Outcome {
    Outcome::Failed(Failure::Unobtainable(cause))
}

/// Fetches one asset under a script, and requires this outcome.
#[track_caller]
fn fetch(asset: Stocked, script: Script, outcome: Outcome) -> Trial {
    let name = asset.name.clone();
    let mut trial = Trial::new(Stock(vec![asset]), script);
    let request = trial.ask(&name, Lane::Parallel);
    assert_eq!(finish(&mut trial).outcome(request), Some(&outcome));
    trial
}

/// Ends the run, and requires that every invariant held.
#[track_caller]
fn finish(trial: &mut Trial) -> &mut Trial {
    assert_eq!(trial.close().findings().violations, []);
    trial
}

fn ranges(trial: &Trial) -> Vec<Option<u64>> {
    trial.requests().iter().map(|get| get.range_from).collect()
}

/// When each request was sent, whether or not it got through, and for which asset.
fn sent(trial: &Trial) -> Vec<(Time, &str)> {
    let requests = trial.trace().iter().filter_map(|entry| match &entry.event {
        Event::Download(DownloadEvent::Requested { asset, .. }) => Some((entry.at, asset.as_str())),
        _ => None,
    });
    requests.collect()
}

fn order(trial: &Trial) -> Vec<&str> {
    sent(trial).into_iter().map(|(_, asset)| asset).collect()
}

fn gaps(trial: &Trial) -> Vec<Span> {
    sent(trial).windows(2).map(|pair| pair[1].0 - pair[0].0).collect()
}
