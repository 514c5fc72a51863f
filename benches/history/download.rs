//! The downloader alone: a driver that answers every effect at once.

use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, Throughput};
use liveops_sim::download::{
    Ask, Asset, AssetId, BatchId, Catalogue, Checksum, Downloader, Effect, Ending, Head, Input,
    Lane, Outcome, Priority, RequestId, Settings,
};
use liveops_sim::machine::Machine;
use liveops_sim::random::Seed;
use liveops_sim::time::{Mono, Now, Span, Time};

const SIZE: u64 = 16_384;
const CHECKSUM: Checksum = Checksum::Sha256([7; 32]);

pub fn benches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("download");
    group.sample_size(10);
    for assets in [2_000, 200_000] {
        // Built on first use, so that running other benchmarks does not pay for it.
        let catalogue = std::cell::LazyCell::new(|| catalogue(assets));
        group.throughput(Throughput::Elements(assets.into()));
        for lane in Lane::ALL {
            let name = BenchmarkId::new(format!("{lane:?}").to_lowercase(), assets);
            group.bench_function(name, |bencher| {
                let catalogue = &*catalogue;
                bencher.iter(|| assert_eq!(fetch_all(catalogue, lane), assets));
            });
        }
    }
    group.finish();
}

fn catalogue(assets: u32) -> Arc<Catalogue> {
    let mut catalogue = Catalogue::default();
    for number in 0..assets {
        let name = format!("art/{number}.png");
        let url = format!("https://cdn.example/{name}").parse().unwrap();
        let asset =
            Asset { name: name.into(), size: Some(SIZE), checksum: Some(CHECKSUM), tag: None };
        catalogue.add(asset, [url]).unwrap();
    }
    Arc::new(catalogue)
}

/// Queues every asset before the first arrives, and returns how many were verified.
fn fetch_all(catalogue: &Arc<Catalogue>, lane: Lane) -> u32 {
    let requests = catalogue.ids().map(|asset| (RequestId(asset.0.into()), asset));
    let ask = |(request, asset): (RequestId, AssetId)| {
        let priority = Priority::ALL[asset.0 as usize % 5];
        Input::Ask(Ask { priority, ..Ask::new(request, asset, lane) })
    };
    let mut asks: Box<dyn Iterator<Item = Input>> = match lane {
        Lane::Queued => Box::new(std::iter::once(Input::AskBatch(BatchId(0), requests.collect()))),
        _ => Box::new(requests.map(ask)),
    };
    let mut downloader = Downloader::new(Arc::clone(catalogue), Settings::default(), Seed(0));
    let mut now = Now { wall: Time::EPOCH, mono: Mono::ZERO };
    let (mut replies, mut effects, mut verified) = (VecDeque::new(), Vec::new(), 0);
    while let Some(input) = asks.next().or_else(|| replies.pop_front()) {
        now.mono += Span::from_micros(100);
        downloader.handle(now, input, &mut effects);
        black_box(downloader.next_wake());
        for effect in effects.drain(..) {
            verified += u32::from(matches!(effect, Effect::Answer(_, _, Outcome::Verified)));
            replies.extend(reply(effect));
        }
    }
    verified
}

fn reply(effect: Effect) -> Option<Input> {
    let head = Head { status: 200, content_length: Some(SIZE), ..Head::default() };
    match effect {
        Effect::Get(get) => Some(Input::Head(get.transfer, head)),
        Effect::Receive(body) => {
            Some(Input::Ended(body.transfer, SIZE, Ending::Complete(Some(CHECKSUM))))
        }
        Effect::Publish(asset, ..) => Some(Input::Published(asset, Ok(()))),
        _ => None,
    }
}
