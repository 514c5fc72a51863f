//! Bandwidth, shared max-min fairly among flows: by a player's link, a mirror's edges and its origin.
//!
//! Flows that have the same mirror, the same source and the same share of their link always run at
//! one rate, so they share a clock that counts the bytes each has been served. A flow is a mark on
//! that clock, and a change of rate touches no flow. An event costs a few heap operations and a
//! pass over the groups in use, of which there are a few dozen however many flows there are.

use std::cmp::Reverse;

use dary_heap::QuaternaryHeap;
use smallvec::SmallVec;

use crate::download::TransferId;
use crate::events::PlayerId;
use crate::lookup::Lookup;
use crate::time::{Mono, Span};
use crate::world::download::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FlowId(u32);

/// Bytes a second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates {
    pub edges: f64,
    pub origin: f64,
}

/// One player's link, which its flows share equally.
#[derive(Debug, Default)]
pub(super) struct Link {
    /// Bytes a second. A change takes hold when a flow next starts or stops.
    pub bandwidth: u64,
    flows: SmallVec<[FlowId; 6]>,
}

#[derive(Debug)]
struct Flow {
    owner: (PlayerId, TransferId),
    bytes: u64,
    group: usize,
    /// The reading of its group's clock at which it is done.
    mark: f64,
    /// Tells its entry in a heap from those that it left behind.
    stamp: u32,
}

#[derive(Debug)]
struct Group {
    source: Source,
    cap: f64,
    rate: f64,
    clock: f64,
    flows: u32,
    /// A mark's bits, which order as it does, with the flow and its stamp. Four fill a cache line.
    marks: QuaternaryHeap<Reverse<(u64, u32, u32)>>,
}

#[derive(Debug, Default)]
pub(super) struct Flows {
    /// Of each site.
    capacities: Vec<Rates>,
    flows: Vec<Flow>,
    free: Vec<FlowId>,
    groups: Vec<Group>,
    group_of: Lookup<(Source, u64), usize>,
    in_use: Vec<usize>,
    now: Mono,
    /// Whether rates are out of date. They are put right before time moves.
    changed: bool,
    load: Rates,
    next: Option<(Mono, FlowId)>,
}

impl Flows {
    pub fn set_capacities(&mut self, capacities: Vec<Rates>) {
        (self.capacities, self.changed) = (capacities, true);
    }

    /// Moves time on, and returns the load of all sites while it passed.
    pub fn advance(&mut self, now: Mono) -> Rates {
        if now > self.now {
            self.settle();
            let seconds = (now - self.now).secs_f64();
            for &group in &self.in_use {
                let group = &mut self.groups[group];
                group.clock += group.rate * seconds;
            }
            self.now = now;
        }
        self.load
    }

