//! The library's main calls, each on a small input and on two large ones a factor of ten apart.

use std::cell::LazyCell;
use std::fmt::Write;
use std::num::NonZeroUsize;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use liveops_sim::Rehearsal;
use liveops_sim::activity::Rules;
use liveops_sim::input::Document;
use liveops_sim::input::manifest::{Manifest, Reading};
use liveops_sim::input::table::Table;
use liveops_sim::report::{Chronicle, RunReport, files};
use liveops_sim::sim::{Sim, Sweep};
use liveops_sim::time::Zone;
use liveops_sim::world::Harness;

const ROWS: [u64; 3] = [1, 10_000, 100_000];
const ASSETS: [u64; 3] = [1, 20_000, 200_000];
const DAYS: [u64; 3] = [1, 365, 3_650];

pub fn benches(criterion: &mut Criterion) {
    let harness = Harness::standard();
    let rules = Rules::standard(Zone::named("America/Sao_Paulo").unwrap());

    time(criterion, "Table::parse, rows", ROWS, table, |text| {
        Table::parse(text.as_bytes(), &rules).unwrap()
    });
    time(criterion, "Manifest::parse, assets", ASSETS, manifest, |text| {
        Manifest::parse(text, &Reading::default()).unwrap()
    });
    time(
        criterion,
        "Document::parse, rows",
        ROWS,
        |rows| scenario(rows, 0, 1),
        |text| Document::parse(text).unwrap(),
    );
    time(
        criterion,
        "Harness::prepare, rows",
        ROWS,
        |rows| document(rows, 0, 1),
        |document| harness.prepare(document, 3).unwrap(),
    );

    let run = |document: &Document| Sim::new(harness.prepare(document, 3).unwrap()).run();
    time(criterion, "Sim::run, players", [10, 1_000, 10_000], |count| document(6, count, 3), run);
    time(criterion, "Sim::run, days", DAYS, |days| document(6, 10, days), run);
    let sweep = |(document, seeds): &(Document, u64)| {
        Sweep::new(&harness, document, 0..*seeds).jobs(NonZeroUsize::MIN).search(|_| true).unwrap()
    };
    time(
        criterion,
        "Sweep::search, seeds",
        [1, 30, 300],
        |seeds| (document(6, 10, 3), seeds),
        sweep,
    );
    time(
        criterion,
        "Rehearsal, days",
        DAYS,
        |days| (document(6, 0, 1), days),
        |(document, days)| {
            Rehearsal::new(&harness, document).run_for(&format!("{days}d")).assert_holds();
        },
    );

    let finished = |days| {
        let prepared = harness.prepare(&document(6, 10, days), 3).unwrap();
        let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());
        let mut chronicle = Chronicle::new(&scenario.zone);
        let result = Sim::new(prepared).observe(|entry| chronicle.observe(entry)).run();
        (scenario, plan, result, chronicle)
    };
    time(
        criterion,
        "files::of_run, days",
        DAYS,
        finished,
        |(scenario, plan, result, chronicle)| {
            files::of_run(&RunReport::new(scenario, plan, result), result, chronicle)
        },
    );
}

fn time<I, O>(
    criterion: &mut Criterion,
    name: &str,
    sizes: [u64; 3],
    input: impl Fn(u64) -> I,
    call: impl Fn(&I) -> O,
) {
    let mut group = criterion.benchmark_group("library");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
    for size in sizes {
        // Built on first use, so that running other benchmarks does not pay for it.
        let input = LazyCell::new(|| input(size));
        group.throughput(Throughput::Elements(size));
        group.bench_function(BenchmarkId::new(name, size), |timer| {
            let input = &*input;
            timer.iter(|| call(input));
        });
    }
    group.finish();
}

/// The start and the end of a row.
fn times(row: u64) -> [String; 2] {
    let (minute, hour, day) = (row * 11 % 60, row * 7 % 24, 1 + row % 27);
    match row % 3 {
        0 => [format!("0 {minute} {hour} ? * TUE,SAT"), "start+20h".into()],
        1 => [format!("0 {minute} {hour} {day} * ?"), format!("0 0 0 {} * ?", day + 1)],
        _ => [format!("2027/6/{day} {hour}:{minute:02}"), "2027-06-28 24:00".into()],
    }
}

fn table(rows: u64) -> String {
    (1..=rows).fold("id;type;start;end;rewards\n".to_owned(), |mut text, row| {
        let [start, end] = times(row);
        writeln!(text, "{row};points;{start};{end};1:30=gold*{row}").unwrap();
        text
    })
}

fn manifest(assets: u64) -> String {
    (0..assets).fold(String::new(), |mut text, asset| {
        let url = format!("https://cdn.example/v3/{asset}.bin");
        writeln!(text, "{url}\n dir=maps/{}\n checksum=md5={asset:032x}", asset % 97).unwrap();
        text
    })
}

fn scenario(rows: u64, players: u64, days: u64) -> String {
    let head = format!(
        "timezone = 'America/Sao_Paulo'\nstart = '2027-06-01 00:00'\nduration = '{days}d'\n\
         players.count = {players}\nfaults.profile = 'mild'\n"
    );
    (1..=rows).fold(head, |mut text, row| {
        let [start, end] = times(row);
        writeln!(text, "[[activity]]\nid = {row}\ntype = 'points'\nrewards = '1:30=gold*5'")
            .unwrap();
        writeln!(text, "start = '{start}'\nend = '{end}'").unwrap();
        text
    })
}

fn document(rows: u64, players: u64, days: u64) -> Document {
    Document::parse(&scenario(rows, players, days)).unwrap()
}
