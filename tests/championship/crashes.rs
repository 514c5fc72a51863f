//! Restarts, at every commit of a season.

use liveops_sim::machine::{Outcome, Part, RecordError, Stored, Tx, Write};
use liveops_sim::server::{Boot, CrashPoint, Server};
use liveops_sim::time::{Mono, Now};

use super::support::*;

fn results(arena: &Arena) -> impl PartialEq + std::fmt::Debug {
    let fights: Vec<Fought> = arena.fights().into_iter().map(|(_, fight)| fight).collect();
    (
        fights,
        arena.granted(topic::PRIZE),
        arena.granted(topic::BET),
        arena.named("mail.delivered").len(),
    )
}

fn small_season(prepare: impl FnOnce(&mut Arena)) -> Arena {
    let mut arena = Arena::new(small());
    prepare(&mut arena);
    arena.play_small_season(|_| {});
    arena
}

/// So no retry picks other winners, pays under new keys or creates a round twice.
#[test]
fn a_crash_at_any_commit_changes_no_result_and_no_key() {
    let calm = small_season(|_| {});
    assert!(calm.commits() > 100 && !calm.granted(topic::BET).is_empty());
    for commit in 0..calm.commits() {
        for point in [CrashPoint::BeforeDurable, CrashPoint::BeforeAcknowledged] {
            let crashed =
                small_season(|arena| _ = arena.crash_at_commit(commit, point, Span::from_secs(5)));
            assert_eq!(crashed.named("server.crashed").len(), 1);
            assert_eq!(results(&crashed), results(&calm), "commit {commit}, {point:?}");
            crashed.assert_sound();
        }
    }
}

#[test]
fn an_outage_of_any_length_changes_no_fight() {
    let season = |from: &str, down: Span| {
        let mut arena = Arena::new(small());
        arena.enter(1..=11).until(from).crash_for(down);
        arena.until("03-20 00:00").assert_sound();
        (
            arena.fights().into_iter().map(|(_, fight)| fight).collect::<Vec<_>>(),
            arena.granted(topic::PRIZE),
        )
    };
    let calm = season("03-02 00:00", Span::ZERO);
    for from in ["03-03 11:00", "03-03 13:12", "03-04 13:55", "03-04 14:30", "03-05 15:59"] {
        for minutes in [10, 50, 25 * 60, 9 * 24 * 60] {
            assert_eq!(season(from, Span::from_mins(minutes)), calm, "down {minutes}m from {from}");
        }
    }
}

#[test]
fn keys_do_not_restart_after_a_reboot_so_a_second_season_is_paid_too() {
    let mut arena = Arena::new(config(Rules::default(), "@monthly"));
    arena.enter(1..=5).until("03-20 00:00").crash_for(Span::from_hours(1));
    arena.until("04-01 10:00").enter(1..=5).until("04-10 00:00").assert_sound();
    assert_eq!((arena.granted(topic::PRIZE).len(), arena.named("message.repeated").len()), (10, 0));
}

/// Tells its state at every boot, which can be in the midst of sliced work.
struct Retelling(Championship);

impl Part for Retelling {
    type Call = Call;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        self.0.boot(stored, tx).map(|()| self.0.baseline(tx))
    }

    fn handle(&mut self, call: &Call, tx: &mut Tx<'_>) -> Outcome<Call> {
        self.0.handle(call, tx)
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        self.0.wake(tx);
    }

    fn next_due(&self) -> Option<Time> {
        self.0.next_due()
    }
}

#[test]
fn checks_can_start_from_a_baseline_after_any_commit() {
    for commit in 0..small_season(|_| {}).commits() {
        let mut arena = Arena::hosting(|| Retelling(Championship::new(small())));
        arena.crash_at_commit(
            commit,
            CrashPoint::BeforeAcknowledged,
            Span::from_mins(commit as i64 % 2 * 20),
        );
        arena.play_small_season(|_| {});
        let is = |name| move |entry: &&Entry| entry.event.name() == name;
        let start =
            arena.entries().iter().rposition(|it| is("championship.baseline_began")(&it)).unwrap();
        let (before, after) = arena.entries().split_at(start);
        let history: Vec<Entry> =
            before.iter().filter(is("player.updated")).chain(after).cloned().collect();
        assert_eq!(judge(&history, arena.now()).violations, [], "commit {commit}");
    }
}

#[test]
fn damaged_records_are_an_error_that_names_the_contest() {
    let mut arena = Arena::new(small());
    arena.enter(1..=11).until("03-04 15:30");
    let boot = |records: &_| {
        let now = Now { wall: arena.now(), mono: Mono::ZERO };
        let parts = vec![Box::new(Championship::new(small())) as _];
        Server::boot("s1".into(), parts, records, Boot::Start, now, &mut Vec::new()).err()
    };
    let mut errors = Vec::new();
    for (part, key, _) in arena.records().iter().filter(|(part, ..)| *part == "championship") {
        let mut records = arena.records().clone();
        records.write(part, Write::Delete(key));
        errors.extend(boot(&records).map(|error| error.to_string()));
    }
    assert!(
        errors.len() > 10 && errors.iter().all(|it| it.contains("season 1803830400, zone 0")),
        "{errors:?}"
    );
}
