//! The championship's randomness, keyed so that doing anything again draws the same.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::events::championship::{Board, Stage};
use crate::random::{Random, Seed, Stream};

/// The key to a tree of ChaCha streams. Whoever knows it can predict every fight under it.
///
/// ```
/// use liveops_sim::championship::Draws;
///
/// let secret = Draws::from_secret([7; 32]);
/// assert_ne!(secret.child(1), secret.child(2));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draws([u8; 32]);

impl Draws {
    /// For production, with 32 bytes from the operating system.
    pub const fn from_secret(secret: [u8; 32]) -> Draws {
        Draws(secret)
    }

    /// For simulations and tests.
    pub fn from_seed(seed: Seed) -> Draws {
        Draws::from_random(seed.dice())
    }

    /// An independent key, for a season or a zone.
    #[must_use]
    pub fn child(&self, id: u64) -> Draws {
        Draws::from_random(Stream::keyed(self.0, id | 1 << 63))
    }

    /// Decides who meets whom.
    pub(super) fn pairing(&self, board: Board, stage: Stage, round: u16) -> Stream {
        self.fights(board, stage, round, 0)
    }

    /// Its nth draw seeds the nth fight. Games count from 1.
    pub(super) fn fights(&self, board: Board, stage: Stage, round: u16, game: u8) -> Stream {
        let [low, high] = round.to_le_bytes();
        let id = [game, low, high, stage as u8, board as u8, 0, 0, 0];
        Stream::keyed(self.0, u64::from_le_bytes(id))
    }

    fn from_random(mut random: impl Random) -> Draws {
        let mut key = [0; 32];
        key.as_chunks_mut().0.fill_with(|| random.next_u64().to_le_bytes());
        Draws(key)
    }
}

impl fmt::Debug for Draws {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Draws(secret)")
    }
}