    pub fn start(
        &mut self,
        link: &mut Link,
        owner: (PlayerId, TransferId),
        source: Source,
        bytes: u64,
    ) -> FlowId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.flows.push(Flow { owner, bytes, group: 0, mark: 0.0, stamp: 0 });
            FlowId(self.flows.len() as u32 - 1)
        });
        let flow = &mut self.flows[id.0 as usize];
        (flow.owner, flow.bytes) = (owner, bytes);
        let cap = self.share_out(link, link.flows.len() + 1);
        link.flows.push(id);
        self.join(id, source, cap, bytes as f64);
        id
    }

    /// Returns how many bytes it delivered.
    pub fn stop(&mut self, link: &mut Link, id: FlowId) -> u64 {
        let delivered = self.delivered(id);
        self.leave(id);
        self.free.push(id);
        link.flows.retain(|other| *other != id);
        self.share_out(link, link.flows.len());
        delivered
    }

    /// Short of the whole until the flow is [`Flows::finished`].
    pub fn delivered(&self, id: FlowId) -> u64 {
        let flow = &self.flows[id.0 as usize];
        flow.bytes.saturating_sub((self.left(flow).ceil() as u64).max(1))
    }

    pub fn next_finish(&mut self) -> Option<Mono> {
        self.settle();
        self.next.map(|(at, _)| at)
    }

    /// The owner of a flow that is done by now, who must stop it.
    pub fn finished(&mut self) -> Option<(PlayerId, TransferId)> {
        self.settle();
        let (_, id) = self.next.filter(|(at, _)| *at <= self.now)?;
        Some(self.flows[id.0 as usize].owner)
    }

    fn left(&self, flow: &Flow) -> f64 {
        (flow.mark - self.groups[flow.group].clock).max(0.0)
    }

    /// Gives each of the link's flows one of `shares` equal shares, and returns its size.
    fn share_out(&mut self, link: &Link, shares: usize) -> u64 {
        let cap = (link.bandwidth / shares.max(1) as u64).max(1);
        for &id in &link.flows {
            let flow = &self.flows[id.0 as usize];
            let (source, left) = (self.groups[flow.group].source, self.left(flow));
            self.leave(id);
            self.join(id, source, cap, left);
        }
        cap
    }

    fn join(&mut self, id: FlowId, source: Source, cap: u64, left: f64) {
        let index = *self.group_of.entry((source, cap)).or_insert_with(|| {
            let (cap, marks) = (cap as f64, QuaternaryHeap::new());
            self.groups.push(Group { source, cap, rate: 0.0, clock: 0.0, flows: 0, marks });
            self.groups.len() - 1
        });
        let (group, flow) = (&mut self.groups[index], &mut self.flows[id.0 as usize]);
        if group.flows == 0 {
            self.in_use.push(index);
        }
        group.flows += 1;
        (flow.group, flow.mark) = (index, group.clock + left);
        group.marks.push(Reverse((flow.mark.to_bits(), id.0, flow.stamp)));
        self.changed = true;
    }

    fn leave(&mut self, id: FlowId) {
        let flow = &mut self.flows[id.0 as usize];
        flow.stamp = flow.stamp.wrapping_add(1);
        let index = flow.group;
        let group = &mut self.groups[index];
        group.flows -= 1;
        if group.flows == 0 {
            group.marks.clear();
            group.clock = 0.0;
            self.in_use.retain(|other| *other != index);
        } else if group.marks.len() > 3 * group.flows as usize + 16 {
            group.marks.retain(|Reverse((_, id, stamp))| self.flows[*id as usize].stamp == *stamp);
        }
        self.changed = true;
    }

    fn settle(&mut self) {
        if !std::mem::take(&mut self.changed) {
            return;
        }
        let mut demands = [Rates::default(); u8::BITS as usize];
        for &group in &self.in_use {
            let group = &mut self.groups[group];
            group.rate = group.cap;
            demands[usize::from(group.source.site)].add(group);
        }
        for (site, demand) in (0..self.capacities.len() as u8).zip(demands) {
            let capacity = self.capacities[usize::from(site)];
            if demand.origin > capacity.origin {
                self.squeeze(capacity.origin, |source| source.site == site && source.miss);
            }
            if demand.edges > capacity.edges {
                self.squeeze(capacity.edges, |source| source.site == site);
            }
        }
        self.find_next();
    }

    /// Lowers the fastest of these groups to the one level at which they all fit.
    fn squeeze(&mut self, capacity: f64, shares_it: impl Fn(Source) -> bool) {
        let mut level = 0.0;
        loop {
            let (mut spare, mut hungry) = (capacity, 0.0);
            for group in self.in_use.iter().map(|group| &self.groups[*group]) {
                match shares_it(group.source) {
                    true if group.rate <= level => spare -= group.rate * f64::from(group.flows),
                    true => hungry += f64::from(group.flows),
                    false => {}
                }
            }
            if hungry == 0.0 || spare / hungry <= level {
                break;
            }
            level = spare / hungry;
        }
        for &group in &self.in_use {
            let group = &mut self.groups[group];
            if shares_it(group.source) {
                group.rate = group.rate.min(level);
            }
        }
    }

    fn find_next(&mut self) {
        self.load = Rates::default();
        let mut soonest: Option<(f64, u32)> = None;
        for &group in &self.in_use {
            let group = &mut self.groups[group];
            self.load.add(group);
            while let Some(&Reverse((mark, id, stamp))) = group.marks.peek() {
                if self.flows[id as usize].stamp == stamp {
                    let seconds = (f64::from_bits(mark) - group.clock) / group.rate;
                    soonest = soonest.filter(|(best, _)| *best <= seconds).or(Some((seconds, id)));
                    break;
                }
                group.marks.pop();
            }
        }
        let at =
            |seconds: f64| self.now + Span::from_micros((seconds * 1e6).ceil().max(0.0) as i64);
        self.next = soonest.map(|(seconds, id)| (at(seconds), FlowId(id)));
    }
}

impl Rates {
    fn add(&mut self, group: &Group) {
        let rate = group.rate * f64::from(group.flows);
        self.edges += rate;
        self.origin += if group.source.miss { rate } else { 0.0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HIT: Source = Source { site: 0, miss: false };
    const MISS: Source = Source { site: 0, miss: true };

    /// Starts the flows together, and gives the second at which each is done.
    fn finishes(capacity: Rates, links: &[(u64, &[(Source, u64)])]) -> Vec<f64> {
        let mut flows = Flows::default();
        flows.set_capacities(vec![capacity]);
        let (mut open, mut ids) = (Vec::new(), Vec::new());
        for (player, &(bandwidth, wanted)) in (0..).zip(links) {
            let mut link = Link { bandwidth, ..Link::default() };
            for &(source, bytes) in wanted {
                let owner = (PlayerId(player), TransferId(ids.len() as u64));
                ids.push(flows.start(&mut link, owner, source, bytes));
            }
            open.push(link);
        }
        let mut seconds = vec![0.0; ids.len()];
        while let Some(at) = flows.next_finish() {
            let load = flows.advance(at);
            assert!(load.edges <= capacity.edges + 1e-6 && load.origin <= capacity.origin + 1e-6);
            let (player, TransferId(number)) = flows.finished().unwrap();
            flows.stop(&mut open[player.0 as usize], ids[number as usize]);
            seconds[number as usize] = ((at - Mono::ZERO).secs_f64() * 1e3).round() / 1e3;
        }
        seconds
    }

    #[test]
    fn a_link_is_shared_equally_and_freed_when_a_flow_ends() {
        let roomy = Rates { edges: 1e9, origin: 1e9 };
        assert_eq!(finishes(roomy, &[(100, &[(HIT, 100), (HIT, 300)])]), [2.0, 4.0]);
    }

    #[test]
    fn what_a_slow_link_cannot_use_goes_to_the_others() {
        let edges = Rates { edges: 100.0, origin: 1e9 };
        let links: [(u64, &[_]); 3] =
            [(10, &[(HIT, 100)]), (999, &[(HIT, 90)]), (999, &[(HIT, 180)])];
        assert_eq!(finishes(edges, &links), [10.0, 2.0, 3.0]);
    }

    #[test]
    fn only_misses_share_the_origin() {
        let both = Rates { edges: 100.0, origin: 20.0 };
        let links: [(u64, &[_]); 3] =
            [(999, &[(MISS, 50)]), (999, &[(MISS, 50)]), (999, &[(HIT, 80)])];
        assert_eq!(finishes(both, &links), [5.0, 5.0, 1.0]);
    }
}
