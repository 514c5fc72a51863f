use liveops_sim::events::{Entry, Event, MessageEvent, PlayerId};
use liveops_sim::input::Document;
use liveops_sim::world::Harness;

use crate::support::till::{Flaw, harness};
use crate::support::{in_project, scenario, simulate, span, time};

#[test]
fn a_written_out_plan_gives_the_run_that_its_seed_gave() {
    let (harness, hunt) =
        (Harness::standard(), Document::load(in_project("sims/hunt.toml")).unwrap());
    for seed in [0, 1, 2, u64::MAX] {
        let written =
            Document::parse(&harness.explicit(&hunt, seed).unwrap().keys().to_string()).unwrap();
        assert_eq!(written.seed(), Ok(Some(seed)));
        assert!(written.get("faults").is_none() && written.get("at").is_some());
        assert_eq!(
            simulate(&harness, &written, seed).0.digest,
            simulate(&harness, &hunt, seed).0.digest
        );
    }
}

#[test]
fn so_it_does_for_a_scenario_without_activities() {
    let (harness, drawn) = (Harness::standard(), scenario("players.count = 20\nfaults.crash = 9"));
    let written = harness.explicit(&drawn, 1).unwrap();
    assert!(written.get("at").is_some());
    assert_eq!(simulate(&harness, &written, 1).0.digest, simulate(&harness, &drawn, 1).0.digest);
}

#[test]
fn taking_out_players_leaves_the_others_as_they_were() {
    let orders_of_seven = |players: &str| {
        let (_, trace) = simulate(&harness(Flaw::None), &scenario(players), 5);
        let order = |entry: Entry| match entry.event {
            Event::Message(MessageEvent::RewardSent { player: PlayerId(7), key, .. }) => {
                Some((entry.at.secs(), key))
            }
            _ => None,
        };
        trace.into_iter().filter_map(order).collect::<Vec<_>>()
    };
    let alone = orders_of_seven("players = { count = 7, only = [7] }");
    assert_eq!(alone.len(), 2);
    assert_eq!(alone, orders_of_seven("players.count = 300"));
}

#[test]
fn switching_one_kind_of_fault_off_leaves_the_others_in_place() {
    let steps = |rest: &str| {
        let plan = Harness::standard()
            .prepare(&scenario(&format!("[faults]\nprofile = 'harsh'\n{rest}")), 3)
            .unwrap()
            .plan;
        plan.steps.into_iter().map(|(step, _)| step).collect::<Vec<_>>()
    };
    let (mut all, without) = (steps("crash = 20"), steps("crash = 0"));
    assert!(all.len() > without.len() + 10 && !without.is_empty());
    all.retain(|step| step.verb != "crash");
    assert_eq!(all, without);
}

#[test]
fn faults_favour_edges_and_are_over_before_the_calm() {
    let text = "activity = [{ id = 1, start = '2027-05-01 09:00', end = '2027-05-01 15:00' }]\nfaults.crash = 300";
    let plan = Harness::standard().prepare(&scenario(text), 1).unwrap().plan;
    let edges = [time("2027-05-01 09:00"), time("2027-05-01 15:00")];
    let near = plan
        .steps
        .iter()
        .filter(|(step, _)| edges.iter().any(|edge| (step.time - *edge).abs() <= span("10m")));
    assert!(near.count() * 2 > plan.steps.len());
    assert!(
        plan.steps
            .iter()
            .all(|(step, action)| step.time + action.lasts() <= time("2027-05-01 21:00"))
    );
}

#[test]
fn players_come_in_the_local_evening_more_than_at_night() {
    let mut document = scenario("players.count = 2000");
    document.assign("timezone=Asia/Shanghai").unwrap();
    let (_, trace) = simulate(&Harness::default(), &document, 1);
    let logins = crate::support::times_of(&trace, "player.update_acknowledged");
    let in_hour =
        |local: i64| logins.iter().filter(|at| (at.secs() / 3_600 + 8) % 24 == local).count();
    assert_eq!(logins.len(), 4_000);
    assert!(in_hour(21) > 8 * in_hour(4));
}

#[test]
fn a_swarm_varies_knobs_and_kinds_of_fault_but_not_what_was_set() {
    let mut document = scenario(
        "faults.profile = 'harsh'\nfaults.crash = 9\n[swarm]\n'players.count' = { from = 1, to = 500 }\n'server.workers' = [2, 3]",
    );
    document.assign("server.workers=9").unwrap();
    let runs: Vec<_> =
        (0..40).map(|seed| Harness::default().prepare(&document, seed).unwrap()).collect();
    assert!(runs.iter().all(|run| run.scenario.server.workers == 9));
    assert!(
        runs.iter().any(|run| run.scenario.players.count < 10)
            && runs.iter().any(|run| run.scenario.players.count > 100)
    );
    let crashing =
        runs.iter().filter(|run| run.plan.steps.iter().any(|(step, _)| step.verb == "crash"));
    assert!((10..30).contains(&crashing.count()));
}
