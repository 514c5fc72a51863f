//! The cost of a wake-up and of an edit, in a small calendar and in a large one.

use criterion::{BenchmarkId, Criterion};
use liveops_sim::activity::{ActivityCall, Calendar, Edit, RowSpec, Rules};
use liveops_sim::machine::{Machine, Records, Request};
use liveops_sim::server::{Boot, Effect, Input, Server, Ticket};
use liveops_sim::time::{Mono, Now, Span, Time, Zone};

const BOOT: Time = Time::from_secs(1_803_859_200);

/// A server whose commits succeed at once and are not stored.
struct Bench {
    server: Server,
    now: Mono,
    effects: Vec<Effect>,
}

impl Bench {
    /// Every row is open, and has a daily hook. The hooks are spread over the day.
    fn new(count: u64) -> Bench {
        let row = |id: u64| {
            let second = id * 7_919 % 86_400;
            let hook =
                format!("{} {} {} * * ?=tick", second % 60, second / 60 % 60, second / 3_600);
            RowSpec::new(id, "2027-01-01 00:00", "2199-01-01 00:00").with("cron", &hook)
        };
        let rules = Rules::standard(Zone::utc());
        let rows =
            rules.compile(&(0..count).map(row).collect::<Vec<_>>()).expect("the rows are valid");
        let (calendar, mut effects) = (Box::new(Calendar::new(rules, rows)), Vec::new());
        let now = Now { wall: BOOT, mono: Mono::ZERO };
        let server = Server::boot(
            "s1".into(),
            vec![calendar],
            &Records::default(),
            Boot::Start,
            now,
            &mut effects,
        );
        let mut bench =
            Bench { server: server.expect("nothing is stored"), now: Mono::ZERO, effects };
        while bench.now == Mono::ZERO {
            bench.wake();
        }
        bench
    }

    fn give(&mut self, input: Input) {
        let now = Now { wall: BOOT + (self.now - Mono::ZERO), mono: self.now };
        self.server.handle(now, input, &mut self.effects);
        if self.effects.drain(..).any(|effect| matches!(effect, Effect::Commit(_))) {
            self.give(Input::Committed);
        }
    }

    fn wake(&mut self) {
        self.now = self.server.next_wake().expect("the hooks go on");
        self.give(Input::Wake);
    }
}

pub fn benches(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("calendar");
    for rows in [1_000, 100_000] {
        let (mut waking, mut editing, mut edits) = (None, None, 0);
        group.bench_function(BenchmarkId::new("wake", rows), |bencher| {
            let bench = waking.get_or_insert_with(|| Bench::new(rows));
            bencher.iter(|| bench.wake());
        });
        group.bench_function(BenchmarkId::new("edit", rows), |bencher| {
            let bench = editing.get_or_insert_with(|| Bench::new(rows));
            bencher.iter(|| {
                edits += 1;
                let end = BOOT + Span::from_days(30) + Span::from_secs(edits);
                let edit = Edit::cell(edits as u64 * 7_919 % rows, "end", &end.to_string());
                let call = ActivityCall::Edit { key: "".into(), edit, confirm_end: false };
                bench.give(Input::Request(Ticket(0), Request::new(call)));
            });
        });
    }
    group.finish();
}
