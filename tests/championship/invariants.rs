//! Each invariant is fed a sound history with one thing wrong, and must fire.

use std::sync::LazyLock;

use liveops_sim::check::Judge;
use liveops_sim::check::championship::BattleCheck;
use liveops_sim::events::PlayerEvent;
use liveops_sim::events::championship::Attempt;

use super::support::*;

/// A small season, with what player 1 was told along the way.
static SOUND: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let (mut arena, mut answers) = (Arena::new(small()), Vec::new());
    arena.play_small_season(|arena| {
        let (player, zone, board, season) = (PlayerId(1), 0, Board::Heaven, None);
        for query in [
            Call::Reports { player, season },
            Call::Standings { zone, board, season },
            Call::Bracket { zone, board, season },
            Call::Balance { player },
        ] {
            let Ok(answer) = arena.call(query) else { continue };
            let event = Told::Answered { player, answer: answer.into() };
            answers.push((arena.entries().len(), Entry::outside(arena.now(), event)));
        }
    });
    let mut history = arena.entries().to_vec();
    answers.into_iter().rev().for_each(|(index, entry)| history.insert(index, entry));
    history
});

#[track_caller]
fn assert_fires(invariant: &str, cause: &str, tamper: impl FnOnce(&mut Vec<Entry>)) {
    let mut history = SOUND.clone();
    tamper(&mut history);
    let found = judge(&history, at("04-06 00:00")).violations;
    let found: Vec<_> = found
        .iter()
        .map(|it| (&it.invariant["championship.".len()..], &*it.breach.cause))
        .collect();
    assert!(found.contains(&(invariant, cause)), "{found:?}");
}

fn first(history: &[Entry], name: &str) -> usize {
    history.iter().position(|entry| entry.event.name().ends_with(name)).unwrap()
}

fn repeat(name: &str) -> impl FnOnce(&mut Vec<Entry>) {
    move |history| history.insert(first(history, name) + 1, history[first(history, name)].clone())
}

fn remove(name: &str) -> impl FnOnce(&mut Vec<Entry>) {
    move |history| drop(history.remove(first(history, name)))
}

fn stop_before(name: &str) -> impl FnOnce(&mut Vec<Entry>) {
    move |history| history.truncate(first(history, name))
}

fn shift(name: &str, minutes: i64) -> impl FnOnce(&mut Vec<Entry>) {
    move |history| {
        let index = first(history, name);
        history[index].clock = Some(history[index].at + Span::from_mins(minutes));
    }
}

/// Changes every event that matches a pattern.
macro_rules! change {
    ($pattern:pat $(if $guard:expr)? => $change:expr) => {
        |history: &mut Vec<Entry>| {
            for entry in history {
                match &mut entry.event {
                    Event::Championship($pattern) $(if $guard)? => $change,
                    _ => {}
                }
            }
        }
    };
}

macro_rules! change_answers {
    ($pattern:pat => $change:expr) => {
        change!(Told::Answered { answer, .. } => if let $pattern = &mut **answer { $change })
    };
}

fn first_game(history: &[Entry]) -> usize {
    let is_game = |it: &Entry| {
        matches!(it.event, Event::Championship(Told::Fight(Fought { stage: Stage::Cup, .. })))
    };
    history.iter().position(is_game).unwrap()
}

#[test]
fn the_sound_history_passes_and_exercises_the_invariants() {
    let findings = judge(&SOUND, at("04-06 00:00"));
    assert_eq!(findings.violations, []);
    let idle: Vec<_> =
        findings.invariants.iter().filter(|it| it.checks == 0).map(|it| &it.name).collect();
    assert_eq!(idle, ["championship.refusals"]);
}

#[test]
fn entrants() {
    assert_fires("eligible", "a second sign-up", repeat("signed_up"));
    assert_fires("eligible", "a sign-up while it is closed", shift("signed_up", 60 * 60));
    assert_fires(
        "eligible",
        "an entrant under the level",
        change!(Told::SignedUp { level, .. } => *level = 39),
    );
    assert_fires("eligible", "a player who never signed up", remove("signed_up"));
}

#[test]
fn rounds_and_cuts() {
    assert_fires("rounds", "a player twice in a round", repeat("fight"));
    assert_fires("rounds", "a round out of turn", remove("bye"));
    assert_fires("cut", "a last loss without a cut", remove("cut"));
    assert_fires(
        "cut",
        "a cut without a last loss",
        change!(Told::SeasonBegan { rules, .. } => rules.losses += 1),
    );
    assert_fires(
        "cut",
        "a player who is out plays on",
        change!(Told::SeasonBegan { rules, .. } => rules.losses -= 1),
    );
}

