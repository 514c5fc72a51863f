use super::{Desk, named};

#[test]
fn each_value_is_a_whole_run_and_is_marked_by_the_thresholds() {
    let desk = Desk::with("[thresholds]\n'request.*' = ['p99 < 1s']");
    let command = "run s.toml --vary server.commit=1ms,2s --out v";
    desk.liveops(command).exits(1).says("FAILED with 2s; held with 1ms").says("not calibrated");

    let runs = &desk.json("v/report.json")["runs"];
    assert_eq!([&runs[0]["meets_thresholds"], &runs[1]["meets_thresholds"]], [true, false]);
    let alone = desk.liveops("run s.toml --set server.commit=2s --json").exits(1).json();
    assert_eq!(desk.json("v/2-2s/report.json"), alone);
    let arrived = named(&alone["series"], "requests.arrived");
    assert_eq!(runs[1]["sizing"]["peak_requests_per_s"], arrived["peak"]);
}

#[test]
fn a_higher_hit_ratio_spares_the_origin() {
    let desk = Desk::with("downloads = { assets = 20, share = 1.0 }");
    let runs =
        &desk.liveops("run s.toml --vary downloads.hit_ratio=0,1 --json").exits(0).json()["runs"];
    let bytes = |run: usize, of: &str| runs[run]["sizing"][of].as_u64().unwrap();
    assert!(bytes(0, "origin_bytes") > 0);
    assert_eq!(bytes(0, "origin_bytes"), bytes(0, "edge_bytes"));
    assert_eq!(bytes(1, "origin_bytes"), 0);
}

#[test]
fn a_value_may_hold_commas() {
    let ran = Desk::with("").liveops("run s.toml --vary players.levels=[1,9],[30,80] --json");
    assert_eq!(ran.exits(0).json()["runs"][1]["value"], "[30, 80]");
}

#[test]
fn a_wrong_value_is_refused_before_any_run() {
    let desk = Desk::with("");
    for (variation, cause) in [
        ("server.workers=1,0", "--vary server.workers=0: server.workers: 0 is out of range"),
        ("server.wrokers=1,2", "did you mean `workers`?"),
        ("server.workers=1,,2", "a value is missing"),
        ("server.workers", "write KEY=A,B,C"),
        ("seed=1,2", "liveops sweep"),
    ] {
        desk.liveops(&format!("run s.toml --vary {variation}")).exits(2).says(cause);
        assert!(!desk.path("reports").exists());
    }
}
