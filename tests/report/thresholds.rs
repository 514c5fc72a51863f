use hdrhistogram::Histogram;
use liveops_sim::input::thresholds::Threshold;
use liveops_sim::report::{HistogramSummary, Measures, Outcome, SeriesSummary, ThresholdResult};
use liveops_sim::world::Clock;

use super::Desk;

/// Claims took 1 ms to 100 ms, and one sign-up 200 ms.
fn measures() -> Measures {
    let histogram = |name: &str, millis: std::ops::RangeInclusive<u64>| {
        let mut histogram = Histogram::new(3).unwrap();
        millis.for_each(|millis| histogram.record(millis * 1_000).unwrap());
        HistogramSummary::new(name.into(), &histogram, Clock::Virtual)
    };
    let series = |name: &str, total, peak| SeriesSummary {
        name: name.into(),
        total,
        peak,
        level: total == 0,
    };
    Measures {
        histograms: vec![
            histogram("request.claim", 1..=100),
            histogram("request.signup", 200..=200),
        ],
        series: vec![
            series("download.edge_bytes", 3 << 30, 250_000_000),
            series("requests.arrived", 1_000, 40),
            series("requests.rejected", 20, 5),
            series("server.queue", 0, 7),
        ],
    }
}

#[test]
fn each_statistic_is_judged_on_both_sides_of_its_limit() {
    let cases = [
        ("request.claim", "p50 < 51ms", "p50 < 50ms"),
        ("request.claim", "P(99) <= 99 ms", "p99 <= 98ms"),
        ("request.claim", "p99.9 > 99ms", "p99.9 > 100ms"),
        ("request.claim", "mean ＜ 51ms", "avg ≤ 50ms"),
        ("request.claim", "count == 100", "count >= 101"),
        ("request.signup", "max <= 0.2s", "max < 200ms"),
        ("request.*", "count = 101", "max < 150ms"),
        ("requests.arrived", "peak <= 40/s", "peak < 40"),
        ("requests.arrived", "total > 999", "total > 1_000"),
        ("requests.rejected", "share <= 2%", "share < 0.02"),
        ("server.queue", "peak < 8", "peak < 7"),
        ("download.edge_bytes", "peak <= 2Gbit/s", "peak < 250MB"),
        ("download.edge_bytes", "total <= 3 GiB", "total <= 3GB"),
    ];
    let measures = measures();
    for (name, holds, fails) in cases {
        for (rule, expected) in [(holds, Outcome::Held), (fails, Outcome::Failed)] {
            let result = ThresholdResult::judge(&Threshold::parse(name, rule).unwrap(), &measures);
            assert_eq!(result.outcome, expected, "{result:?}");
        }
    }
}

#[test]
fn a_statistic_of_the_wrong_kind_is_an_error() {
    for (name, rule, why) in [
        ("request.claim", "peak < 5", "is a histogram"),
        ("requests.arrived", "p99 < 1s", "is a series"),
        ("requests.arrived", "share < 1%", "no part of a whole"),
        ("server.queue", "total < 5", "is a level"),
        ("request.bet", "count >= 0", "has no samples"),
    ] {
        let result = ThresholdResult::judge(&Threshold::parse(name, rule).unwrap(), &measures());
        assert!(result.outcome == Outcome::Error && result.detail.contains(why), "{result:?}");
    }
}

#[test]
fn thresholds_decide_the_exit_status() {
    let desk =
        Desk::with("[thresholds]\n'request.*' = ['p99 < 1s']\nrequests.rejected = 'total == 0'");
    desk.liveops("run s.toml").exits(0);
    let slow = "run s.toml --set server.commit=2s --out slow";
    desk.liveops(slow).exits(1).says("FAILED: threshold request.* p99 < 1s");
    assert_eq!(desk.json("slow/report.json")["ok"], false);
    assert!(desk.read("slow/junit.xml").contains(r#"p99 &lt; 1s"><failure message="measured "#));
}

#[test]
fn a_wrong_threshold_is_refused_with_its_line_before_the_run() {
    for (line, cause) in [
        ("'request.claim' = ['p99 200ms']", "compares nothing"),
        ("'request.claim' = ['p99 < 200']", "a time with its unit"),
        ("'request.claim' = ['p99 < -1s']", "a time with its unit"),
        ("'request.claim' = ['p999 < 1s']", "p99.9"),
        ("request.claim = ['maen < 1s']", "did you mean `mean`?"),
        ("'request.claim' = []", "is not a rule"),
        ("'request.claim' = 200", "is not a rule"),
        ("'requests.rejected' = ['share < 5']", "0% to 100%"),
        ("'requests.arrived' = ['peak < NaN']", "a plain number"),
        ("'cdn.bytes' = ['peak < 2Gb']", "Gbit"),
        ("claim = ['p99 < 1s']", "names nothing"),
        ("'download.parallel' = ['p99 < 1s']", "add a [downloads] section"),
    ] {
        let desk = Desk::with(&format!("[thresholds]\n{line}"));
        for command in ["run s.toml", "sweep s.toml --seeds 0..2"] {
            let ran = desk.liveops(command).exits(2).says("s.toml:7: ").says(cause);
            assert_eq!(ran.out, "");
        }
    }
}

#[test]
fn one_with_no_samples_is_an_error_and_the_result_is_still_given() {
    let desk = Desk::with("[thresholds]\n'requests.arived' = ['peak < 100']");
    for command in ["run s.toml --json", "sweep s.toml --seeds 0..2 --json"] {
        let ran = desk.liveops(command).exits(2).says("s.toml:7: ");
        assert_eq!(ran.says("did you mean `requests.arrived`?").json()["ok"], false);
    }
}

#[test]
fn a_sweep_is_judged_whole_however_it_was_shared_out() {
    // No shard of three has as many samples as the whole.
    let desk = Desk::with(
        "[thresholds]\n'request.*' = ['count > 250', 'p50 < 1ms']\n'requests.arrived' = 'peak > 0'",
    );
    let sweep = |options: &str| desk.liveops(&format!("sweep s.toml --seeds 0..9 {options}"));
    sweep("--jobs 1 --out one").exits(1);
    sweep("--jobs 3 --out three").exits(1);
    for shard in 0..3 {
        sweep(&format!("--shard {shard}/3 --out {shard}")).exits(0).says("not judged");
    }
    desk.liveops("merge 2 0 1 --out merged").exits(1);

    let thresholds = &desk.json("one/report.json")["thresholds"];
    assert_eq!([0, 1, 2].map(|index| &thresholds[index]["outcome"]), ["held", "failed", "held"]);
    for file in ["report.json", "report.html", "junit.xml"] {
        let [one, three, merged] =
            ["one", "three", "merged"].map(|it| desk.read(&format!("{it}/{file}")));
        assert!(one == three && one == merged, "{file} differs");
    }
}