#[test]
fn a_round_with_the_pairs_and_the_bye_of_the_one_before() {
    let again = |history: &mut Vec<Entry>| {
        let start = first(history, "bye");
        let mut copy = history[start..start + 6].to_vec();
        change!(Told::Fight(Fought { round, .. }) | Told::Bye { round, .. } => *round = 2)(
            &mut copy,
        );
        history.truncate(start + 6);
        history.extend(copy);
    };
    assert_fires("rematch", "an avoidable rematch", again);
    assert_fires("rounds", "a bye while others had fewer", again);
}

#[test]
fn fights() {
    assert_fires(
        "snapshot",
        "the wrong snapshot",
        change!(Told::Fight(it) if it.stage == Stage::Qualifier => it.a_power += 1),
    );
    assert_fires(
        "snapshot",
        "the wrong snapshot",
        change!(Told::Fight(it) if it.stage == Stage::Cup => it.b_power += 1),
    );
    assert_fires(
        "winner",
        "the wrong winner",
        change!(Told::Fight(it) => it.bout = Some(Bout::First)),
    );
    assert_fires("winner", "the wrong winner", change!(Told::Fight(it) => it.bout = None));
    assert_fires("fight_final", "a board seated again", repeat("seated"));
    assert_fires("fight_final", "a game played again", |it| {
        it.insert(first_game(it), it[first_game(it)].clone())
    });
    assert_fires("fight_final", "a round played again", |it| {
        it.insert(first(it, "seated"), it[first(it, "fight")].clone())
    });
}

#[test]
fn seats_and_series() {
    assert_fires(
        "seats",
        "a board of the wrong size",
        change!(Told::Seated { slots, .. } => slots[0] = None),
    );
    assert_fires(
        "seats",
        "the wrong players seated",
        change!(Told::Seated { slots, .. } => slots[0] = slots[1]),
    );
    assert_fires(
        "seats",
        "a lopsided bracket",
        change!(Told::Seated { slots, .. } => slots[..2].fill(None)),
    );
    assert_fires(
        "series",
        "a game in a decided series",
        change!(Told::SeasonBegan { rules, .. } => rules.wins = 2),
    );
    assert_fires(
        "series",
        "a series cut short",
        change!(Told::SeasonBegan { rules, .. } => rules.wins = 4),
    );
    assert_fires(
        "series",
        "the wrong sides",
        change!(Told::Seated { slots, .. } => slots.swap(0, 1)),
    );
    assert_fires(
        "series",
        "the wrong champion",
        change!(Told::Champion { player, .. } => player.0 += 1),
    );
}

#[test]
fn timing() {
    assert_fires("timing", "sign-up closed early or again", shift("signup_closed", -1));
    assert_fires("timing", "an early qualifier", shift("bye", -1));
    assert_fires("timing", "an early release", shift("released", -1));
    assert_fires("timing", "a release out of turn", remove("released"));
    assert_fires("timing", "an early reminder", shift("reminded", -1));
    assert_fires("timing", "a game without due notice", remove("reminded"));
    assert_fires("timing", "reports expired early", shift("expired", -1));
    for (minutes, cause) in [(-1, "an early game"), (16, "a game without due notice")] {
        assert_fires("timing", cause, |history| {
            let index = first_game(history);
            history[index].clock = Some(history[index].at + Span::from_mins(minutes));
        });
    }
}

#[test]
fn timetable() {
    assert_fires("timetable", "a season out of turn", repeat("season_began"));
    assert_fires(
        "timetable",
        "the wrong dates",
        change!(Told::SeasonBegan { dates, .. } => dates.reports = dates.qualifier),
    );
    assert_fires(
        "timetable",
        "a step moved from or into the past",
        shift("rescheduled", 5 * 24 * 60),
    );
}

#[test]
fn messages_and_prizes() {
    assert_fires("messages", "an entrant's mail that was not owed", repeat("mail.sent"));
    assert_fires("messages", "a reminder that was not owed", remove("reminded"));
    assert_fires("messages", "a message was never sent", remove("announcement.sent"));
    assert_fires(
        "prizes",
        "the wrong prize",
        change!(Told::SeasonBegan { rules, .. } => rules.prizes.earth.reverse()),
    );
    assert_fires("prizes", "a prize paid twice or too soon", |history| {
        let last = history.iter().rposition(|it| it.event.name() == "reward.sent").unwrap();
        history.insert(last, history[last].clone());
    });
}

#[test]
fn bets_and_coins() {
    assert_fires("bets", "a second bet on a round", repeat("bet_placed"));
    assert_fires("bets", "a bet outside its window", shift("bet_placed", 5 * 60));
    assert_fires(
        "bets",
        "a bet on no public series",
        change!(Told::BetPlaced { on, .. } => on.0 = 99),
    );
    assert_fires("bets", "a bet settled twice or never placed", repeat("bet_settled"));
    assert_fires("bets", "a bet left unsettled", remove("bet_settled"));
    assert_fires(
        "bets",
        "the wrong payout",
        change!(Told::BetSettled { payout, .. } => *payout += 1),
    );
    assert_fires("coins", "a deposit counted twice", repeat("deposited"));
    assert_fires(
        "coins",
        "the wrong balance after a bet",
        change!(Told::BetPlaced { balance, .. } => *balance += 1),
    );
    assert_fires(
        "coins",
        "the wrong remainder",
        change!(Told::BookClosed { house, .. } => *house += 1),
    );
    assert_fires("coins", "a payout that was not owed", repeat("reward.sent"));
}

