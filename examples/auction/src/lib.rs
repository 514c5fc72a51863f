//! A guild auction, with a handler, a schedule parser and a battle of our own, on the public API.

mod bidders;
mod check;
mod house;
mod rules;

use liveops_sim::input::{InputError, Problem, Scenario};
use liveops_sim::world::{Harness, Setup, System};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

pub use self::house::{AuctionCall, Bid, Refusal, Sold};

pub fn harness() -> Harness {
    Harness::standard()
        .system(Auctions)
        .handler("high_score", rules::HighScore)
        .parser_first(rules::daily_reset)
        .battle(rules::DiceDuel)
}

/// `[auction]`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Section {
    /// When each lot is sold.
    closes: String,
    /// Switches the planted bug on.
    #[serde(default)]
    buggy: bool,
}

struct Auctions;

impl System for Auctions {
    fn keys(&self) -> &'static [&'static str] {
        &["auction"]
    }

    fn schema(&self, _: &str, generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<Section>())
    }

    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
        let Some(Section { closes, buggy }) = scenario.section("auction")? else { return Ok(()) };
        let closes =
            scenario.chain.parse(&closes).map_err(|error| Problem::at("auction.closes", error))?;
        let dates = scenario.dates.clone();
        setup
            .edges(closes.fires(scenario.start, &dates).take_while(|time| *time < scenario.end))
            .moments(&["auction.outbid", "auction.sold"])
            .costs(&["bid"])
            .behaviour("bidders", bidders::Bidders)
            .check(check::HighestBidWins::default())
            .part(move || house::House::new(closes.clone(), dates.clone(), buggy));
        Ok(())
    }
}
