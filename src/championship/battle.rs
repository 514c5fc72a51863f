//! How one fight is decided.

use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::events::championship::Bout;
use crate::events::{Snapshot, Text};
use crate::random::{Dice, Random, Seed};

/// A battle that fails this often is decided like a draw.
const ATTEMPTS: u64 = 3;

/// A game's combat rules. The result depends on the arguments and on nothing else.
///
/// ```
/// use liveops_sim::championship::{Battle, BattleError, Bout, Bouts, Verdict};
/// use liveops_sim::events::Snapshot;
/// use liveops_sim::random::{Dice, Seed};
///
/// struct Stalemate;
///
/// impl Battle for Stalemate {
///     fn fight(&self, _: &Snapshot, _: &Snapshot, _: &mut Dice) -> Result<Bouts, BattleError> {
///         Ok(Bouts::one(Bout::Draw))
///     }
/// }
///
/// let power = |power| Snapshot { power, ..Snapshot::default() };
/// assert!(Verdict::reach(&Stalemate, &power(900), &power(800), Seed(1)).first_won());
/// ```
pub trait Battle: Send + Sync {
    /// `first` moves first. An error or a panic is a failure, and the fight is tried again.
    fn fight(
        &self,
        first: &Snapshot,
        second: &Snapshot,
        dice: &mut Dice,
    ) -> Result<Bouts, BattleError>;

    /// Recorded in every report. Raise it when the combat rules change.
    fn version(&self) -> u32 {
        1
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the battle failed: {0}")]
pub struct BattleError(pub Text);

/// The bouts of one fight, of which the last decides.
// Two bits each, never both zero, with the last bout in the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bouts(u32);

impl Bouts {
    pub const MAX: usize = 15;

    #[inline]
    pub const fn one(bout: Bout) -> Bouts {
        Bouts(bout as u32 + 1)
    }

    /// Adds a bout. Past [`Bouts::MAX`], reports leave out the earliest.
    #[inline]
    #[must_use]
    pub const fn then(self, bout: Bout) -> Bouts {
        Bouts((self.0 << 2 | Bouts::one(bout).0) & u32::MAX >> 2)
    }
}

/// How a fight ended, in four bytes.
// The bouts, which are absent if the battle failed, above one bit for the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict(u32);

impl Verdict {
    /// Runs a battle. A draw, or three failures, go to the higher power and then to a coin.
    #[inline]
    pub fn reach<B: Battle + ?Sized>(
        battle: &B,
        first: &Snapshot,
        second: &Snapshot,
        seed: Seed,
    ) -> Verdict {
        let attempt = |seed: Seed| {
            let fight = || battle.fight(first, second, &mut seed.dice()).ok();
            catch_unwind(AssertUnwindSafe(fight)).ok().flatten()
        };
        let bouts = attempt(seed).or_else(|| (1..ATTEMPTS).find_map(|n| attempt(seed.with(n))));
        let verdict = Verdict(bouts.map_or(0, |bouts| bouts.0 << 1));
        let first_won = match verdict.deciding_bout() {
            Some(Bout::Draw) | None => match first.power.cmp(&second.power) {
                Ordering::Equal => seed.with(ATTEMPTS).dice().below(2) == 0,
                order => order.is_gt(),
            },
            bout => bout == Some(Bout::First),
        };
        Verdict(verdict.0 | u32::from(first_won))
    }

    #[inline]
    pub fn first_won(self) -> bool {
        self.0 & 1 == 1
    }

    /// Whether the battle kept failing.
    pub fn flagged(self) -> bool {
        self.deciding_bout().is_none()
    }

    #[inline]
    pub fn deciding_bout(self) -> Option<Bout> {
        self.bout_from_end(0)
    }

    pub fn bouts(self) -> impl Iterator<Item = Bout> {
        (0..Bouts::MAX).rev().filter_map(move |index| self.bout_from_end(index))
    }

    #[inline]
    fn bout_from_end(self, index: usize) -> Option<Bout> {
        const BY_CODE: [Option<Bout>; 4] =
            [None, Some(Bout::First), Some(Bout::Second), Some(Bout::Draw)];
        BY_CODE[(self.0 >> (1 + 2 * index) & 3) as usize]
    }
}

/// One bout, won with odds of power squared: twice the power wins four in five. One bout in 64 is
/// a draw, and moving first is worth nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rated;

impl Battle for Rated {
    #[inline]
    fn fight(
        &self,
        first: &Snapshot,
        second: &Snapshot,
        dice: &mut Dice,
    ) -> Result<Bouts, BattleError> {
        const DRAW_SHARE: f64 = 1.0 / 64.0;
        let weight = |side: &Snapshot| f64::from(side.power) * f64::from(side.power);
        let (total, roll) = (weight(first) + weight(second), dice.unit());
        if roll >= 1.0 - DRAW_SHARE || total == 0.0 {
            return Ok(Bouts::one(Bout::Draw));
        }
        let first_wins = roll * total < weight(first) * (1.0 - DRAW_SHARE);
        Ok(Bouts::one(if first_wins { Bout::First } else { Bout::Second }))
    }
}

/// Each side fields a team for each power in its `stats`, or one team with its whole power. The
/// winner of a bout stays on, a draw retires both, and the fight ends when a side has nobody left.
/// The first mover alternates from bout to bout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Teams<B = Rated>(pub B);

impl<B: Battle> Battle for Teams<B> {
    fn fight(
        &self,
        first: &Snapshot,
        second: &Snapshot,
        dice: &mut Dice,
    ) -> Result<Bouts, BattleError> {
        let team = |power| Snapshot { power, ..Snapshot::default() };
        let (mut ours, mut theirs) = (line_up(first), line_up(second));
        let (mut bouts, mut we_start) = (Bouts(0), true);
        while let ([us, our_rest @ ..], [them, their_rest @ ..]) = (ours, theirs) {
            let (starter, other) = if we_start { (us, them) } else { (them, us) };
            let fought = self.0.fight(&team(*starter), &team(*other), dice)?;
            let bout = match Verdict(fought.0 << 1).deciding_bout() {
                Some(Bout::Draw) | None => Bout::Draw,
                bout if (bout == Some(Bout::First)) == we_start => Bout::First,
                _ => Bout::Second,
            };
            ours = if bout == Bout::First { ours } else { our_rest };
            theirs = if bout == Bout::Second { theirs } else { their_rest };
            (bouts, we_start) = (bouts.then(bout), !we_start);
        }
        // A draw that retired only one side's last team leaves the other a walkover.
        Ok(match (Verdict(bouts.0 << 1).deciding_bout(), ours, theirs) {
            (Some(Bout::Draw), [_, ..], []) => bouts.then(Bout::First),
            (Some(Bout::Draw), [], [_, ..]) => bouts.then(Bout::Second),
            _ => bouts,
        })
    }

    fn version(&self) -> u32 {
        self.0.version()
    }
}

fn line_up(side: &Snapshot) -> &[u32] {
    if side.stats.is_empty() { std::slice::from_ref(&side.power) } else { &side.stats }
}