#[test]
fn answers() {
    assert_fires(
        "answers",
        "reports missing",
        change_answers!(Answer::Reports { reports, .. } => reports.truncate(1)),
    );
    assert_fires(
        "answers",
        "the wrong standings",
        change_answers!(Answer::Standings(it) => it.leaders.reverse()),
    );
    assert_fires(
        "answers",
        "the wrong bracket",
        change_answers!(Answer::Bracket(it) => it.bets_close = None),
    );
    assert_fires(
        "answers",
        "the wrong balance",
        change_answers!(Answer::Balance { coins, .. } => *coins += 1),
    );
    let unreleased =
        |history: &mut Vec<Entry>| history.retain(|it| it.event.name() != "championship.released");
    for cause in [
        "an unreleased report was shown",
        "unreleased standings were shown",
        "an unreleased bracket was shown",
    ] {
        assert_fires("no_leak", cause, unreleased);
    }
    assert_fires(
        "no_leak",
        "expired reports were shown",
        change!(Told::SeasonBegan { rules, .. } => rules.keep = Span::ZERO),
    );
}

#[test]
fn refusals() {
    let bet = Attempt::Bet { season: FIRST_SEASON, round: 1, on: PlayerId(1), stake: 5 };
    for (before, attempt, refusal) in [
        ("signed_up", Attempt::SignUp, Refusal::SignupClosed { next_season: None }),
        ("signed_up", Attempt::SignUp, Refusal::AlreadySignedUp { season: FIRST_SEASON }),
        ("signed_up", Attempt::SignUp, Refusal::UnknownPlayer),
        ("bet_placed", bet.clone(), Refusal::BetsClosed),
        ("bet_placed", bet, Refusal::CannotAfford { balance: 0 }),
    ] {
        assert_fires("refusals", "a refusal for a reason that is not so", |history| {
            let (index, player) = (first(history, before), Some(PlayerId(1)));
            let refused =
                Told::Refused { player, attempt: attempt.into(), refusal: refusal.into() };
            history.insert(index, Entry::on_time(history[index].at, refused));
        });
    }
}

#[test]
fn progress() {
    for (missing, cause) in [
        ("season_began", "a season never began"),
        ("signup_closed", "entrants were never mailed"),
        ("seated", "the qualifier never ended"),
        ("released", "reports were never released"),
        ("reminded", "players were never reminded"),
        ("round_ended", "the cup stalled"),
        ("bet_settled", "bets were never settled"),
        (".champion", "a champion was never named"),
        ("expired", "reports never expired"),
    ] {
        assert_fires("progress", cause, stop_before(missing));
    }
    assert_fires("progress", "prizes were never paid", |history| {
        history.truncate(history.iter().rposition(|it| it.event.name() == "reward.sent").unwrap());
    });
}

#[test]
fn what_a_client_was_told_of_a_change_is_on_record() {
    let told = |event: Told| {
        move |history: &mut Vec<Entry>| {
            let place = first(history, "deposited") + 1;
            history.insert(place, Entry::outside(history[place].at, event));
        }
    };
    let Event::Championship(Told::Deposited { player, order, coins, .. }) =
        SOUND[first(&SOUND, "deposited")].event
    else {
        panic!()
    };
    let other_coins = Told::DepositConfirmed { player, order, coins: coins + 1 };
    assert_fires("answers", "an order was confirmed for other coins", told(other_coins));
    assert_fires(
        "answers",
        "a refusal that is not on record",
        told(Told::RefusalReceived { player: PlayerId(999) }),
    );
}

#[test]
fn a_battle_keeps_to_its_odds_and_its_bouts() {
    let broken = |has_teams, history: &[Entry]| {
        Judge::history(BattleCheck::new(has_teams, 0.0), history, at("04-06 00:00"))
            .broken()
            .join(" ")
    };
    let mut arena = Arena::of(100);
    let mut season = arena.until("03-09 00:00").entries().to_vec();
    assert_eq!(broken(false, &season), "");
    change!(Told::Fight(fight) => fight.bout = Some(Bout::First))(&mut season);
    assert_eq!(broken(false, &season), "championship.odds");

    let mut told = SOUND.clone();
    assert_eq!(broken(true, &told), "");
    for entry in &mut told {
        if let Event::Player(PlayerEvent::Updated { profile, .. }) = &mut entry.event {
            profile.snapshot.stats.extend([500, 500]);
        }
    }
    assert_eq!(broken(true, &told), "championship.bouts");
}
