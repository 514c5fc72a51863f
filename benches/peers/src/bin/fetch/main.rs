//! `liveops fetch` against aria2c, curl and wget2, from nginx on loopback, by the wall clock.
//!
//! Name sets (`small`, `large`) as arguments to race only those.

mod behaviour;
mod files;
mod nginx;
mod racers;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use self::files::Set;
use self::nginx::Nginx;
use self::racers::{Job, Racer};

const ROUNDS: usize = 3;
/// Each program, and the Debian package that has it.
const TOOLS: [(&str, &str); 5] = [
    ("nginx", "nginx"),
    ("aria2c", "aria2"),
    ("curl", "curl"),
    ("wget2", "wget2"),
    ("openssl", "openssl"),
];

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    compare().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare() -> Result {
    let missing = TOOLS.iter().filter(|(program, _)| racers::find(program).is_none());
    let packages: Vec<_> = missing.map(|(_, package)| *package).collect();
    if !packages.is_empty() {
        return Err(format!(
            "tools are missing; on Debian: apt-get install {}",
            packages.join(" ")
        )
        .into());
    }
    // Not the system's temporary folder, which may be in memory, where a sync costs nothing.
    let scratch = tempfile::Builder::new()
        .prefix("fetch-race-")
        .tempdir_in(std::path::absolute("target")?)?;
    let nginx = Nginx::start(scratch.path())?;
    behaviour::resumes_and_revalidates(&nginx, &scratch.path().join("behaviour"))?;

    let small = (0..5_000).map(|index| 4_096 + index * 7_919 % 61_441).collect();
    let sets = [
        ("small", "5,000 files of 4-64 KiB", small),
        ("large", "4 files of 128 MiB", vec![128 << 20; 4]),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).collect();
    for (name, case, sizes) in sets {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            race(case, &Set::write(&nginx, name, &sizes)?, &scratch.path().join(name))?;
        }
    }
    Ok(())
}

/// The racers take turns, and each is judged by its best round.
fn race(case: &str, set: &Set, scratch: &Path) -> Result {
    let mut best = [f64::MAX; Racer::ALL.len()];
    for round in 0..ROUNDS {
        for (racer, best) in Racer::ALL.into_iter().zip(&mut best) {
            let job = Job::prepare(racer, set, &scratch.join(format!("{racer:?}-{round}")))?;
            racers::run(&mut Command::new("sync"))?;
            let start = Instant::now();
            job.run()?;
            let seconds = start.elapsed().as_secs_f64();
            eprintln!("{case}: {} took {seconds:.3} s", racer.name());
            *best = best.min(seconds);
            set.check_and_empty(&job.to).map_err(|error| format!("{}: {error}", racer.name()))?;
        }
    }
    let speed = |seconds: f64| set.bytes() as f64 / 1e6 / seconds;
    for (peer, theirs) in Racer::ALL.into_iter().zip(best).skip(1) {
        liveops_peers::report(case, peer.name(), "MB a second", speed(best[0]), speed(theirs));
    }
    Ok(())
}
