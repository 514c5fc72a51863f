//! One suite for both drivers: under the same script, the simulated client and the real one must
//! send the same requests, give the same answers, and be left with the right file or neither.

use liveops_sim::download::{Cause, Failure, Lane, Outcome, Priority, Settings};
use liveops_sim::random::{Random, Seed};
use liveops_sim::sim::network::{Trial, standard};
use liveops_sim::time::Span;
use liveops_sim::world::download::Fault::*;
use liveops_sim::world::download::{Conditions, Fault, Proof, Script, Stock, Stocked, Validators};
use url::Position::BeforePath;

use super::rig::{Rig, SIZE, bare, file};

const NAME: &str = "a";
const AT: u64 = 40_000;
/// The second run shows what the first one stored.
const RUNS: usize = 2;

struct Case {
    file: Stocked,
    script: Script,
    stall: Span,
}

#[derive(Debug, PartialEq)]
struct Run {
    /// The mirror, the path with its query, and the headers.
    requests: Vec<(usize, String, Conditions)>,
    outcome: Outcome,
    has_right_file: bool,
}

/// The faults of each attempt in turn.
fn case(file: Stocked, attempts: &[&[Fault]]) -> Case {
    let faults = (0..)
        .zip(attempts)
        .flat_map(|(attempt, faults)| faults.iter().map(move |it| (attempt, it)));
    let stalls = faults.clone().any(|(_, fault)| matches!(fault, Stall(_) | Silence));
    let script = faults
        .fold(Script::default(), |script, (attempt, it)| script.on(NAME, attempt, it.clone()));
    Case { file, script, stall: Span::from_secs(if stalls { 1 } else { 30 }) }
}

impl Case {
    fn simulated(&self) -> Vec<Run> {
        let stock = Stock(vec![self.file.clone()]);
        let mut trial =
            Trial::with(stock, self.script.clone(), standard(), |it| it.stall = self.stall);
        let mut run = |_| {
            let (before, request) = (trial.requests().len(), trial.ask(NAME, Lane::Parallel));
            trial.close();
            let sent = trial.requests()[before..].iter();
            Run {
                requests: sent
                    .map(|get| (get.mirror.into(), get.url[BeforePath..].into(), get.into()))
                    .collect(),
                outcome: trial.outcome(request).unwrap().clone(),
                has_right_file: trial.file(NAME).version == Some(self.file.version),
            }
        };
        (0..RUNS).map(&mut run).collect()
    }

    fn real(&self) -> Vec<Run> {
        let rig = Rig::new([self.file.clone()], self.script.clone());
        let run = async || {
            let fetcher = rig.open(Settings { stall: self.stall, ..Settings::default() }).await;
            let outcome = fetcher.ask(rig.id(NAME), Lane::Parallel, Priority::Normal).await;
            fetcher.close().await.unwrap();
            let requests = rig.origin.take_visits().into_iter().map(|visit| {
                let mirror = rig.roots.iter().position(|root| root.port() == visit.url.port());
                (mirror.unwrap(), visit.url[BeforePath..].into(), visit.conditions)
            });
            Run { requests: requests.collect(), outcome, has_right_file: rig.has(NAME) }
        };
        (0..RUNS).map(|_| rig.runtime.block_on(run())).collect()
    }

    fn agreed(&self) -> Vec<Run> {
        let real = self.real();
        assert_eq!(
            real,
            self.simulated(),
            "real, then simulated: {:?} under {:?}",
            self.file,
            self.script
        );
        real
    }

    /// The offset at which each request of the first run starts, and that run's answer.
    fn gives(&self, offsets: &[u64], outcome: &Outcome) {
        let first = &self.agreed()[0];
        let sent = Vec::from_iter(first.requests.iter().map(|(.., it)| it.range_from.unwrap_or(0)));
        assert_eq!((&*sent, &first.outcome), (offsets, outcome), "{:?}", self.script);
        assert_eq!(
            first.has_right_file,
            !matches!(outcome, Outcome::Failed(_)),
            "{:?}",
            self.script
        );
    }

    fn succeeds(self, offsets: &'static [u64]) -> Check {
        let is_hashed = self.file.proof == Proof::Checksum;
        Box::new(move || {
            self.gives(offsets, if is_hashed { &Outcome::Verified } else { &Outcome::Unverified })
        })
    }

    fn fails(self, offsets: &'static [u64], cause: Cause) -> Check {
        Box::new(move || self.gives(offsets, &Outcome::Failed(Failure::Unobtainable(cause))))
    }
}

type Check = Box<dyn FnOnce() + Send>;

/// Back-off takes real time, so the cases wait side by side.
fn together(checks: impl IntoIterator<Item = Check>) {
    std::thread::scope(|scope| checks.into_iter().for_each(|check| drop(scope.spawn(check))));
}

fn validated_by(validators: Validators) -> Stocked {
    Stocked { validators, ..bare(NAME) }
}

