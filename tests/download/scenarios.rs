//! Whole populations, from scenario text.

use std::collections::BTreeSet;

use liveops_sim::input::{Document, InputError};
use liveops_sim::sim::Sim;
use liveops_sim::world::{Harness, RunResult};

const HARSH: &str = r#"
timezone = "UTC"
start = "2027-03-01 00:00"
duration = "3d"
players = { count = 12, visits_per_day = 4 }
downloads = { assets = 20, share = 0.5, unhashed = 0.3, aging = "2s" }
faults = { profile = "harsh", bad_responses = 8, patch = 2 }
"#;

/// Each defect of the naive design, and the cause that gives it away.
const DEFECTS: [(&str, &str); 5] = [
    ("D1", "started before a higher priority"),
    ("D2", "retried after a status that is final"),
    ("D3", "two transfers at once"),
    ("D4", "a stalled transfer hung"),
    ("D5", "a wrong file was stored as finished"),
];

fn run(mut document: Document, settings: &[&str], seed: u64) -> Result<RunResult, InputError> {
    settings.iter().try_for_each(|setting| document.assign(setting))?;
    Ok(Sim::new(Harness::standard().prepare(&document, seed)?).run())
}

fn harsh(settings: &[&str], seed: u64) -> RunResult {
    run(Document::parse(HARSH).unwrap(), settings, seed).unwrap()
}

fn patch_day(settings: &[&str]) -> RunResult {
    let scenario = Document::load(concat!(env!("CARGO_MANIFEST_DIR"), "/sims/patch-day.toml"));
    run(scenario.unwrap(), settings, 1).unwrap()
}

fn series<'a>(result: &'a RunResult, name: &str) -> Option<&'a liveops_sim::events::Series> {
    result.metrics.series().iter().find(|series| series.name() == format!("download.{name}"))
}

fn total(result: &RunResult, name: &str) -> u64 {
    series(result, name).map_or(0, |series| series.total())
}

#[test]
fn harsh_seeds_pass_and_reach_every_invariant_and_marker() {
    let variants: [&[&str]; 4] = [
        &[],
        &["downloads.connections=1", "downloads.mirrors=1"],
        &["downloads.connections=3", "downloads.mirrors=3"],
        &["downloads.give_up_after=20s", "downloads.assets=3"],
    ];
    let (mut declared, mut reached) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..32 {
        let findings = harsh(variants[seed as usize % 4], seed).findings;
        assert_eq!(findings.violations, [], "seed {seed}");
        let invariants = findings.invariants.into_iter().map(|it| (it.name, it.checks));
        let markers = findings.markers.into_iter().map(|it| (it.name, it.count));
        for (name, count) in invariants.chain(markers).filter(|(it, _)| it.starts_with("download."))
        {
            reached.extend((count > 0).then(|| name.clone()));
            declared.insert(name);
        }
    }
    assert!(!declared.is_empty());
    assert_eq!(declared, reached);
}

#[test]
fn seeded_faults_expose_each_naive_defect_and_only_when_it_is_picked() {
    let causes = |design: &str, seed| -> Vec<_> {
        let result = harsh(&[&format!("design.downloader={design}")], seed);
        assert!(!result.findings.broken().iter().any(|name| name.starts_with("run.")));
        result.findings.violations.into_iter().map(|it| it.breach.cause).collect()
    };
    for (defect, cause) in DEFECTS {
        let exposes = |design: &str, seed| causes(design, seed).iter().any(|it| it == cause);
        let seed = (0..30).find(|seed| exposes(defect, *seed)).expect(defect);
        assert!(!exposes("[]", seed), "{cause}: without {defect}, seed {seed}");
    }
}

#[test]
fn patch_day_delivers_every_byte_within_capacity() {
    let result =
        patch_day(&["players.count=250", "downloads.edge_mbps=50", "downloads.origin_mbps=20"]);
    assert_eq!(result.findings.violations, []);
    assert_eq!(
        (total(&result, "goodput_bytes"), total(&result, "unfinished")),
        (250 * 18_770_000, 0)
    );
    let sent = total(&result, "goodput_bytes") + total(&result, "wasted_bytes");
    assert!(total(&result, "edge_bytes").abs_diff(sent) < sent / 1_000);
    assert_eq!(series(&result, "edge_bytes").unwrap().peak(), 4 * 50 * 125_000);
    assert_eq!(series(&result, "origin_bytes").unwrap().peak(), 20 * 125_000);
    assert!(total(&result, "requests") > 2_500, "the origin's failure is felt");
}

#[test]
fn requests_that_never_finish_are_counted_with_the_time_they_waited() {
    let lost = r#"at=[{time="2027-03-04 10:00",do="outage",for="1h"},{time="2027-03-04 10:01",do="patch",rush="1s"}]"#;
    let result = patch_day(&["players.count=3", "downloads.patience=1m", lost]);
    assert_eq!(total(&result, "unfinished"), 30);
    assert_eq!(total(&result, "requests_in_outage"), total(&result, "requests"));
    let mut latencies = result.metrics.latencies().iter();
    let parallel = latencies.find(|it| it.name() == "download.parallel").unwrap().histogram();
    assert!(parallel.len() == 6 && parallel.equivalent(parallel.min(), 60_000_000));
}

#[test]
fn a_manifest_gives_the_sizes_and_is_copied_into_an_incident() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = r#"{"packageUrl": "https://cdn.example/", "version": "2",
        "assets": {"res/a%20b.png": {"size": 1000, "md5": "7"}, "c.js": {"size": 234, "md5": "8"}}}"#;
    let scenario = "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '1h'\n\
        players = { count = 2, visits_per_day = 0 }\ndownloads.manifest = 'project.manifest'\n\
        at = [{ time = '2027-03-01 00:00', do = 'patch', rush = '1s' }]";
    std::fs::write(folder.path().join("project.manifest"), manifest).unwrap();
    std::fs::write(folder.path().join("run.toml"), scenario).unwrap();
    let document = Document::load(folder.path().join("run.toml")).unwrap();
    let alone = Harness::standard().inline(&document).unwrap();
    let result = run(document, &[], 1).unwrap();
    drop(folder);
    assert_eq!(total(&result, "goodput_bytes"), 2 * 1_234);
    assert_eq!(run(alone, &[], 1).unwrap().digest, result.digest);
}

#[test]
fn a_wrong_section_is_refused_with_its_key() {
    let step = |fields: &str| format!("at=[{{time='2027-03-02 00:00',for='1m',{fields}}}]");
    let cases = [
        ("downloads.mirors=2".into(), "did you mean `mirrors`?"),
        ("downloads.assets=0".into(), "downloads.assets: 0 is out of range"),
        ("downloads.hit_ratio=95".into(), "downloads.hit_ratio: 95 is out of range"),
        ("downloads.edge_mbps=nan".into(), "downloads.edge_mbps: NaN is out of range"),
        ("downloads.size_kib=[9,1]".into(), "write [smallest, largest]"),
        ("downloads.links={}".into(), "gives players no link"),
        ("downloads.manifest=x".into(), "keep one of `assets`, `manifest` and `files`"),
        ("downloads={files=[{name='../a'}]}".into(), "would leave the download folder"),
        ("design.downloader=D6".into(), "unknown design"),
        (step("do='http_status',status=200"), "at[0].status: 200 is out of range"),
        (step("do='bad_responses',flaw='stal'"), "did you mean `stall`?"),
    ];
    for (setting, expected) in cases {
        let error = run(Document::parse(HARSH).unwrap(), &[&setting], 1).expect_err(&setting);
        assert!(error.to_string().contains(expected), "{error}");
    }
}
