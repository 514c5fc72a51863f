//! One suite for both stores, and what only SQLite has: checkpoints and retention.

use std::path::PathBuf;

use liveops_sim::events::Digest;
use liveops_sim::input::Scenario;
use liveops_sim::live::{History, Store};
use liveops_sim::machine::{
    Call, Commit, Machine, Outcome, Part, RecordError, Records, Request, Stored, Table, Tx,
};
use liveops_sim::random::{Random, Seed};
use liveops_sim::server::{Batch, Boot, Effect, Input, Journalled, Ticket};
use liveops_sim::time::{Mono, Now, Span, Time};
use liveops_sim::world::{Harness, Setup};
use serde::{Deserialize, Serialize};

use crate::support::till::Never;
use crate::support::{Desk, HEAD};

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
enum Scribble {
    Put { group: u64, item: u64, value: Vec<u8> },
    Delete { group: u64, item: u64 },
    DeleteGroup { group: u64 },
    Read {},
}

type Contents = Vec<(u64, u64, Vec<u8>)>;

impl Call for Scribble {
    const PART: &'static str = "pad";
    /// What the last boot read back.
    type Reply = Contents;
    type Refusal = Never;

    fn kind(&self) -> &'static str {
        "scribble"
    }
}

const PAGES: Table<Vec<u8>> = Table::new(255);

struct Pad(Contents);

impl Part for Pad {
    type Call = Scribble;

    fn boot(&mut self, stored: Stored<'_>, _: &mut Tx<'_>) -> Result<(), RecordError> {
        stored.scan(PAGES).try_for_each(|record| record.map(|record| self.0.push(record)))
    }

    fn handle(&mut self, call: &Scribble, tx: &mut Tx<'_>) -> Outcome<Scribble> {
        match *call {
            Scribble::Put { group, item, ref value } => tx.put(PAGES, group, item, value),
            Scribble::Delete { group, item } => tx.delete(PAGES, group, item),
            Scribble::DeleteGroup { group } => tx.delete_group(PAGES, group),
            Scribble::Read {} => {}
        }
        Ok(self.0.clone())
    }
}

trait AnyStore {
    fn commit(&mut self, commit: &Commit, batch: &Batch);
    fn reopen(&mut self) -> (Records, Digest);
}

impl AnyStore for Records {
    fn commit(&mut self, commit: &Commit, _: &Batch) {
        self.apply(commit);
    }

    fn reopen(&mut self) -> (Records, Digest) {
        (self.clone(), Digest::default())
    }
}

struct Sqlite(PathBuf, Option<Store>);

impl AnyStore for Sqlite {
    fn commit(&mut self, commit: &Commit, batch: &Batch) {
        self.1.as_mut().unwrap().commit(commit, batch, HEAD).unwrap();
    }

    fn reopen(&mut self) -> (Records, Digest) {
        self.1 = None;
        self.1.insert(Store::open(&self.0).unwrap()).load().unwrap()
    }
}

/// Boots on a day, and commits each list of calls together. Returns what the boot read.
fn live_a_day(store: &mut dyn AnyStore, day: i64, commits: &[Vec<Scribble>]) -> Contents {
    let now = Now { wall: Time::from_secs(1_800_000_000) + Span::from_days(day), mono: Mono::ZERO };
    let ((records, digest), mut effects) = (store.reopen(), Vec::new());
    let mut server = Journalled::boot(
        "s1".into(),
        vec![Box::new(Pad(Vec::new()))],
        (&records, digest),
        Boot::Start,
        now,
        &mut effects,
    )
    .unwrap();
    let mut read = None;
    for calls in commits.iter().chain(&[vec![Scribble::Read {}], Vec::new()]) {
        calls.iter().for_each(|call| {
            server.handle(now, Input::Request(Ticket(0), Request::new(call.clone())), &mut effects)
        });
        for effect in std::mem::take(&mut effects) {
            match effect {
                Effect::Commit(commit) => {
                    store.commit(&commit, &server.take_batch());
                    server.handle(now, Input::Committed, &mut effects);
                }
                Effect::Answer(_, reply) => read = reply.unwrap().into_outcome::<Scribble>().ok(),
                _ => {}
            }
        }
    }
    read.unwrap()
}

fn conforms(store: &mut dyn AnyStore, days: i64) {
    let mut model = std::collections::BTreeMap::new();
    let mut dice = Seed(1).dice();
    for day in 0..days {
        let expected: Contents =
            model.clone().into_iter().map(|((group, item), value)| (group, item, value)).collect();
        let mut scribble = |_| {
            let [group, item] = [(); 2].map(|()| *dice.pick(&[0, 1, 1 << 63, u64::MAX]).unwrap());
            match dice.below(8) {
                0 => {
                    (
                        model.retain(|key: &(u64, u64), _| key.0 != group),
                        Scribble::DeleteGroup { group },
                    )
                        .1
                }
                1 | 2 => (model.remove(&(group, item)), Scribble::Delete { group, item }).1,
                _ => {
                    let value = vec![dice.next_u64() as u8; *dice.pick(&[0, 3, 9_000]).unwrap()];
                    (
                        model.insert((group, item), value.clone()),
                        Scribble::Put { group, item, value },
                    )
                        .1
                }
            }
        };
        let commits: Vec<Vec<Scribble>> =
            (1..4).map(|size| (0..size * 2).map(&mut scribble).collect()).collect();
        assert_eq!(live_a_day(store, day, &commits), expected, "day {day}");
    }
}

#[test]
fn the_simulated_store_reads_back_what_was_committed() {
    conforms(&mut Records::default(), 60);
}

#[test]
fn a_crash_while_the_database_was_being_made_is_rolled_back() {
    let desk = Desk::new();
    let dying = rusqlite::Connection::open(desk.path("dying.db")).unwrap();
    dying.execute_batch("BEGIN; CREATE TABLE half AS SELECT zeroblob(100000)").unwrap();
    dying.cache_flush().unwrap();
    for ending in ["db", "db-journal"] {
        let [from, to] = ["dying", "server"].map(|name| desk.path(&format!("{name}.{ending}")));
        assert!(std::fs::copy(from, to).unwrap() > 0);
    }
    assert_eq!(Store::open(&desk.path("server.db")).unwrap().load().unwrap().0.count(), 0);
}

#[test]
fn sqlite_does_too_and_keeps_thirty_days_of_journal_that_can_be_run_again() {
    let desk = Desk::new();
    conforms(&mut Sqlite(desk.path("server.db"), None), 60);

    let history = History::open(&desk.path("server.db")).unwrap();
    let (first, last) = history.extent().unwrap();
    assert!((Span::from_days(30)..Span::from_days(45)).contains(&(last - first)));
    let oldest: i64 = (rusqlite::Connection::open(desk.path("server.db")).unwrap())
        .query_row("SELECT min(wall) FROM journal", [], |row| row.get(0))
        .unwrap();
    assert_eq!(Time::from_micros(oldest), first);

    let harness = Harness::default().system(|_: &Scenario, setup: &mut Setup| {
        setup.part(|| Pad(Vec::new()));
        Ok(())
    });
    assert_eq!(history.replay(&harness).unwrap().findings.violations, []);
}
