//! The auction's invariant. It sees events, and knows nothing of how the house works.

use liveops_sim::check::{Breach, Check, Invariant, Needs, Verdicts};
use liveops_sim::events::Entry;

use crate::house::{Bid, Outbid, Sold};

const HIGHEST_WINS: Invariant =
    Invariant::new("auction.highest_wins", Needs::Journal, "a lot goes to its highest bid");

#[derive(Default)]
pub struct HighestBidWins {
    highest: Option<Bid>,
}

impl Check for HighestBidWins {
    fn invariants(&self) -> &'static [Invariant] {
        &[HIGHEST_WINS]
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        if let Some(Outbid { by }) = entry.event.custom() {
            self.highest = self.highest.filter(|highest| highest.coins >= by.coins).or(Some(by));
        } else if let Some(Sold { to }) = entry.event.custom() {
            let highest = self.highest.take();
            verdicts.require(HIGHEST_WINS, to == highest, || {
                let coins = |bid: Option<Bid>| bid.map_or(0, |bid| bid.coins);
                Breach::new(
                    "sold too low",
                    format!("the lot went for {}, after a bid of {}", coins(to), coins(highest)),
                )
            });
        }
    }
}
