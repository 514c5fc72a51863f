//! The records of one qualifier: every round and fight, and what each entrant has been through.

use serde::{Deserialize, Serialize};

use super::battle::Verdict;
use crate::events::championship::Stage;

/// The most losses that a qualifier can allow.
pub const LOSSES_MAX: u8 = 7;

const NONE: u32 = u32::MAX;

/// A position in the list of entrants, which is in id order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entrant(pub u32);

impl Entrant {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One game of the qualifier. `a` moved first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fight {
    pub a: Entrant,
    pub b: Entrant,
    pub verdict: Verdict,
}

impl Fight {
    #[inline]
    pub fn winner(&self) -> Entrant {
        std::hint::select_unpredictable(self.verdict.first_won(), self.a, self.b)
    }

    #[inline]
    pub fn loser(&self) -> Entrant {
        std::hint::select_unpredictable(self.verdict.first_won(), self.b, self.a)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    pub stage: Stage,
    /// From 1 in each stage.
    pub number: u16,
    pub bye: Option<Entrant>,
    first_fight: u32,
}

/// Aligned, so that one entrant costs one cache miss.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct History {
    /// Every meeting is somebody's loss, and the last loss ends all meetings, so this is complete.
    beaten_by: [u32; LOSSES_MAX as usize - 1],
    latest_fight: u32,
    byes: u16,
    losses: u8,
}

/// A fight, with the one before it of `a` and of `b`: one entrant's reports need no search.
#[derive(Clone, Copy, Debug)]
struct Linked {
    fight: Fight,
    earlier: [u32; 2],
}

/// The records of one qualifier.
#[derive(Clone, Debug)]
pub struct Ledger {
    histories: Vec<History>,
    rounds: Vec<Round>,
    fights: Vec<Linked>,
    /// Each rules version, after the first fight that was played by it.
    versions: Vec<(u32, u32)>,
}

impl Ledger {
    pub(super) fn new(entrants: usize, losses: u8) -> Ledger {
        assert!((1..=LOSSES_MAX).contains(&losses), "a cut takes 1 to {LOSSES_MAX} losses");
        let blank = History { beaten_by: [NONE; _], latest_fight: NONE, byes: 0, losses: 0 };
        Ledger {
            histories: vec![blank; entrants],
            rounds: Vec::new(),
            fights: Vec::with_capacity(entrants * usize::from(losses)),
            versions: Vec::new(),
        }
    }

    /// Each round with its fights so far.
    pub fn rounds(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Round, impl ExactSizeIterator<Item = Fight>)> + ExactSizeIterator
    {
        (0..self.rounds.len()).map(|index| self.round(index))
    }

    /// A round by its position among all rounds.
    pub(super) fn round(&self, index: usize) -> (Round, impl ExactSizeIterator<Item = Fight>) {
        let round = self.rounds[index];
        let end = self.rounds.get(index + 1).map_or(self.len(), |next| next.first_fight as usize);
        (round, self.fights[round.first_fight as usize..end].iter().map(|linked| linked.fight))
    }

    /// The latest round, and how many fights it has had.
    pub fn latest_round(&self) -> Option<(Round, usize)> {
        self.rounds.last().map(|round| (*round, self.len() - round.first_fight as usize))
    }

    /// The last `count` fights.
    pub fn latest(&self, count: usize) -> impl Iterator<Item = Fight> {
        self.fights[self.len().saturating_sub(count)..].iter().map(|linked| linked.fight)
    }

    /// How many fights there have been.
    pub fn len(&self) -> usize {
        self.fights.len()
    }

    pub fn is_empty(&self) -> bool {
        self.fights.is_empty()
    }

    /// An entrant's fights, latest first, each with its round's position and its rules version.
    pub fn fights_of(&self, entrant: Entrant) -> impl Iterator<Item = (usize, Fight, u32)> {
        let mut next = self.histories[entrant.index()].latest_fight;
        std::iter::from_fn(move || {
            let Linked { fight, earlier } = *self.fights.get(next as usize)?;
            let round = self.rounds.partition_point(|round| round.first_fight <= next) - 1;
            let version = self.versions.iter().rfind(|(from, _)| *from <= next)?.1;
            next = earlier[usize::from(fight.b == entrant)];
            Some((round, fight, version))
        })
    }

    #[inline]
    pub fn losses(&self, entrant: Entrant) -> u8 {
        self.histories[entrant.index()].losses
    }

    pub fn byes(&self, entrant: Entrant) -> u16 {
        self.histories[entrant.index()].byes
    }

    pub(super) fn entrants(&self) -> usize {
        self.histories.len()
    }

    /// For two entrants who are not cut.
    #[inline]
    pub(super) fn have_met(&self, a: Entrant, b: Entrant) -> bool {
        let beat = |winner: Entrant, loser: Entrant| {
            let beaten_by = &self.histories[loser.index()].beaten_by;
            beaten_by.iter().fold(false, |found, by| found | (*by == winner.0))
        };
        beat(a, b) | beat(b, a)
    }

    pub(super) fn next_round_number(&self, stage: Stage) -> u16 {
        self.rounds.last().filter(|last| last.stage == stage).map_or(1, |last| last.number + 1)
    }

    pub(super) fn begin_round(&mut self, stage: Stage, number: u16, bye: Option<Entrant>) {
        self.rounds.push(Round { stage, number, bye: None, first_fight: self.len() as u32 });
        self.correct_bye(bye);
    }

    /// Sets the latest round's bye. What was stored outranks what this release would draw.
    pub(super) fn correct_bye(&mut self, bye: Option<Entrant>) {
        let Some(round) = self.rounds.last_mut() else { return };
        if let Some(drawn) = std::mem::replace(&mut round.bye, bye) {
            self.histories[drawn.index()].byes -= 1;
        }
        if let Some(bye) = bye {
            self.histories[bye.index()].byes += 1;
        }
    }

    pub(super) fn note_version(&mut self, version: u32) {
        if self.versions.last().is_none_or(|(_, latest)| *latest != version) {
            self.versions.push((self.len() as u32, version));
        }
    }

    #[inline]
    pub(super) fn record(&mut self, fight: Fight) {
        let position = self.fights.len() as u32;
        let earlier = [fight.a, fight.b].map(|entrant| {
            std::mem::replace(&mut self.histories[entrant.index()].latest_fight, position)
        });
        let loser = &mut self.histories[fight.loser().index()];
        if let Some(slot) = loser.beaten_by.get_mut(usize::from(loser.losses)) {
            *slot = fight.winner().0;
        }
        loser.losses = loser.losses.saturating_add(1);
        self.fights.push(Linked { fight, earlier });
    }
}
