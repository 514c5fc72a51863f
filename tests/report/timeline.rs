use liveops_sim::events::activity::{ActivityId, OccurrenceId, Phase};
use liveops_sim::events::{ActivityEvent, Entry, ServerEvent};
use liveops_sim::input::Document;
use liveops_sim::report::{Chronicle, RunReport, files};
use liveops_sim::sim::Sim;
use liveops_sim::time::Span;
use liveops_sim::world::Harness;
use serde_json::{Value, json};

use super::{Desk, SMALL, page_data};

const HOUR_MS: i64 = 3_600_000;

fn marks<'a>(data: &'a Value, label: &str, kind: &str) -> &'a [Value] {
    let mut lanes = data["timeline"]["lanes"].as_array().unwrap().iter();
    let lane = lanes.find(|lane| lane["label"].as_str().unwrap().starts_with(label)).expect(label);
    let track = lane["tracks"].as_array().unwrap().iter().find(|track| track[0] == kind);
    track.expect(kind)[1].as_array().unwrap()
}

#[test]
fn it_shows_what_really_happened() {
    let desk = Desk::new();
    desk.liveops("run FESTIVAL --out a").exits(0);
    let data = page_data(&desk.read("a/report.html"));
    let hours = |label, kind| {
        let hour = |millis: &Value| (millis.as_i64().unwrap() + HOUR_MS / 2) / HOUR_MS;
        marks(&data, label, kind).iter().map(|it| (hour(&it[0]), hour(&it[1]))).collect::<Vec<_>>()
    };
    // The edit gave it a fifth day.
    assert_eq!(hours("1001", "window"), [(24, 144)]);
    assert_eq!(hours("1001", "edit"), [(105, 105)]);
    assert_eq!(hours("1001", "hook"), [(144, 144)]);
    assert_eq!(hours("Clock steps", "clock"), [(81, 82)]);
    assert_eq!(hours("Outages", "outage"), [(140, 142)]);
    let crash = 61 * HOUR_MS - 60_000;
    assert_eq!(
        marks(&data, "Server down", "down"),
        [json!([crash, crash + 600_000, 1, "crash: down 10m"])]
    );
    let stages: Vec<&Value> =
        marks(&data, "Championship", "stage").iter().map(|it| &it[3]).collect();
    assert_eq!(
        stages,
        ["sign-up", "qualifier", "reports", "cup round 1", "cup round 2", "cup round 3"]
    );
}

#[test]
fn a_flood_of_marks_is_joined_and_rare_ones_stay_exact() {
    const HOOKS: i64 = 400_000;
    let prepared = Harness::standard().prepare(&Document::parse(SMALL).unwrap(), 1).unwrap();
    let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());
    let (result, mut chronicle) = (Sim::new(prepared).run(), Chronicle::new(&scenario.zone));
    for step in 0..HOOKS {
        let due = scenario.start + Span::from_millis(200 * step);
        let (activity, occurrence) = (ActivityId(step as u64 % 2_000), OccurrenceId(0));
        let hook = format!("第{}次刷新", step % 7).repeat(20).into();
        let event = ActivityEvent::Hook { activity, occurrence, hook, due, phase: Phase::Open };
        chronicle.observe(&Entry::on_time(due, event));
        match step {
            10 | 12 => chronicle.observe(&Entry::outside(due, ServerEvent::Crashed)),
            11 | 13 => chronicle.observe(&Entry::on_time(due, ServerEvent::Started)),
            _ => {}
        }
    }
    let files = files::of_run(&RunReport::new(&scenario, &plan, &result), &result, &chronicle);
    let page = &files.iter().find(|file| file.name == "report.html").unwrap().contents;
    assert!(page.len() < 2_000_000, "{}", page.len());

    let data = page_data(str::from_utf8(page).unwrap());
    assert_eq!(
        marks(&data, "Server down", "down"),
        [json!([2_000, 2_200, 1, ""]), json!([2_400, 2_600, 1, ""])]
    );
    let labels = (0..400).map(|id| format!("{id} ")).chain(["All other".to_owned()]);
    let hooks = labels.flat_map(|label| marks(&data, &label, "hook"));
    assert_eq!(hooks.map(|mark| mark[2].as_i64().unwrap()).sum::<i64>(), HOOKS);
}
