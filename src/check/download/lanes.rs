//! Who may have a connection, and who must.

use std::collections::BTreeMap;

use super::run::{Case, Run, Waiter};
use super::{LANE_LIMITS, NO_IDLING, NO_STARVATION, ORDER};
use crate::events::download::{Lane, Limits, Priority};
use crate::time::Time;

#[derive(Debug, Default)]
pub(super) struct Lanes {
    /// Waiters of fresh assets, with their item, in lines of one lane and priority.
    fresh: BTreeMap<Spot, (usize, Time)>,
    running: [u32; 3],
    /// The last time at which each lane was seen to be full.
    full_until: [Option<Time>; 3],
}

/// A waiter's standing in its lane; the least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    priority_now: u8,
    number: u64,
    priority_asked: u8,
}

/// A lane, a priority and a request's number, in one word that orders by them in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Spot(u64);

impl Spot {
    const NUMBER_MAX: u64 = (1 << 48) - 1;

    fn new(lane: Lane, priority: u8, number: u64) -> Spot {
        Spot((lane as u64) << 56 | u64::from(priority) << 48 | number)
    }
}

fn line(waiter: &Waiter) -> Spot {
    let priority = if waiter.lane == Lane::Serial { waiter.priority as u8 } else { 0 };
    Spot::new(waiter.lane, priority, waiter.number)
}

fn standing(spot: Spot, asked: Time, case: &Case) -> Standing {
    let (priority_asked, number) = ((spot.0 >> 48) as u8, spot.0 & Spot::NUMBER_MAX);
    let mut priority_now = priority_asked;
    let mut next_step = asked + case.limits.aging;
    while priority_now > 0 && next_step <= case.at {
        (priority_now, next_step) = (priority_now - 1, next_step + case.limits.aging);
    }
    Standing { priority_now, number, priority_asked }
}

impl Lanes {
    pub fn join(&mut self, waiter: &Waiter, item: usize) {
        self.fresh.insert(line(waiter), (item, waiter.asked));
    }

    pub fn leave(&mut self, waiter: &Waiter) {
        self.fresh.remove(&line(waiter));
    }

    pub fn opened(&mut self, lane: Lane) {
        self.running[lane as usize] += 1;
    }

    pub fn closing(&mut self, lane: Lane, case: &Case<'_>) {
        for other in Lane::ALL {
            if !self.has_room(other, case.limits) {
                self.full_until[other as usize] = Some(case.at);
            }
        }
        self.running[lane as usize] -= 1;
    }

    fn has_room(&self, lane: Lane, limits: &Limits) -> bool {
        let most = match lane {
            Lane::Parallel => limits.connections,
            Lane::Serial => 1,
            Lane::Queued => limits.queued_at_once,
        };
        self.running[lane as usize] < most && self.running.iter().sum::<u32>() < limits.connections
    }
}

impl Run {
    /// Takes an asset out of the order of first attempts.
    pub fn spend_freshness(&mut self, index: usize) {
        if std::mem::take(&mut self.items[index].fresh) {
            self.items[index].waiters.iter().for_each(|waiter| self.lanes.leave(waiter));
        }
    }

    pub fn judge_room(&self, index: usize, lane: Lane, case: &mut Case<'_>) {
        let room = self.lanes.has_room(lane, case.limits);
        case.require(LANE_LIMITS, room, &self.items[index], "started on a full lane");
    }

    pub fn judge_start(&mut self, index: usize, lane: Lane, case: &mut Case<'_>) {
        let was_fresh = self.items[index].fresh;
        self.spend_freshness(index);
        let item = &self.items[index];
        let in_lane = item.waiting().filter(|waiter| waiter.lane == lane);
        let best = in_lane.map(|it| (standing(line(it), it.asked, case), it)).min_by_key(|it| it.0);
        case.require(
            LANE_LIMITS,
            best.is_some(),
            item,
            "started on a lane that did not ask for it",
        );
        let Some((own, waiter)) = best else { return };
        self.judge_idling(index, waiter, case);
        if self.origins.iter().all(|origin| !origin.may_be_shut()) {
            self.judge_precedence(index, lane, case);
        }
        if was_fresh && let Some(rival) = self.first_in(lane, case) {
            let by_aging =
                |first: Standing, second: Standing| first.priority_asked > second.priority_asked;
            if by_aging(rival, own) {
                case.require(NO_STARVATION, own < rival, item, "overtook a request that had aged");
            } else if own.priority_asked > rival.priority_asked {
                case.require(ORDER, own < rival, item, "started before a higher priority");
                case.mark_if(own < rival, "download.started_by_aging");
            } else {
                case.require(ORDER, own < rival, item, "started before an earlier request");
            }
        }
    }

    fn judge_precedence(&self, index: usize, lane: Lane, case: &mut Case<'_>) {
        let item = &self.items[index];
        let has_one = |lane: Lane| self.lanes.running[lane as usize] > 0;
        if lane != Lane::Parallel && (has_one(lane) || !has_one(Lane::Parallel)) {
            let urgent = self.first_in(Lane::Parallel, case).is_some();
            case.require(ORDER, !urgent, item, "started before the parallel lane");
        }
        for other in [Lane::Serial, Lane::Queued] {
            if has_one(lane) && !has_one(other) {
                let starved = self.first_in(other, case).is_some();
                case.require(NO_STARVATION, !starved, item, "took another lane's only connection");
            }
        }
    }

    /// The best standing among the first of each line, if nothing could be holding it up.
    fn first_in(&self, lane: Lane, case: &Case<'_>) -> Option<Standing> {
        let lines = if lane == Lane::Serial { Priority::ALL.len() as u8 } else { 1 };
        let first_of = |priority| {
            let first = self.lanes.fresh.range(Spot::new(lane, priority, 0)..).next();
            let last = Spot::new(lane, priority, Spot::NUMBER_MAX);
            let (key, &(index, asked)) = first.filter(|(spot, _)| **spot <= last)?;
            let item = &self.items[index];
            let free = item.usable_origins().any(|origin| !self.origins[origin].may_be_shut());
            (free && !item.finished).then(|| standing(*key, asked, case))
        };
        (0..lines).filter_map(first_of).min()
    }

    /// Holds if something has kept this waiter from a connection right up to now.
    pub fn judge_idling(&self, index: usize, waiter: &Waiter, case: &mut Case<'_>) {
        let item = &self.items[index];
        if item.finished
            || self.is_in_flight(index)
            || !self.lanes.has_room(waiter.lane, case.limits)
        {
            return;
        }
        let open_by = item.usable_origins().map(|origin| self.open_by(origin)).min();
        let room_since = self.lanes.full_until[waiter.lane as usize];
        let ready_by = item.retries.ready_by.max(item.settled);
        let excuses = [Some(waiter.asked), Some(ready_by), open_by, room_since];
        let excused = excuses.into_iter().flatten().any(|until| case.at <= until);
        case.require(NO_IDLING, excused, item, "waited beside a free connection");
    }
}
