//! Many seeds on all cores. The result depends on the seeds alone, not on how they were shared out.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::shrink::{Incident, shrink};
use super::{Sim, panics};
use crate::check::{Breach, Invariant, Needs};
use crate::input::{Document, InputError, Problem};
use crate::random::{Random, Seed};
use crate::world::{Harness, RunResult, Tally};

/// Judged by running a seed twice.
pub const DETERMINISTIC: Invariant =
    Invariant::new("run.deterministic", Needs::Truth, "a seed gives the same digest each time");

/// One seed in this many runs twice.
const TWICE_ONE_IN: u64 = 50;

/// Names the one seed that [`Sweep::assert_holds`] then runs.
pub const SEED_VARIABLE: &str = "LIVEOPS_SEED";

/// A search for failing seeds.
///
/// ```
/// use liveops_sim::{input::Document, sim::Sweep, world::Harness};
///
/// let scenario = Document::parse(
///     "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '2d'\n\
///      players.count = 5\nfaults.profile = 'harsh'",
/// )?;
/// Sweep::new(&Harness::standard(), &scenario, 0..20).assert_holds();
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
pub struct Sweep<'a> {
    harness: &'a Harness,
    document: &'a Document,
    seeds: Range<u64>,
    stride: u64,
    jobs: NonZeroUsize,
}

impl<'a> Sweep<'a> {
    pub fn new(harness: &'a Harness, document: &'a Document, seeds: Range<u64>) -> Sweep<'a> {
        let jobs = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Sweep { harness, document, seeds, stride: 1, jobs }
    }

    #[must_use]
    pub fn jobs(self, jobs: NonZeroUsize) -> Sweep<'a> {
        Sweep { jobs, ..self }
    }

    /// Keeps every `count`th seed, from the `index`th on.
    #[must_use]
    pub fn shard(self, index: u64, count: u64) -> Sweep<'a> {
        assert!(index < count);
        Sweep {
            seeds: self.seeds.start.saturating_add(index)..self.seeds.end,
            stride: count,
            ..self
        }
    }

    /// How many seeds it will run.
    pub fn size(&self) -> u64 {
        self.seeds.end.saturating_sub(self.seeds.start).div_ceil(self.stride)
    }

    /// Runs the seeds in order, showing each result to `more`, until they run out or it says no.
    /// Every seed that was begun is finished, so those that ran are the first `Tally::seeds`.
    pub fn search(&self, more: impl Fn(&RunResult) -> bool + Sync) -> Result<Tally, InputError> {
        let (_, alone) = self.harness.prepare_and_inline(self.document, self.seeds.start)?;
        Sweep { document: &alone, seeds: self.seeds.clone(), ..*self }.search_inlined(more)
    }

    /// For a scenario that was checked, and names no file.
    pub(crate) fn search_inlined(
        &self,
        more: impl Fn(&RunResult) -> bool + Sync,
    ) -> Result<Tally, InputError> {
        let tallies = self.in_parallel(self.size(), |tally: &mut Tally, index| {
            let result = self.run_seed(self.document, self.seeds.start + index * self.stride)?;
            tally.add_run(&result);
            Ok(more(&result))
        })?;
        let mut total = Tally::default();
        tallies.into_iter().for_each(|tally| total.merge(tally));
        Ok(total)
    }

    /// Shrinks each of the tally's failures, notes its size there, and returns them in that order.
    pub fn shrink(
        &self,
        tally: &mut Tally,
        stop: &AtomicBool,
    ) -> Result<Vec<Incident>, InputError> {
        let failures = &tally.failures;
        let shrunk = self.in_parallel(failures.len() as u64, |incidents: &mut Vec<_>, index| {
            let failure = &failures[index as usize];
            let kind = (failure.invariant.as_str(), failure.cause.as_str());
            incidents.push((index, shrink(self.harness, self.document, failure.seed, kind, stop)?));
            Ok(true)
        })?;
        let mut incidents: Vec<(u64, Incident)> = shrunk.into_iter().flatten().collect();
        incidents.sort_by_key(|(index, _)| *index);
        for (failure, (_, incident)) in tally.failures.iter_mut().zip(&incidents) {
            failure.steps_before = incident.steps_before;
            failure.steps_after = incident.steps_after;
            failure.runs = incident.runs;
        }
        Ok(incidents.into_iter().map(|(_, incident)| incident).collect())
    }

    /// For a `#[test]`. With `LIVEOPS_SEED` set, it runs that seed alone.
    ///
    /// # Panics
    /// If a seed fails, with the seed and the shrunk incident; or if the scenario is wrong.
    #[track_caller]
    pub fn assert_holds(mut self) -> Tally {
        if let Ok(text) = std::env::var(SEED_VARIABLE) {
            let seed: u64 =
                text.parse().unwrap_or_else(|_| panic!("{SEED_VARIABLE}={text} is not a seed"));
            self.seeds = seed..seed + 1;
        }
        let mut tally = self.search(RunResult::ok).unwrap_or_else(|error| panic!("{error}"));
        // Other threads may have got further, and the lowest seed is the same every time.
        tally.failures.sort_by_key(|failure| failure.seed);
        tally.failures.truncate(1);
        let incidents = self
            .shrink(&mut tally, &AtomicBool::new(false))
            .unwrap_or_else(|error| panic!("{error}"));
        if let (Some(failure), Some(incident)) = (tally.failures.first(), incidents.first()) {
            panic!(
                "seed {seed} broke {}: {}\nrun it alone with {SEED_VARIABLE}={seed}\nshrunk from {} plan steps to {}:\n\n{}",
                failure.invariant,
                failure.message,
                failure.steps_before,
                failure.steps_after,
                incident.text(),
                seed = failure.seed,
            );
        }
        tally
    }

    fn run_seed(&self, document: &Document, seed: u64) -> Result<RunResult, InputError> {
        let run = || {
            let prepared =
                panics::catch(|| self.harness.prepare(document, seed)).map_err(|breach| {
                    Problem::in_file(
                        format!("seed {seed}"),
                        format!("cannot be set up: {}", breach.message),
                    )
                });
            prepared?.map(|prepared| Sim::new(prepared).on_one_thread().run())
        };
        let mut result = run()?;
        if Seed(seed).named("twice").dice().below(TWICE_ONE_IN) == 0 {
            compare_runs(&mut result, &run()?);
        }
        Ok(result)
    }

    /// Hands out `0..count` in order, until `work` fails or says to stop. Each job has its own `S`.
    fn in_parallel<S: Default + Send>(
        &self,
        count: u64,
        work: impl Fn(&mut S, u64) -> Result<bool, InputError> + Sync,
    ) -> Result<Vec<S>, InputError> {
        let (next, stopped) = (AtomicU64::new(0), AtomicBool::new(false));
        let job = || {
            let mut state = S::default();
            while !stopped.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let more = if index < count { work(&mut state, index) } else { Ok(false) };
                stopped.fetch_or(more != Ok(true), Ordering::Relaxed);
                more?;
            }
            Ok(state)
        };
        std::thread::scope(|scope| {
            let jobs: Vec<_> =
                (0..count.min(self.jobs.get() as u64)).map(|_| scope.spawn(job)).collect();
            jobs.into_iter()
                .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        })
    }
}

/// Judges [`DETERMINISTIC`] on two runs of one seed, and notes it in the first.
pub fn compare_runs(first: &mut RunResult, second: &RunResult) {
    let differ = || {
        Breach::new(
            "digests differ",
            format!("one run gave {} and the next {}", first.digest, second.digest),
        )
    };
    first.findings.add(DETERMINISTIC, first.end, (first.digest != second.digest).then(differ));
}
