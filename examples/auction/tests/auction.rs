use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use auction::{AuctionCall, Sold};
use liveops_sim::Rehearsal;
use liveops_sim::events::PlayerId;
use liveops_sim::input::Document;
use liveops_sim::live::History;
use liveops_sim::sim::Sweep;

fn scenario() -> Document {
    Document::load("auction.toml").unwrap()
}

#[test]
fn the_auction_survives_restarts() {
    let tally = Sweep::new(&auction::harness(), &scenario(), 0..20).assert_holds();
    assert!(!tally.histograms["auction.winning_bid"].is_empty());
}

/// Take out `should_panic` to see the seed and the shrunk incident.
#[test]
#[should_panic(expected = "broke auction.highest_wins")]
fn the_planted_bug_is_found() {
    let mut scenario = scenario();
    scenario.assign("auction.buggy=true").unwrap();
    Sweep::new(&auction::harness(), &scenario, 0..20).assert_holds();
}

#[test]
fn a_lot_that_closes_during_a_crash_goes_to_its_highest_bid() {
    let mut sim = Rehearsal::new(&auction::harness(), &scenario());
    sim.call(AuctionCall::Bid { player: PlayerId(1), coins: 10 }).unwrap();
    sim.call(AuctionCall::Bid { player: PlayerId(2), coins: 20 }).unwrap();
    sim.run_until("2027-03-01 04:59").crash_for("2m");
    let sold = sim.assert_holds().events::<Sold>();
    assert_eq!(Vec::from_iter(sold.iter().map(|it| it.to.unwrap().player)), [PlayerId(2)]);
}

#[test]
fn our_program_serves_bids_and_its_journal_replays() {
    let folder = tempfile::tempdir().unwrap();
    let database = folder.path().join("server.db");
    let mut server = Command::new(env!("CARGO_BIN_EXE_auction"))
        .args(["serve", "auction.toml", "--listen", "127.0.0.1:0", "--db"])
        .arg(&database)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut bid = || -> std::io::Result<String> {
        let mut line = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut line)?;
        let mut socket =
            TcpStream::connect(line.trim().trim_start_matches("listening on http://"))?;
        let token = std::fs::read_to_string(database.with_added_extension("token"))?;
        let body = r#"{"player": 1, "coins": 10}"#;
        write!(socket, "POST /v1/auction/bid HTTP/1.0\r\ncontent-length: {}\r\n", body.len())?;
        write!(socket, "authorization: Bearer {}\r\n\r\n{body}", token.trim())?;
        let mut response = String::new();
        socket.read_to_string(&mut response).map(|_| response)
    };
    let response = bid();
    server.kill().unwrap();
    server.wait().unwrap();

    assert!(response.unwrap().starts_with("HTTP/1.0 200"));
    let history = History::open(&database).unwrap();
    assert!(history.replay(&auction::harness()).unwrap().ok());
}

#[test]
fn our_programs_help_names_it() {
    let help = Command::new(env!("CARGO_BIN_EXE_auction")).args(["run", "--help"]).output();
    assert!(String::from_utf8(help.unwrap().stdout).unwrap().contains("  auction run --seed"));
}
