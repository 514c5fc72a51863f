//! Which lane gets a free connection, and which asset gets the lane.

use super::job::{State, Step};
use super::{AssetId, Downloader, Effect, Lane, OriginId};

impl Downloader {
    /// Changes a job's state, and moves its tickets to where that state keeps them.
    pub(super) fn set_state(&mut self, asset: AssetId, state: State) {
        let job = self.jobs.get_mut(&asset).expect("only a job has a state");
        let mirrors = self.catalogue.mirrors(asset);
        for shelf in job.shelves(mirrors) {
            job.waiters.iter().for_each(|waiter| self.queue.remove(shelf, waiter.ticket));
        }
        job.state = state;
        for shelf in job.shelves(mirrors) {
            job.waiters.iter().for_each(|waiter| self.queue.insert(shelf, waiter.ticket, asset));
        }
    }

    pub(super) fn fill_connections(&mut self, step: &mut Step<'_>) {
        if self.queue.is_empty() || self.attempts.len() == self.settings.connections {
            return;
        }
        self.send_probes(step);
        // Every lane gets its first connection before any gets a second.
        for lane in Lane::ALL {
            if self.running(lane) == 0 {
                self.start_next(lane, step);
            }
        }
        for lane in [Lane::Parallel, Lane::Queued] {
            while self.start_next(lane, step) {}
        }
    }

    /// The lanes take turns to probe, so that assets which always fail cannot keep an origin shut
    /// to the rest.
    fn send_probes(&mut self, step: &mut Step<'_>) {
        let mut from = OriginId(0);
        while let Some(&origin) = self.origins.reopened.range(from..).next() {
            from.0 = origin.0 + 1;
            let mut lanes = Lane::ALL;
            if !lanes.iter().any(|lane| self.queue.holds(Some(origin), *lane)) {
                self.origins.reopened.remove(&origin);
            } else if let Some(probes) = self.origins.probe_due(origin) {
                lanes.rotate_left(probes as usize % Lane::ALL.len());
                let can_probe =
                    |lane: &Lane| self.has_room(*lane) && self.queue.holds(Some(origin), *lane);
                if let Some(lane) = lanes.into_iter().find(can_probe) {
                    self.start_next(lane, step);
                }
            }
        }
    }

    fn running(&self, lane: Lane) -> usize {
        self.attempts.iter().filter(|attempt| attempt.get.lane == lane).count()
    }

    fn has_room(&self, lane: Lane) -> bool {
        self.attempts.len() < self.settings.connections
            && match lane {
                Lane::Parallel => true,
                Lane::Serial => self.running(lane) == 0,
                Lane::Queued => self.running(lane) < self.settings.queued_at_once,
            }
    }

    /// Starts the lane's next asset that has an open origin, if there is room. Says whether it did.
    fn start_next(&mut self, lane: Lane, step: &mut Step<'_>) -> bool {
        while self.queue.has_any(lane) && self.has_room(lane) {
            let parked = self.origins.reopened.iter().copied().map(Some);
            let shelves = std::iter::once(None).chain(parked);
            let Some(asset) = self.queue.next(shelves, lane, step.now, self.settings.aging) else {
                break;
            };
            let open = (self.jobs[&asset].candidates(self.catalogue.mirrors(asset)))
                .find(|(_, mirror)| self.origins.is_open(mirror.origin));
            if let Some((mirror, _)) = open {
                self.begin_attempt(asset, mirror, lane, step);
                return true;
            }
            self.set_state(asset, State::Parked);
            step.effects.push(Effect::Held(asset));
        }
        false
    }
}
