//! The championship with simulated players, under faults.

use liveops_sim::input::Document;
use liveops_sim::report::bracket::Brackets;
use liveops_sim::sim::Sim;
use liveops_sim::world::{Harness, Prepared};
use serde_json::json;

use super::battles::stronger_wins;
use super::support::*;

const HEAD: &str = "timezone = 'Asia/Shanghai'\nstart = '2027-03-01 00:00'\nduration = '10d'\n";

fn document(rest: &str) -> Document {
    Document::parse(&format!("{HEAD}{rest}")).unwrap()
}

fn prepare(rest: &str, seed: u64) -> Prepared {
    Harness::standard().prepare(&document(rest), seed).unwrap()
}

fn count(prepared: Prepared, name: &str) -> usize {
    let mut count = 0;
    let result =
        Sim::new(prepared).observe(|it| count += usize::from(it.event.name() == name)).run();
    assert_eq!(result.findings.violations, []);
    count
}

#[test]
fn harsh_seeds_break_nothing() {
    for seed in 0..30 {
        let (players, seats, slice) = (1 + seed * 5, 2 << (seed % 5), 1 + seed % 7);
        let scenario = format!(
            "faults.profile = 'harsh'\nplayers = {{ count = {players}, zones = {} }}\n[championship]\n\
             begins = '0 0 0 ? * MON,FRI'\nseats = {seats}\nslice = {slice}\nkeep = '1d'\n\
             battle = 'teams'\nfailure_share = 0.3\nbet_share = 0.8",
            1 + seed % 2
        );
        assert_eq!(Sim::new(prepare(&scenario, seed)).run().findings.violations, [], "seed {seed}");
    }
}

#[test]
fn with_a_share_of_one_every_eligible_player_gets_in_despite_faults() {
    let scenario =
        "faults.profile = 'harsh'\nplayers = { count = 70, levels = [40, 80] }\n[championship]";
    for seed in 0..10 {
        assert_eq!(count(prepare(scenario, seed), "championship.signed_up"), 70, "seed {seed}");
    }
    assert_eq!(
        count(prepare(&format!("{scenario}\nsignup_share = 0.0"), 1), "championship.signed_up"),
        0
    );
}

#[test]
fn seeded_faults_find_each_naive_defect_and_nothing_without_one() {
    let causes = |defects: &str, seed| {
        let scenario = format!(
            "design.championship = {defects}\nfaults.profile = 'harsh'\n[players]\n[championship]"
        );
        let violations = Sim::new(prepare(&scenario, seed)).run().findings.violations;
        violations.into_iter().map(|it| it.breach.cause).collect::<Vec<_>>()
    };
    for (defect, cause) in [
        ("['C1']", "a game played again"),
        ("['C2']", "an early game"),
        ("['C3']", "a prize paid twice or too soon"),
        ("['C4']", "a board of the wrong size"),
    ] {
        let seed = (0..100).find(|seed| causes(defect, *seed).contains(&cause.into()));
        assert!(causes("[]", seed.expect(defect)).is_empty(), "{defect}");
    }
}

#[test]
fn a_scripted_edit_moves_a_step_and_a_programs_own_battle_decides() {
    let scenario = "[players]\n[championship]\nprizes.entrant = { badge = 1 }\n\
        [[at]]\ntime = '2027-03-02 00:00'\ndo = 'reschedule'\nset = { qualifier = 'open day 3 12:30' }";
    let prepared =
        Harness::standard().battle(stronger_wins()).prepare(&document(scenario), 1).unwrap();
    let (mut fights, mut badges) = (Vec::new(), 0);
    let sim = Sim::new(prepared).observe(|entry| match &entry.event {
        Event::Championship(Told::Fight(fight)) => fights.push((entry.at, *fight)),
        Event::Message(MessageEvent::RewardGranted { items, .. }) => {
            badges += u32::from(items[0].item == "badge")
        }
        _ => {}
    });
    assert!(sim.run().ok());
    assert!(badges > 0 && (at("03-03 12:30")..at("03-03 12:31")).contains(&fights[0].0));
    assert!(fights.iter().all(
        |(_, it)| it.a_power == it.b_power || (it.winner == it.a) == (it.a_power > it.b_power)
    ));
}

#[test]
fn a_wrong_section_names_its_key_and_cause() {
    for (line, expected) in [
        ("seats = 30", "championship.seats: it must be a power of two"),
        ("losses = 0", "championship.losses: it must be from 1 to 7"),
        ("grace = '0s'", "championship.grace: it must be at least 1s"),
        ("signup_share = nan", "championship.signup_share: NaN is out of range"),
        ("singup_share = 1.0", "did you mean `signup_share`?"),
        ("begins = '0 12 * * 6'", "championship.begins: "),
        (
            "timetable.round_6 = 'open day 9 14:00'",
            "championship.timetable.round_6: the cup has 5 rounds",
        ),
        ("timetable.reports = 'open day 2 14:00'", "which is not after qualifier"),
        ("timetable.final = 'open day 9 14:00'", "\"final\" is not a step"),
    ] {
        let error =
            Harness::standard().prepare(&document(&format!("[championship]\n{line}")), 1).err();
        assert!(
            error.as_ref().is_some_and(|it| it.to_string().contains(expected)),
            "{line}: {error:?}"
        );
    }
}

fn brackets(until: &str) -> Brackets {
    let (mut arena, mut brackets) = (
        Arena::new(small().with_battle(std::sync::Arc::new(stronger_wins()))),
        Brackets::default(),
    );
    arena.enter(1..=3).until(until).entries().iter().for_each(|entry| brackets.observe(entry));
    brackets
}

#[test]
fn the_bracket_prints_as_a_tree() {
    #[rustfmt::skip]
    let expected = [
        "Heaven, zone 0: champion 3",
        " 1 0 ┐  2 0 ┐",
        " 2 3 ┘      │",
        " 3   ┐  3 3 ┘",
        " -   ┘",
    ];
    assert_eq!(brackets("03-06 00:00").terminal().lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_export_tells_byes_running_series_and_unknown_players_apart() {
    let data = brackets("03-04 14:30").viewer();
    assert_eq!(data["stages"][0]["type"], "single_elimination");
    let matches = data["matches"].as_array().unwrap().iter();
    let shown: Vec<_> =
        matches.map(|it| json!([it["status"], it["opponent1"], it["opponent2"]])).collect();
    let running = json!([3, { "id": 1, "score": 0 }, { "id": 2, "score": 1 }]);
    let bye = json!([0, { "id": 3, "result": "win" }, null]);
    assert_eq!(shown, [running, bye, json!([0, { "id": null }, { "id": null }])]);
    assert_eq!(data["matchGames"][0]["opponent2"], json!({ "id": 2, "result": "win" }));
}
