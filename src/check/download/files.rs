//! What is on the disk, what is reported of it, and what may be asked for again.

use super::run::{Case, Item, Run};
use super::{ARRIVES, ONE_TRANSFER, RESUME, RIGHT_FILE};
use crate::events::download::{Condition, FileState, Outcome, Proof, Requested, Validators};
use crate::time::Time;

impl Item {
    fn is_right(&self, file: FileState) -> bool {
        match self.listing.proof {
            Proof::Checksum => file.version == Some(self.listing.version),
            Proof::Tag | Proof::None => file.version.is_some(),
        }
    }

    /// Whether the file can be known to be current without asking an origin.
    fn needs_no_request(&self) -> bool {
        match self.listing.proof {
            Proof::Checksum => self.is_right(self.file),
            Proof::Tag => self.file.recorded_for == Some(self.listing.version),
            Proof::None => false,
        }
    }

    pub fn judge_conditions(&self, request: &Requested, case: &mut Case<'_>) {
        let needless = self.finished || (self.needs_no_request() && self.is_right(self.file));
        case.require(ONE_TRANSFER, !needless, self, "fetched again once finished");
        let hashed = self.listing.proof == Proof::Checksum;
        let guarded = request.condition == Some(Condition::IfRange);
        let strong =
            matches!(self.listing.validators, Validators::StrongEtag | Validators::LastModified);
        if let Some(from) = request.range_from {
            let same_origin = self.partial_from.is_none_or(|origin| origin == request.origin);
            let safe = if guarded { strong && same_origin } else { hashed };
            case.require(RESUME, safe, self, "resumed without a hash or a strong validator");
            let fits = from == request.partial && from > 0;
            case.require(RESUME, fits, self, "resumed from the wrong offset");
            case.verdicts.mark("download.resumed");
            case.mark_if(self.partial_from.is_none(), "download.resumed_after_restart");
        }
        let could_guard = strong && self.came_from(request.origin);
        if self.partial > 0 && !self.suspect {
            case.require(RESUME, request.partial == self.partial, self, "threw sound bytes away");
            let resumes = request.range_from.is_some();
            case.require(RESUME, resumes || !(hashed || could_guard), self, "did not resume");
            case.require(RESUME, guarded || !(resumes && could_guard), self, "left out If-Range");
        }
        let revalidates = request.condition == Some(Condition::IfChanged);
        let cached = self.listing.proof == Proof::None && self.file.recorded_for.is_some();
        if revalidates {
            let sensible = cached && self.is_right(self.file);
            case.require(RESUME, sensible, self, "revalidated a file that it cannot trust");
        } else if cached && self.is_right(self.file) && request.range_from.is_none() {
            let could = self.listing.validators != Validators::None
                && self.listing.origins.count_ones() == 1
                && !(self.file.doubtful || self.file_in_doubt);
            case.require(ONE_TRANSFER, !could, self, "fetched again without revalidating");
        }
    }

    /// Whether the partial file is known to have come from this origin.
    fn came_from(&self, origin: u8) -> bool {
        self.partial_from == Some(origin) || self.listing.origins.count_ones() == 1
    }
}

impl Run {
    pub fn judge_done(&mut self, index: usize, outcome: &Outcome, case: &mut Case<'_>) {
        let item = &mut self.items[index];
        case.require(RIGHT_FILE, item.is_right(item.file), item, "a wrong file was reported done");
        let hashed = item.listing.proof == Proof::Checksum;
        let labelled = hashed == (*outcome == Outcome::Verified);
        case.require(RIGHT_FILE, labelled, item, "verified and unverified were confused");
        let recorded = item.file.recorded_for.is_some();
        case.require(RIGHT_FILE, recorded, item, "reported done before it was stored");
        let current = item.finished || item.needs_no_request() || !item.is_right(item.file);
        case.require(RIGHT_FILE, current, item, "reported done without revalidation");
        case.verdicts.fulfil(ARRIVES);
        if !item.finished {
            item.finished = true;
            self.done += 1;
        }
    }

    pub fn hashing(&mut self, index: usize) {
        self.spend_freshness(index);
        self.hashing += 1;
        self.errors.1 += 1;
        self.items[index].retries.ready_by = Time::MAX;
    }

    pub fn hashed(&mut self, index: usize, at: Time) {
        self.hashing -= 1;
        self.progress(at);
        let item = &mut self.items[index];
        item.settled = at;
        item.retries.ready_by = at;
        item.retries.may_rest(at);
    }

    pub fn stored(&mut self, index: usize, file: FileState, case: &mut Case<'_>) {
        let item = &mut self.items[index];
        case.require(RIGHT_FILE, item.is_right(file), item, "a wrong file was stored as finished");
        case.mark_if(item.is_right(item.file) && item.needs_no_request(), "download.file_adopted");
        item.file = file;
        self.finish(index, case.at);
    }

    pub fn finish(&mut self, index: usize, at: Time) {
        self.progress(at);
        let item = &mut self.items[index];
        item.settled = at;
        if !std::mem::replace(&mut item.finished, true) {
            self.finished_bytes += item.listing.size;
            self.done += 1;
        }
    }

    pub fn not_stored(&mut self, index: usize, case: &mut Case<'_>) {
        self.errors.1 += 1;
        self.progress(case.at);
        // After a failed sync, neither of its files can be trusted.
        let item = &mut self.items[index];
        (item.file_in_doubt, item.partial) = (true, 0);
        self.disk_was_full(case);
    }

    pub fn disk_was_full(&mut self, case: &mut Case<'_>) {
        case.verdicts.mark("download.disk_full");
        self.errors.0 += 1;
        self.disk_full = Some((case.at, self.asked));
    }

    pub fn version_recorded(&mut self, missing: u32, case: &mut Case<'_>) {
        self.version_recorded = true;
        case.require_of_run(RIGHT_FILE, missing == 0, "the version was recorded too soon");
    }
}
