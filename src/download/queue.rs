//! The order in which waiting requests get a connection.
//!
//! Each request holds its own ticket, so an asset stands wherever its best waiter does. Requests
//! of one class age alike, so only the first of each class can be next, and nothing is re-sorted.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{AssetId, Lane, OriginId, Priority};
use crate::time::{Mono, Span};

const PRIORITIES: u8 = Priority::ALL.len() as u8;

/// `None` is the main line. An asset whose origins are all shut is parked on a shelf for each, out
/// of the way of the others, and is taken straight from there: an outage moves it once at most.
pub(super) type Shelf = Option<OriginId>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket {
    /// A priority of the serial lane, or one of the other lanes.
    class: u8,
    pub turn: u64,
    pub since: Mono,
}

impl Ticket {
    pub fn new(lane: Lane, priority: Priority, turn: u64, since: Mono) -> Ticket {
        let class = if lane == Lane::Serial { priority as u8 } else { classes(lane).start };
        Ticket { class, turn, since }
    }
}

fn classes(lane: Lane) -> Range<u8> {
    match lane {
        Lane::Serial => 0..PRIORITIES,
        Lane::Parallel => PRIORITIES..PRIORITIES + 1,
        Lane::Queued => PRIORITIES + 1..PRIORITIES + 2,
    }
}

/// A shelf, a class and a turn, as one number: searching is mostly comparing.
type Position = u128;

fn position(shelf: Shelf, class: u8, turn: u64) -> Position {
    let shelf = shelf.map_or(0, |origin| u128::from(origin.0) + 1);
    (shelf << 8 | u128::from(class)) << 64 | u128::from(turn)
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    tickets: BTreeMap<Position, (AssetId, Mono)>,
    /// Spares most searches, since most classes are empty.
    in_class: [u32; PRIORITIES as usize + 2],
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.tickets.is_empty()
    }

    pub fn insert(&mut self, shelf: Shelf, ticket: Ticket, asset: AssetId) {
        let place = position(shelf, ticket.class, ticket.turn);
        if self.tickets.insert(place, (asset, ticket.since)).is_none() {
            self.in_class[ticket.class as usize] += 1;
        }
    }

    pub fn remove(&mut self, shelf: Shelf, ticket: Ticket) {
        if self.tickets.remove(&position(shelf, ticket.class, ticket.turn)).is_some() {
            self.in_class[ticket.class as usize] -= 1;
        }
    }

    pub fn has_any(&self, lane: Lane) -> bool {
        classes(lane).any(|class| self.in_class[class as usize] > 0)
    }

    pub fn holds(&self, shelf: Shelf, lane: Lane) -> bool {
        self.firsts(shelf, lane).next().is_some()
    }

    /// The asset whose turn it is in a lane, among those on these shelves.
    pub fn next(
        &self,
        shelves: impl Iterator<Item = Shelf>,
        lane: Lane,
        now: Mono,
        aging: Span,
    ) -> Option<AssetId> {
        let mut best = None;
        for shelf in shelves {
            for (ticket, asset) in self.firsts(shelf, lane) {
                let priority = i64::from(ticket.class - classes(lane).start);
                let steps = (now - ticket.since).micros() / aging.micros();
                let rank = ((priority - steps).max(0), ticket.turn);
                if best.is_none_or(|(least, _)| rank < least) {
                    best = Some((rank, asset));
                }
            }
        }
        best.map(|(_, asset)| asset)
    }

    fn firsts(&self, shelf: Shelf, lane: Lane) -> impl Iterator<Item = (Ticket, AssetId)> {
        classes(lane).filter(|class| self.in_class[*class as usize] > 0).filter_map(move |class| {
            let (&found, &(asset, since)) =
                self.tickets.range(position(shelf, class, 0)..).next()?;
            let turn = found as u64;
            (found == position(shelf, class, turn))
                .then_some((Ticket { class, turn, since }, asset))
        })
    }
}
