use super::Desk;

#[test]
fn a_slower_run_is_a_regression_and_a_faster_one_is_not() {
    let desk = Desk::with("");
    desk.liveops("run s.toml --out fast").exits(0);
    desk.liveops("run s.toml --set server.commit=200ms --out slow").exits(0);
    let compare = |arguments: &str| desk.liveops(&format!("compare {arguments}"));
    compare("fast slow").exits(0).says("WORSE");
    compare("fast slow --fail-on-regression").exits(1).says("x higher");
    compare("fast slow --fail-on-regression --tolerance 5000%").exits(0);
    compare("slow/report.json fast/report.json --fail-on-regression").exits(0).says("x lower");
    compare("fast fast --fail-on-regression").exits(0).says("both ran the same events");
}

#[test]
fn so_is_a_broken_invariant_and_a_histogram_that_is_gone() {
    let desk = Desk::new();
    desk.liveops("run FESTIVAL --out good").exits(0);
    desk.liveops("run FESTIVAL --set design.scheduler=A2 --out broken").exits(1);
    desk.liveops("run FESTIVAL --set downloads.share=0 --seed 8 --out idle").exits(0);
    for (other, statistic) in [("broken", "violations"), ("idle", "count")] {
        let ran = desk.liveops(&format!("compare good {other} --fail-on-regression --json"));
        let figures = ran.exits(1).json()["figures"].as_array().unwrap().clone();
        assert!(figures.iter().any(|it| it["statistic"] == statistic && it["regression"] == true));
    }
    desk.liveops("compare good idle").says("the seeds differ");
}

#[test]
fn on_bad_mobile_links_the_standard_downloader_beats_the_naive_one() {
    let desk = Desk::new();
    std::fs::write(desk.path("s.toml"), include_str!("../../sims/bad-mobile.toml")).unwrap();
    for (design, status) in [("naive", 1), ("standard", 0)] {
        let options =
            format!("--set players.count=200 --set design.downloader={design} --out {design}");
        desk.liveops(&format!("run s.toml --seed 1 {options}")).exits(status);
    }
    let comparison = desk.liveops("compare naive standard --json").exits(0).json();
    assert_eq!(comparison["notes"], serde_json::json!([]));
    let ratio = |name: &str, statistic: &str| {
        let mut figures = comparison["figures"].as_array().unwrap().iter();
        let figure = figures.find(|it| it["name"] == name && it["statistic"] == statistic).unwrap();
        figure["a"].as_f64().unwrap() / figure["b"].as_f64().unwrap()
    };
    assert!(ratio("download.parallel", "p99") >= 3.0);
    assert!(ratio("download.requests_in_outage", "peak") >= 1.0);
}

#[test]
fn a_report_that_powershell_saved_opens() {
    let desk = Desk::with("");
    let json = format!("\u{feff}{}", desk.liveops("run s.toml --json --out a").out);
    let bytes: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(desk.path("b.json"), bytes).unwrap();
    desk.liveops("compare a b.json").exits(0).says("both ran the same events");
}

#[test]
fn what_is_not_a_report_is_refused() {
    let desk = Desk::with("");
    std::fs::write(desk.path("new.json"), r#"{"format": 2}"#).unwrap();
    desk.liveops("compare s.toml s.toml").exits(2).says("s.toml: is not the report of a run");
    desk.liveops("compare new.json new.json").exits(2).says("upgrade liveops");
    desk.liveops("compare . .").exits(2).says("report.json: cannot be read");
}
