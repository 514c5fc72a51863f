//! Criterion history of schedule expressions.

use std::hint::black_box;

use criterion::Criterion;
use liveops_sim::schedule::{Chain, Dates};
use liveops_sim::time::Zone;

const EXPRESSIONS: [(&str, &str); 6] = [
    ("weekly", "0 0 20 ? * FRI"),
    ("lists", "0 0/15 9-17,22-2 ? JAN-JUN MON-FRI"),
    ("rare", "0 30 19 ? 2 SAT#5"),
    ("never", "0 0 0 30 2 ?"),
    ("date", "2027-05-21 10:00"),
    ("server day", "open day 3 12:00"),
];

pub fn benches(criterion: &mut Criterion) {
    let chain = Chain::standard();
    let zone = Zone::named("America/New_York").unwrap();
    let now = zone.parse("2027-05-01 09:41:07").unwrap();
    let dates = Dates { opened: Some(now), ..Dates::new(zone) };

    let mut group = criterion.benchmark_group("schedule");
    for (name, text) in EXPRESSIONS {
        let schedule = chain.parse(text).unwrap();
        group.bench_function(format!("parse/{name}"), |timer| {
            timer.iter(|| chain.parse(black_box(text)))
        });
        group.bench_function(format!("next/{name}"), |timer| {
            timer.iter(|| schedule.next(black_box(now), &dates));
        });
        group.bench_function(format!("previous/{name}"), |timer| {
            timer.iter(|| schedule.previous(black_box(now), &dates));
        });
    }
    group.bench_function("zone by name", |timer| {
        timer.iter(|| Zone::named(black_box("Europe/Berlin")))
    });
    group.finish();
}
