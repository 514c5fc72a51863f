//! The qualifier, the cup and a whole season.

use criterion::{BenchmarkId, Criterion, Throughput};
use liveops_sim::championship::{Board, Cup, Draws, Qualifier, Rated, Rules};
use liveops_sim::events::{PlayerId, Snapshot};
use liveops_sim::input::Document;
use liveops_sim::random::Seed;
use liveops_sim::sim::Sim;
use liveops_sim::world::Harness;

fn field(entrants: u32) -> Vec<Snapshot> {
    (0..entrants).map(|it| Snapshot { power: 1_000 + it % 1_000, ..Snapshot::default() }).collect()
}

pub fn benches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("championship");
    let (rules, draws) = (Rules::default(), Draws::from_seed(Seed(1)));
    for seats in [32, 1_024, 4_096] {
        let (field, players) = (field(seats), (0..seats.into()).map(PlayerId).collect::<Vec<_>>());
        group.throughput(Throughput::Elements(u64::from(seats) - 1));
        group.bench_function(BenchmarkId::new("knockout", seats), |bencher| {
            bencher.iter(|| {
                let mut cup = Cup::draw(Board::Heaven, seats as usize, 1, draws, &players);
                cup.play_out(&Rated, |player| &field[player.0 as usize])
            });
        });
    }
    group.sample_size(10);
    for entrants in [100, 10_000, 100_000] {
        let field = field(entrants);
        let qualify = || {
            let mut qualifier = Qualifier::heaven(&rules, draws, field.len());
            qualifier.play_out(&Rated, &field);
            qualifier.ledger().len()
        };
        group.throughput(Throughput::Elements(qualify() as u64));
        group.bench_function(BenchmarkId::new("qualifier", entrants), |it| it.iter(qualify));
    }
    let scenario = "timezone = 'UTC'\nstart = '2027-03-01'\nduration = '9d'\n\
                    players.count = 1000\n[championship]";
    let (harness, document) = (Harness::standard(), Document::parse(scenario).unwrap());
    let season = || Sim::new(harness.prepare(&document, 1).unwrap()).run().events;
    group.throughput(Throughput::Elements(season()));
    group.bench_function("season/1000", |bencher| bencher.iter(season));
}
