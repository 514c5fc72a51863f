//! What is on the disk: what counts as finished, and how a file comes to be so.

use super::job::{Job, State, Step};
use super::record::agree;
use super::{
    AssetId, Cause, Checksum, DiskError, Downloader, Effect, Failure, Found, Partial, Place, Record,
};

impl Downloader {
    pub(super) fn found(&mut self, id: AssetId, found: Found, step: &mut Step<'_>) {
        if self.jobs.get(&id).is_some_and(|job| job.state != State::Idle) {
            return;
        }
        self.jobs.remove(&id);
        self.finished.remove(&id);
        let asset = &self.catalogue[id];
        let size = found.size.filter(|size| agree(Some(*size), asset.size));
        let record = found.record.filter(|record| size.is_some() && record.size == size);
        let current = record.as_ref().is_some_and(|record| record.is_for(asset));
        let is_finished = current && (asset.checksum.is_some() || asset.tag.is_some());
        let usable = |Partial { len, record }: &Partial| {
            let fits = asset.size.or(record.size).is_none_or(|size| *len <= size);
            !is_finished && fits && record.is_for(asset)
        };
        if found.partial.as_ref().is_some_and(|partial| !usable(partial)) {
            step.effects.push(Effect::Discard(id));
        }
        if let Some(size) = size.filter(|_| is_finished) {
            return self.note_finished(id, size, step);
        }
        let algorithm = |checksum: Option<Checksum>| checksum.map(|it| it.algorithm());
        let recorded = record.as_ref().and_then(|record| algorithm(record.checksum));
        let worth_hashing = asset.checksum.is_some() && recorded != algorithm(asset.checksum);
        let mut job = Job {
            partial: found.partial.filter(usable),
            unchecked: size.filter(|_| worth_hashing),
            cached: size.zip(record.filter(|_| current).and_then(|record| record.validator)),
            ..Job::default()
        };
        job.tries.furthest = job.have();
        self.jobs.insert(id, Box::new(job));
    }

    /// Takes an idle job's next step, if anyone waits for it.
    pub(super) fn advance(&mut self, id: AssetId, step: &mut Step<'_>) {
        let job = self.jobs.get_mut(&id).expect("only a job can advance");
        if job.waiters.is_empty() {
            return;
        }
        let is_whole = |Partial { len, record }: &Partial| {
            record.checksum.is_some() && record.size == Some(*len)
        };
        if let Some(size) = job.unchecked.take() {
            self.hash(id, Place::Final, size, step);
        } else if job.partial.as_ref().is_some_and(is_whole) {
            self.verify(id, None, step);
        } else {
            self.set_state(id, State::Queued);
        }
    }

    /// The partial file is whole; `digest` is its checksum, if the driver knows it already.
    pub(super) fn verify(&mut self, id: AssetId, digest: Option<Checksum>, step: &mut Step<'_>) {
        let size = self.job(id).have();
        match self.catalogue[id].checksum {
            None => self.publish(id, Place::Partial, size, step),
            Some(_) if digest.is_none() => self.hash(id, Place::Partial, size, step),
            wanted if wanted == digest => self.publish(id, Place::Partial, size, step),
            Some(_) => self.restart(id, Cause::WrongHash, step),
        }
    }

    fn hash(&mut self, id: AssetId, place: Place, size: u64, step: &mut Step<'_>) {
        let checksum = self.catalogue[id].checksum.expect("only a checksum calls for hashing");
        self.job(id).state = State::Hashing(place, size);
        self.disk_operations += 1;
        step.effects.push(Effect::Hash(id, place, checksum.algorithm()));
    }

    pub(super) fn hashed(
        &mut self,
        id: AssetId,
        digest: Result<Checksum, DiskError>,
        step: &mut Step,
    ) {
        let State::Hashing(place, size) = self.end_disk_operation(id, step) else {
            panic!("{id:?} was not being hashed");
        };
        match (place, digest) {
            (Place::Partial, Ok(digest)) => self.verify(id, Some(digest), step),
            (Place::Partial, Err(error)) => self.disk_failed(id, error, step),
            (Place::Final, Ok(digest)) if Some(digest) == self.catalogue[id].checksum => {
                self.discard(id, step);
                self.publish(id, place, size, step);
            }
            (Place::Final, _) => self.advance(id, step),
        }
    }

    fn publish(&mut self, id: AssetId, place: Place, size: u64, step: &mut Step<'_>) {
        let job = self.job(id);
        job.state = State::Publishing(place, size);
        let validator = job.partial.as_ref().and_then(|partial| partial.record.validator.clone());
        let asset = &self.catalogue[id];
        let (checksum, tag) = (asset.checksum, asset.tag.clone());
        let record = Record { size: Some(size), checksum, tag, validator };
        self.disk_operations += 1;
        step.effects.push(Effect::Publish(id, place, record));
    }

    pub(super) fn published(
        &mut self,
        id: AssetId,
        result: Result<(), DiskError>,
        step: &mut Step,
    ) {
        let State::Publishing(place, size) = self.end_disk_operation(id, step) else {
            panic!("{id:?} was not being published");
        };
        match result {
            Ok(()) => self.finish(id, size, step),
            Err(error) => {
                // After a failed sync the bytes cannot be trusted, and the rename may have happened.
                let job = self.job(id);
                (job.cached, job.unchecked) = (None, (place == Place::Final).then_some(size));
                self.discard(id, step);
                self.disk_failed(id, error, step);
            }
        }
    }

    fn end_disk_operation(&mut self, id: AssetId, step: &Step<'_>) -> State {
        self.disk_operations -= 1;
        self.progressed = step.now;
        std::mem::take(&mut self.job(id).state)
    }

    /// The server confirmed the file in place.
    pub(super) fn keep_cached(&mut self, id: AssetId, step: &mut Step<'_>) {
        let (size, _) = self.job(id).cached.take().expect("only a cached file is revalidated");
        self.discard(id, step);
        self.finish(id, size, step);
    }

    pub(super) fn discard(&mut self, id: AssetId, step: &mut Step<'_>) {
        if self.job(id).partial.take().is_some() {
            step.effects.push(Effect::Discard(id));
            self.recount(id);
        }
    }

    /// A full disk stops everything, since every other file would fail in its turn.
    pub(super) fn disk_failed(&mut self, id: AssetId, error: DiskError, step: &mut Step<'_>) {
        self.errors += 1;
        match error {
            DiskError::Full => self.fail_all(step, |_| Failure::DiskFull),
            DiskError::Other(why) => {
                self.discard(id, step);
                self.fail(id, Failure::Disk(why), step);
            }
        }
    }
}
