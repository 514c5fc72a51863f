//! What all races share: one allocator, one way to time, one way to report.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const ROUNDS: u32 = 5;
const ROUND_MIN: Duration = Duration::from_millis(40);

/// The CPU seconds that one call of `work` takes, in the best of five rounds, and its result.
pub fn cpu_seconds<T>(work: impl FnMut() -> T) -> (f64, T) {
    best_round(|| ProcessTime::now().as_duration(), work)
}

/// The same in real time, for work that uses several threads.
pub fn real_seconds<T>(work: impl FnMut() -> T) -> (f64, T) {
    let start = Instant::now();
    best_round(|| start.elapsed(), work)
}

fn best_round<T>(clock: impl Fn() -> Duration, mut work: impl FnMut() -> T) -> (f64, T) {
    let mut best = f64::MAX;
    let mut result = work();
    for _ in 0..ROUNDS {
        let (start, mut calls, mut batch) = (clock(), 0u32, 1);
        // Reading the clock is a system call, so short work is timed in growing batches.
        while clock() - start < ROUND_MIN {
            for _ in 0..batch {
                result = std::hint::black_box(work());
            }
            (calls, batch) = (calls + batch, batch * 2);
        }
        best = best.min((clock() - start).as_secs_f64() / f64::from(calls));
    }
    (best, result)
}

/// Prints one case. `ours` and `theirs` are speeds in `unit`, so higher is better.
pub fn report(case: &str, peer: &str, unit: &str, ours: f64, theirs: f64) {
    let rounded = |value: f64| format!("{value:.2e}").parse::<f64>().expect("a number");
    let line = serde_json::json!({
        "case": case,
        "peer": peer,
        "ratio": rounded(ours / theirs),
        "ours": rounded(ours),
        "theirs": rounded(theirs),
        "unit": unit,
    });
    println!("{line}");
}
