use hdrhistogram::serialization::interval_log::{IntervalLogIterator, LogEntry};
use liveops_sim::events::Metrics;
use liveops_sim::time::{Mono, Span};
use quick_xml::events::Event;

use super::{Desk, named, page_data};

#[test]
fn a_run_writes_every_file_and_a_command_that_repeats_it() {
    let desk = Desk::new();
    let ran = desk.liveops("run FESTIVAL --set players.count=40 --out a").exits(0);
    ran.says("Heaven, zone 0: champion").says("not calibrated");
    let report = desk.json("a/report.json");
    let signups = named(&report["histograms"], "request.signup");
    let footer = format!("Total count    = {:12}]", signups["count"].as_u64().unwrap());
    assert!(desk.read("a/histograms/request.signup.hgrm").contains(&footer));
    assert_eq!(desk.json("a/bracket.json")["matches"].as_array().unwrap().len(), 2 * 7);
    assert_eq!(page_data(&desk.read("a/report.html"))["digest"], report["digest"]);

    let log = desk.read("a/latency.hlog");
    let is_interval = |entry: &LogEntry| matches!(entry, LogEntry::Interval(_));
    assert!(
        IntervalLogIterator::new(log.as_bytes()).map(Result::unwrap).filter(is_interval).count()
            > 100
    );

    let command = report["command"].as_str().unwrap();
    assert!(command.ends_with("festival.toml --set 'players.count=40' --seed 7"), "{command}");
}

#[test]
fn calibrated_service_times_carry_no_warning() {
    let ran = Desk::with("server.calibrated = true").liveops("run s.toml").exits(0);
    assert!(!ran.out.contains("calibrated"));
}

#[test]
fn names_stay_text_in_the_terminal_the_page_and_the_xml() {
    let desk = Desk::new();
    let ran = desk.liveops("run FESTIVAL --set design.scheduler=A6 --out a").exits(1);
    let (page, xml) = (desk.read("a/report.html"), desk.read("a/junit.xml"));
    for text in [&ran.out, &ran.err, &page, &xml] {
        assert!(!text.contains('\u{1b}'));
    }
    assert!(!page.contains("<img") && !page.contains("<b>&"));
    let lanes = page_data(&page)["timeline"]["lanes"].to_string();
    assert!(lanes.contains("1001 五一活动") && lanes.contains("1002 </script><img src=x"));

    let (mut reader, mut messages) = (quick_xml::Reader::from_str(&xml), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => {
                let Some(message) = tag.try_get_attribute("message").unwrap() else { continue };
                messages += &quick_xml::escape::unescape(&message.value).unwrap();
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(messages.contains(r"<b>&\u{1b}[2J]]>"), "{messages}");
}

#[test]
fn a_story_has_the_events_that_matter_and_no_others() {
    let report = Desk::new().liveops("run FESTIVAL --set design.scheduler=A2 --json").json();
    let lines = report["stories"][0]["lines"].as_array().unwrap().iter();
    let words = lines.map(|line| line["text"].as_str().unwrap().split(' ').next().unwrap());
    assert_eq!(
        words.collect::<Vec<_>>().join(" "),
        "server.started activity.loaded activity.started plan: server.crashed server.started activity.started"
    );
}

#[test]
fn a_report_that_cannot_be_written_still_gives_the_seed_and_the_verdict() {
    let desk = Desk::with("");
    let ran = desk.liveops("run s.toml --seed 42 --out s.toml/x").exits(2);
    ran.says("s.toml/x/report.json: cannot be written").says("seed    42").says("\nok: ");
    let varied = desk.liveops("run s.toml --seed 42 --vary server.workers=1,2 --out s.toml/x");
    varied.exits(2).says("cannot be written").says("seed    42").says("\nok: ");
}

#[test]
fn check_draws_every_window_of_a_table() {
    let desk = Desk::new();
    let table = "id,name,start,end,cron\n7,每日<b>,0 0 10 * * ?,start+1h,end-5m=soon\n";
    std::fs::write(desk.path("t.csv"), table).unwrap();
    desk.liveops("check t.csv --tz UTC --from 2027-01-01 --until 2027-02-01 --html").exits(0);
    let lane = &page_data(&desk.read("reports/t.html"))["timeline"]["lanes"][0];
    assert_eq!(lane["label"], "7 每日<b>");
    let [windows, hooks] = [0, 1].map(|track| lane["tracks"][track][1].as_array().unwrap());
    assert_eq!((windows.len(), hooks.len()), (31, 31));
    assert_eq!(windows[0], serde_json::json!([36_000_000, 39_600_000, 1, ""]));
}

#[test]
fn every_sample_is_in_the_interval_in_which_it_was_taken() {
    let mut metrics = Metrics::new(Span::from_secs(400));
    assert_eq!(metrics.interval(), Span::from_secs(2));
    // Far more than are kept as they came: a hundred a second, each as long as its interval's number.
    for step in 0..40_000 {
        let at = Mono::ZERO + Span::from_millis(10 * step);
        metrics.record("request", "claim", at, Span::from_micros(step / 200));
    }
    let seen: Vec<_> =
        metrics.intervals().map(|(at, _, it)| (at as u64, it.len(), it.min(), it.max())).collect();
    assert_eq!(seen, (0..200).map(|at| (at, 200, at, at)).collect::<Vec<_>>());
    assert_eq!(metrics.latencies()[0].histogram().len(), 40_000);
}