#[test]
fn ranges_are_placed_by_what_the_response_says() {
    // No checksum stands behind these, so a misplaced byte would show in the file.
    let resumed = |fault| case(bare(NAME), &[&[Reset(AT)], &[fault]]);
    together([
        resumed(Chunked).succeeds(&[0, AT]),
        // A 200 is not appended to a partial file.
        resumed(RangeIgnored).succeeds(&[0, AT]),
        // An overlapping 206 doubles no bytes, and one that leaves a gap is not used.
        resumed(RangeShifted(-1000)).succeeds(&[0, AT]),
        resumed(RangeShifted(1000)).succeeds(&[0, AT, 0]),
        resumed(RangeCut(1000)).succeeds(&[0, AT, AT + 1000]),
        // A slice sent as 200 is not taken for the file.
        resumed(SliceAs200).succeeds(&[0, AT, 0]),
        // A complete partial file is not stuck on 416.
        case(bare(NAME), &[&[Overlong(1), Reset(SIZE)]]).succeeds(&[0, SIZE]),
    ]);
}

#[test]
fn a_resume_needs_a_strong_validator_or_a_checksum() {
    let broken = |file| case(file, &[&[Reset(AT)]]);
    together([
        broken(validated_by(Validators::LastModified)).succeeds(&[0, AT]),
        broken(validated_by(Validators::WeakEtag)).succeeds(&[0, 0]),
        broken(validated_by(Validators::None)).succeeds(&[0, 0]),
        broken(Stocked { validators: Validators::None, ..file(NAME) }).succeeds(&[0, AT]),
        case(bare(NAME), &[&[Version(0), Reset(AT)]]).succeeds(&[0, AT]),
        case(bare(NAME), &[&[Version(0), Reset(AT)], &[IfRangeIgnored]]).succeeds(&[0, AT, 0]),
    ]);
}

#[test]
fn broken_transfers_and_busy_servers_are_retried() {
    let once = |faults| case(file(NAME), &[faults]);
    together([
        once(&[HangUp]).succeeds(&[0, 0]),
        once(&[Silence]).succeeds(&[0, 0]),
        once(&[Stall(AT)]).succeeds(&[0, AT]),
        once(&[Short(AT)]).succeeds(&[0, AT]),
        once(&[Status(503)]).succeeds(&[0, 0]),
        once(&[Status(429), RetryAfter(1)]).succeeds(&[0, 0]),
        once(&[Status(503), RetryAfterDate(1)]).succeeds(&[0, 0]),
    ]);
}

#[test]
fn wrong_content_never_stands_under_the_name() {
    let once = |faults| case(file(NAME), &[faults]);
    together([
        once(&[Corrupt(AT)]).succeeds(&[0, 0]),
        once(&[Corrupt(7), Reset(AT)]).succeeds(&[0, AT, 0]),
        once(&[Portal]).succeeds(&[0, 0]),
        once(&[Version(0)]).succeeds(&[0, 0]),
        once(&[Overlong(1 << 20)]).succeeds(&[0, 0]),
        case(file(NAME), &[const { &[Corrupt(0)] as &[_] }; 4]).fails(&[0; 4], Cause::WrongHash),
    ]);
}

#[test]
fn mirrors_redirects_and_empty_files() {
    let mirrored = || Stocked { mirrors: 0b11, ..file(NAME) };
    let redirect = [Redirect("/a?moved".into())];
    together([
        case(file(NAME), &[&[Status(404)]]).fails(&[0], Cause::Status(404)),
        case(mirrored(), &[&[Status(404)]]).succeeds(&[0, 0]),
        case(mirrored(), &[&[Corrupt(AT)]]).succeeds(&[0, 0]),
        case(file(NAME), &[&[Reset(AT)], &redirect]).succeeds(&[0, AT, AT]),
        case(file(NAME), &[&redirect[..]; 11]).fails(&[0; 11], Cause::RedirectLoop),
        case(Stocked { size: 0, ..file(NAME) }, &[]).succeeds(&[0]),
        case(Stocked { size: 0, ..bare(NAME) }, &[&[Chunked]]).succeeds(&[0]),
    ]);
}

#[test]
fn drawn_scripts_agree_too() {
    together((0..40).map(|seed| Box::new(move || drop(draw(Seed(seed)).agreed())) as Check));
}

fn draw(seed: Seed) -> Case {
    use Validators::{LastModified, StrongEtag, WeakEtag};
    let mut dice = seed.dice();
    let file = Stocked {
        validators: [StrongEtag, WeakEtag, LastModified, Validators::None][dice.below(4) as usize],
        proof: [Proof::Checksum, Proof::Tag, Proof::None][dice.below(3) as usize],
        sized: dice.chance(0.5),
        mirrors: if dice.chance(0.5) { 0b11 } else { 0b01 },
        ..file(NAME)
    };
    let first = Reset(dice.below(SIZE));
    let mut fault = || {
        let at = dice.below(SIZE);
        let faults = [
            Reset(at),
            Short(at),
            Corrupt(at),
            Overlong(at + 1),
            RangeCut(at),
            RangeShifted(at as i64 - 50_000),
            RangeIgnored,
            SliceAs200,
            IfRangeIgnored,
            Chunked,
            Portal,
            HangUp,
            Version(2),
            Status(403),
            Status(502),
        ];
        faults[dice.below(faults.len() as u64) as usize].clone()
    };
    case(file, &[&[first], &[fault(), fault()], &[fault()]])
}
