//! The downloader's invariants. They follow each player's run from what its driver saw.

mod answers;
mod files;
mod lanes;
mod retries;
mod run;
mod transfers;

use self::run::{Case, Run};
use super::{Check, End, Invariant, Needs, Strands, Verdicts};
use crate::events::download::Limits;
use crate::events::{DownloadEvent, Entry, Event, PlayerId, Text};
use crate::lookup::{Lookup, sorted};

macro_rules! invariants {
    ($($constant:ident $name:literal $says:literal,)*) => {
        $(const $constant: Invariant = Invariant::new($name, Needs::Truth, $says);)*
        const INVARIANTS: &[Invariant] = &[$($constant),*];
    };
}

invariants! {
    RIGHT_FILE "download.right_file" "only a whole, right and stored file is published or reported done",
    ONE_ANSWER "download.one_answer" "each request gets exactly one final answer, at once",
    ONE_TRANSFER "download.one_transfer" "an asset has one transfer at most, and none once it is finished or unwanted",
    LANE_LIMITS "download.lane_limits" "no lane has more connections than it may",
    ORDER "download.order" "first attempts start in the order of their lane, and the parallel lane goes first",
    NO_STARVATION "download.no_starvation" "waiting raises a priority, and every lane keeps a connection",
    NO_IDLING "download.no_idling" "nothing waits beside a free connection for longer than its back-off",
    RETRY_RATE "download.retry_rate" "retries back off, honour Retry-After, and probe a failing origin one at a time",
    RESUME "download.resume" "a partial file is resumed when that is safe, and only then",
    MIRRORS "download.mirrors" "mirrors are tried in turn, and redirects are bounded and safe",
    STALLS "download.stalls" "a silent transfer is dropped in time, and a sound one never",
    FAILURES "download.failures" "a request fails when no way is left, and only then",
    PROGRESS "download.progress" "batches, bytes and errors are reported truly",
    ARRIVES "download.arrives" "once faults stop, whatever is still waited for keeps arriving",
}

const MARKERS: &[&str] = &[
    "download.joined_a_transfer",
    "download.cancelled_in_flight",
    "download.started_by_aging",
    "download.resumed",
    "download.resumed_after_restart",
    "download.restarted_by_200",
    "download.range_not_satisfiable",
    "download.revalidated",
    "download.file_adopted",
    "download.wrong_content",
    "download.stall_dropped",
    "download.origin_probed",
    "download.waited_for_retry_after",
    "download.other_mirror",
    "download.redirected",
    "download.unobtainable",
    "download.disk_full",
    "download.crashed_in_flight",
];

/// Judges every player's downloads. It keeps nothing about a player between runs.
#[derive(Default)]
pub struct DownloadCheck {
    limits: Option<Limits>,
    runs: Lookup<PlayerId, Box<Run>>,
}

impl Check for DownloadCheck {
    fn invariants(&self) -> &'static [Invariant] {
        INVARIANTS
    }

    fn markers(&self) -> &'static [&'static str] {
        MARKERS
    }

    fn reads(&self) -> Strands {
        Strands::Models
    }

    #[inline]
    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        if let Event::Download(event) = &entry.event {
            self.follow(event, entry, verdicts);
        }
    }

    fn finish(&mut self, end: &End, verdicts: &mut Verdicts) {
        let Some(limits) = &self.limits else { return };
        for (player, run) in sorted(&self.runs) {
            let case = &mut Case { at: end.at, player, limits, verdicts };
            run.judge_leftovers(case);
            run.judge_arrival(end.calm_since, case);
        }
    }
}

impl DownloadCheck {
    fn follow(&mut self, event: &DownloadEvent, entry: &Entry, verdicts: &mut Verdicts) {
        use DownloadEvent as E;
        if let E::Configured(limits) = event {
            self.limits = Some(*limits);
        }
        let (Some(limits), Some((player, asset))) = (&self.limits, subject(event)) else { return };
        let case = &mut Case { at: entry.at, player, limits, verdicts };
        let run = self.runs.entry(player).or_insert_with(Run::roomy);
        let item = asset.and_then(|asset| run.find(asset));
        match (event, item) {
            (E::Found { asset, listing, file, partial, partial_sound, .. }, None) => {
                run.found(asset, *listing, *file, *partial, *partial_sound);
            }
            (E::Asked { request, lane, priority, batch, .. }, Some(item)) => {
                run.asked(item, *request, (*lane, *priority), *batch, case);
            }
            (E::Cancelled { request, .. }, Some(item)) => run.cancelled(item, *request, case),
            (E::Answered { request, outcome, .. }, Some(item)) => {
                run.answered(item, *request, outcome, case);
            }
            (E::BatchAdvanced { batch, progress, .. }, _) => run.batch(*batch, *progress, case),
            (E::Requested { request, .. }, Some(item)) => run.requested(item, request, case),
            (E::Responded { transfer, status, retry_after, sound, .. }, _) => {
                run.responded(*transfer, *status, *retry_after, *sound, case);
            }
            (E::Stalled { transfer, .. }, _) => run.stalled(*transfer, case.at),
            (E::Dropped { transfer, .. }, _) => run.dropped(*transfer, case.at),
            (E::Ended { transfer, how, bytes, partial, .. }, _) => {
                run.ended(*transfer, *how, *bytes, *partial, case);
            }
            (E::Gauged { bytes, total, gauge, .. }, Some(item)) => {
                run.gauged(item, (*bytes, *total), gauge, case);
            }
            (E::Hashing { .. }, Some(item)) => run.hashing(item),
            (E::Hashed { .. }, Some(item)) => run.hashed(item, case.at),
            (E::Stored { file, .. }, Some(item)) => run.stored(item, *file, case),
            (E::NotStored { .. }, Some(item)) => run.not_stored(item, case),
            (E::VersionRecorded { missing, .. }, _) => run.version_recorded(*missing, case),
            (E::Closed { gauge, .. }, _) => {
                run.closed(gauge.as_ref(), case);
                self.runs.remove(&player);
            }
            (E::Crashed { .. }, _) => {
                run.crashed(case);
                self.runs.remove(&player);
            }
            _ => {}
        }
    }
}

fn subject(event: &DownloadEvent) -> Option<(PlayerId, Option<&Text>)> {
    use DownloadEvent as E;
    match event {
        E::Configured(_) | E::SetBack { .. } | E::Held { .. } => None,
        // A transfer's number names its asset.
        E::Responded { player, .. }
        | E::Stalled { player, .. }
        | E::Dropped { player, .. }
        | E::Ended { player, .. }
        | E::Closed { player, .. }
        | E::Crashed { player }
        | E::BatchAdvanced { player, .. }
        | E::VersionRecorded { player, .. } => Some((*player, None)),
        E::Found { player, asset, .. }
        | E::Asked { player, asset, .. }
        | E::Cancelled { player, asset, .. }
        | E::Answered { player, asset, .. }
        | E::Requested { player, asset, .. }
        | E::Gauged { player, asset, .. }
        | E::Hashing { player, asset }
        | E::Hashed { player, asset }
        | E::Stored { player, asset, .. }
        | E::NotStored { player, asset } => Some((*player, Some(asset))),
    }
}
