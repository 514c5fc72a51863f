//! What simulated players do at the auction.

use liveops_sim::random::Random;
use liveops_sim::world::{Answer, Behaviour, Player};

use crate::house::{AuctionCall, Refusal};

pub struct Bidders;

impl Behaviour for Bidders {
    fn visit(&mut self, player: &mut Player<'_>) {
        let coins = player.dice.between(1, 100);
        player.send(AuctionCall::Bid { player: player.id(), coins });
    }

    fn answered(&mut self, answer: Answer, player: &mut Player<'_>) {
        let waited = player.now() - answer.sent;
        match answer.open::<AuctionCall>().1 {
            Ok(_) => player.measure("auction", "winning_bid", waited),
            Err(Refusal::TooLow { highest }) if player.dice.chance(0.3) => {
                player.send(AuctionCall::Bid { player: player.id(), coins: highest + 1 });
            }
            Err(_) => {}
        }
    }
}
