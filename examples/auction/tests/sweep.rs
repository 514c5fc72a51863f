use liveops_sim::input::Document;
use liveops_sim::sim::Sweep;

#[test]
fn the_auction_survives_restarts() {
    let scenario = Document::load("auction.toml").unwrap();
    Sweep::new(&auction::harness(), &scenario, 0..20).assert_holds();
}

/// Take out `should_panic` to see the seed and the shrunk incident.
#[test]
#[should_panic(expected = "broke auction.highest_wins")]
fn the_planted_bug_is_found() {
    let mut scenario = Document::load("auction.toml").unwrap();
    scenario.assign("auction.buggy=true").unwrap();
    Sweep::new(&auction::harness(), &scenario, 0..20).assert_holds();
}
