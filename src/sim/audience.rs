//! The last stage of a run: all that only reads the trace.

use std::cell::LazyCell;

use super::backdrop::Page;
use super::halt::Halt;
use crate::check::{End, Judge, Strands};
use crate::events::{Digest, Entry};
use crate::time::Time;

/// Sees each line of the trace, in order.
type Observer<'a> = Box<dyn FnMut(&Entry) + 'a>;

pub(super) struct Audience<'a> {
    pub judge: Judge,
    pub observers: Vec<(Strands, Observer<'a>)>,
    /// Of each strand.
    pub digests: [Digest; 2],
    pub halt: Option<Halt>,
    /// The time of the entry that was last being looked at.
    pub reached: Time,
}

impl<'a> Audience<'a> {
    pub fn new(judge: Judge, start: Time) -> Audience<'a> {
        Audience {
            judge,
            observers: Vec::new(),
            digests: Default::default(),
            halt: None,
            reached: start,
        }
    }

    pub fn read(&mut self, page: Page<'_>) {
        let (game, models): (Vec<_>, Vec<_>) =
            (page.game.iter().collect(), page.models.iter().collect());
        let woven = LazyCell::new(|| page.woven());
        self.unless_halted(|Audience { judge, observers, digests, reached, .. }| {
            page.game.iter().for_each(|entry| digests[0].add_quickly(entry));
            page.models.iter().for_each(|entry| digests[1].add_quickly(entry));

            let entries = |strands| match strands {
                Strands::Game => &game[..],
                Strands::Models => &models[..],
                Strands::Both => &woven[..],
            };
            for (strands, observer) in observers {
                for entry in entries(*strands) {
                    *reached = entry.at;
                    observer(entry);
                }
            }
            judge.observe_all(entries, reached);
        });
    }

    pub fn finish(&mut self, end: &End) {
        self.unless_halted(|audience| {
            audience.reached = end.at;
            audience.judge.finish(end);
        });
    }

    fn unless_halted(&mut self, work: impl FnOnce(&mut Self)) {
        if self.halt.is_none() {
            self.halt = Halt::of_panic(|| work(self));
        }
    }
}
