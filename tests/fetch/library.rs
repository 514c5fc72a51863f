//! The async API: ask, await, cancel and watch.

use std::collections::BTreeSet;

use liveops_sim::download::Lane::{Parallel, Serial};
use liveops_sim::download::Priority::{Highest, Low, Normal};
use liveops_sim::download::{Asset, Catalogue, Failure, Outcome, Progress, Settings};
use liveops_sim::live::fetch::{Fetcher, FolderError, Options};
use liveops_sim::time::Span;
use liveops_sim::world::download::{Fault, Script};

use super::rig::{Rig, SIZE, file};

fn stalling() -> Rig {
    Rig::new([file("a"), file("b")], Script::default().on("a", 0, Fault::Stall(400)))
}

async fn until_stalled(fetcher: &Fetcher) {
    fetcher.watch().wait_for(|status| status.progress.bytes == 400).await.unwrap();
}

#[test]
fn waiters_share_a_transfer_and_the_last_to_cancel_stops_it() {
    let rig = stalling();
    rig.runtime.block_on(async {
        let (fetcher, a) = (rig.open(Settings::default()).await, rig.id("a"));
        let (mut first, second) = (fetcher.ask(a, Serial, Low), fetcher.ask(a, Parallel, Normal));
        until_stalled(&fetcher).await;
        assert_eq!(fetcher.progress(a), Progress { bytes: 400, total: SIZE });

        first.cancel();
        assert_eq!(first.await, Outcome::Cancelled);
        assert_eq!(
            fetcher.watch().wait_for(|it| it.answered == 1).await.unwrap().transfers.len(),
            1
        );
        drop(second);
        fetcher.watch().wait_for(|status| status.transfers.is_empty()).await.unwrap();

        assert_eq!(fetcher.ask(a, Parallel, Normal).await, Outcome::Verified);
        let status = fetcher.close().await.unwrap();
        assert_eq!((status.fetched, status.received, status.errors), (1, SIZE, 0));
    });
    assert_eq!(rig.requests(), ["a", "a@400"]);
}

#[test]
fn switching_gives_the_new_asset_and_frees_the_lane() {
    let rig = stalling();
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings::default()).await;
        let old = fetcher.ask(rig.id("a"), Serial, Normal);
        until_stalled(&fetcher).await;
        assert_eq!(fetcher.switch(old, rig.id("b"), Serial, Normal).await, Outcome::Verified);
        assert_eq!(fetcher.close().await.unwrap().errors, 0);
    });
    assert!(rig.has("b") && rig.downloaded("a").is_none());
}

#[test]
fn the_serial_lane_goes_by_priority() {
    let rig = Rig::new(["a", "b", "c"].map(file), Script::default().on("a", 0, Fault::Silence));
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings::default()).await;
        let [busy, low, highest] = [("a", Normal), ("b", Low), ("c", Highest)]
            .map(|(name, priority)| fetcher.ask(rig.id(name), Serial, priority));
        drop(busy);
        assert_eq!((low.await, highest.await), (Outcome::Verified, Outcome::Verified));
    });
    let order = rig.origin.take_visits().into_iter().map(|visit| visit.asset);
    assert_eq!(Vec::from_iter(order.filter(|name| name != "a")), ["c", "b"]);
}

#[test]
fn a_batch_reports_its_progress_and_keeps_its_connection() {
    let names = Vec::from_iter((0..30).map(|number| format!("maps/{}/{number}", number % 10)));
    let rig = Rig::new(
        names.iter().map(|name| file(name)),
        Script::default().on(&names[3], 0, Fault::Status(404)),
    );
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings { queued_at_once: 1, ..Settings::default() }).await;
        let mut batch = fetcher.ask_batch(names.iter().map(|name| rig.id(name)));
        let progress = *batch.progress.wait_for(|progress| progress.is_complete()).await.unwrap();
        assert_eq!((progress.done, progress.failed), (29, 1));
    });
    let visits = rig.origin.take_visits();
    assert_eq!(Vec::from_iter(visits.iter().map(|visit| visit.asset.as_str())), names);
    // The pool may open a spare while the last connection is on its way back to it.
    assert!(BTreeSet::from_iter(visits.iter().map(|visit| visit.connection)).len() <= 10);
}

#[test]
fn a_file_that_vanishes_during_a_run_is_fetched_again() {
    let rig = Rig::new([file("a")], Script::default());
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings::default()).await;
        let ask = async || {
            assert_eq!(fetcher.ask(rig.id("a"), Parallel, Normal).await, Outcome::Verified)
        };
        ask().await;
        ask().await;
        assert_eq!(rig.requests(), ["a"]);
        std::fs::remove_file(rig.path("to/a")).unwrap();
        ask().await;
    });
    assert!(rig.has("a"));
}

#[test]
fn closing_answers_everyone_and_frees_the_folder() {
    let rig = stalling();
    rig.runtime.block_on(async {
        let open = || Fetcher::open(rig.path("to"), Catalogue::default(), Options::default());
        let fetcher = rig.open(Settings::default()).await;
        let request = fetcher.ask(rig.id("a"), Parallel, Normal);
        assert!(matches!(open().await, Err(FolderError::Busy)));
        fetcher.close().await.unwrap();
        assert_eq!(request.await, Outcome::Cancelled);
        assert!(open().await.is_ok());
    });
}

#[test]
fn an_added_asset_cannot_replace_the_table() {
    let rig = Rig::new([file("a")], Script::default());
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings::default()).await;
        let asset = Asset { name: ".liveops/table.db".into(), ..Asset::default() };
        let asset = fetcher.add(asset, [rig.origin.url("a")]).unwrap();
        assert!(matches!(
            fetcher.ask(asset, Parallel, Normal).await,
            Outcome::Failed(Failure::Disk(_))
        ));
    });
}

#[test]
fn retry_after_is_waited_out_on_the_real_clock() {
    let script = Script::default().on("a", 0, Fault::Status(429)).on("a", 0, Fault::RetryAfter(1));
    let rig = Rig::new([file("a")], script);
    rig.runtime.block_on(async {
        rig.open(Settings::default()).await.ask(rig.id("a"), Parallel, Normal).await;
    });
    let visits = rig.origin.take_visits();
    assert!(visits[1].at - visits[0].at >= Span::from_secs(1));
}
