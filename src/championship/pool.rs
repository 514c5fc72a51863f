//! How the bets on one series are paid.

/// The coins staked on one series, by how they turned out.
///
/// ```
/// use liveops_sim::championship::Pool;
///
/// let pool = Pool { on_winner: 30, on_loser: 70 };
/// // Of the 100 coins, one is left for the house.
/// assert_eq!([pool.payout(10, true), pool.payout(20, true), pool.payout(70, false)], [33, 66, 0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pool {
    pub on_winner: u64,
    pub on_loser: u64,
}

impl Pool {
    /// Those who were right share the pool by stake, rounding down. If nobody was, all are refunded.
    pub fn payout(&self, stake: u64, right: bool) -> u64 {
        if self.on_winner == 0 {
            stake
        } else if right {
            let pool = u128::from(self.on_winner) + u128::from(self.on_loser);
            (u128::from(stake) * pool / u128::from(self.on_winner)) as u64
        } else {
            0
        }
    }
}
