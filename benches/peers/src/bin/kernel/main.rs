//! The simulator's kernel, digest on, against tokio's paused clock, madsim and turmoil.

mod runtimes;
mod workload;

use std::hint::black_box;
use std::time::Duration;

use liveops_peers::{cpu_seconds, real_seconds, report};
use liveops_sim::input::Document;
use liveops_sim::random::Seed;
use liveops_sim::sim::{Kernel, Sim};
use liveops_sim::time::{Mono, Span};
use liveops_sim::world::Harness;

use crate::workload::{Delays, Done, WORKLOADS, Workload};

const UNIT: &str = "M events a CPU second";

fn main() {
    let mut tokio_messages = 0.0;
    for workload in WORKLOADS {
        let (seconds, ours) = cpu_seconds(|| {
            (0..workload.worlds).map(|number| world(black_box(workload), number)).sum::<Done>()
        });
        let rate = |seconds: f64| workload.events() as f64 / seconds / 1e6;
        let race = |run: &dyn Fn() -> Done| {
            let (seconds, theirs) = cpu_seconds(run);
            assert_eq!((ours.events, theirs.events), (workload.events(), workload.events()));
            // The peers round each timer up a little.
            let drift = theirs.elapsed_ms.abs_diff(ours.elapsed_ms);
            assert!(drift <= workload.worlds * workload.steps, "{ours:?} but {theirs:?}");
            rate(seconds)
        };
        let best = |rates: [f64; 2]| rates[0].max(rates[1]);
        let tokio =
            best([61, u32::MAX].map(|interval| race(&|| runtimes::tokio(workload, interval))));
        let madsim = race(&|| runtimes::madsim(workload));
        let ticks = [1, 1_000].map(|delays| Duration::from_millis(workload.delay_ms.1 * delays));
        let turmoil = best(ticks.map(|tick| race(&|| runtimes::turmoil(workload, tick))));
        for (peer, theirs) in [("tokio", tokio), ("madsim", madsim), ("turmoil", turmoil)] {
            report(workload.name, peer, UNIT, rate(seconds), theirs);
        }
        if workload.messages {
            tokio_messages = tokio;
        }
    }
    launch_week(tokio_messages);
}

fn world(workload: Workload, number: u64) -> Done {
    let mut kernel = Kernel::new(Seed(number));
    let mut actors: Vec<(Delays, u64)> = (0..workload.actors)
        .map(|actor| (workload.delays(number, actor), workload.steps))
        .collect();
    // An event names who gets it. A message goes to the other of a pair, and a timer to oneself.
    let mut next = |kernel: &mut Kernel<u32>, from: u32| {
        let (delays, left) = &mut actors[from as usize / 2];
        if *left > 0 {
            *left -= 1;
            let at = kernel.now() + Span::from_millis(delays.next_ms() as i64);
            kernel.schedule(at, from.into(), from ^ u32::from(workload.messages));
        }
    };
    (0..workload.actors as u32).for_each(|actor| next(&mut kernel, actor * 2));
    while let Some(actor) = kernel.step() {
        kernel.record(&actor);
        next(&mut kernel, actor);
    }
    black_box(kernel.digest());
    Done { events: kernel.dispatched(), elapsed_ms: (kernel.now() - Mono::ZERO).millis() as u64 }
}

/// The whole product, with every check and histogram on, against tokio passing empty messages.
fn launch_week(tokio_messages: f64) {
    let document = Document::load("sims/launch-week.toml").expect("the scenario");
    let prepare = || Harness::standard().prepare(&document, 1).expect("a valid scenario");
    let scenario = prepare().scenario;
    let player_days = f64::from(scenario.players.count) * scenario.duration().secs_f64() / 86_400.0;
    for (case, unit, (seconds, result)) in [
        (
            "launch week against empty messages",
            "M events a real second, on our two threads",
            real_seconds(|| Sim::new(prepare()).run()),
        ),
        (
            "launch week on one thread",
            UNIT,
            cpu_seconds(|| Sim::new(prepare()).on_one_thread().run()),
        ),
    ] {
        assert!(result.ok(), "{:?}", result.findings.violations);
        report(case, "tokio", unit, result.events as f64 / seconds / 1e6, tokio_messages);
        let rate = player_days / seconds;
        eprintln!(
            "{case}: {} events in {seconds:.2} s, {rate:.0} player-days a second",
            result.events
        );
    }
}
