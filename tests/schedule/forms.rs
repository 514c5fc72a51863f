//! Each form of expression, and what is refused.

use liveops_sim::schedule::{
    Anchor, Chain, ClockChange, DateOnlyEnd, Dates, DayBase, ErrorKind, Fire, Role, Settings,
};

use super::{at, fires, schedule, zoned};

fn opened_on_may_day() -> Dates {
    let dates = zoned("Asia/Shanghai");
    Dates { opened: Some(at("2027-05-01 10:00", &dates)), ..dates }
}

#[test]
fn day_1_is_the_calendar_day_of_the_opening() {
    let dates = opened_on_may_day();
    assert_eq!(fires("59 59 12 1 *", &dates, "2027-01-01", 5), ["2027-05-01 12:59:59"]);
    assert_eq!(fires("open day 3 12:00", &dates, "2027-01-01", 5), ["2027-05-03 12:00:00"]);
    assert_eq!(fires("open day 40 24:00", &dates, "2027-01-01", 5), ["2027-06-10 00:00:00"]);
}

#[test]
fn a_table_may_count_days_from_0() {
    let chain = Chain::standard()
        .with_settings(Settings { day_base: DayBase::Zero, ..Settings::default() });
    assert_eq!(chain.parse("0 0 12 0 *"), Ok(schedule("open day 1 12:00")));
    assert_eq!(chain.parse("merge day 2 12:00"), Ok(schedule("merge day 3 12:00")));
}

#[test]
fn never_and_waiting_are_different_answers() {
    let mut dates = opened_on_may_day();
    let now = at("2027-06-01", &dates);
    let merge = schedule("merge day 1 12:00");
    assert_eq!(schedule("open day 1 12:00").next(now, &dates), Fire::Never);
    assert_eq!(schedule("0 0 0 30 2 ?").next(now, &dates), Fire::Never);
    assert_eq!(merge.next(now, &dates), Fire::Waiting(Anchor::Merge));
    assert_eq!(merge.previous(now, &dates), Fire::Waiting(Anchor::Merge));
    dates.merged = Some(at("2027-07-01 06:00", &dates));
    assert_eq!(merge.next(now, &dates), Fire::At(at("2027-07-01 12:00", &dates)));
}

#[test]
fn cron_without_a_question_mark_means_what_its_quartz_spelling_does() {
    for (plain, quartz) in [
        ("0 0 12 1 1 * 2027", "0 0 12 1 1 ? 2027"),
        ("0 0 0 * * SAT", "0 0 0 ? * 7"),
        ("0 0 0 * * Monday-Friday", "0 0 0 ? * 2-6"),
        ("0 0 0 * * FRI#3", "0 0 0 ? * 6#3"),
        ("0 0 12 1,15 * *", "0 0 12 1,15 * ?"),
        ("@hourly", "0 0 * * * ?"),
        ("@daily", "0 0 0 ? * *"),
        ("@weekly", "0 0 0 ? * SUN"),
        ("@monthly", "0 0 0 1 * ?"),
        ("@yearly", "0 0 0 1 1 ?"),
    ] {
        assert_eq!(schedule(plain), schedule(quartz), "{plain}");
    }
}

#[test]
fn only_what_can_fire_twice_repeats() {
    let texts = ["@daily", "0 0 9,21 1 1 ? 2027", "0 0 12 1 1 ? 2027", "2027-05-01", "0 0 0 3 *"];
    assert_eq!(texts.map(|text| schedule(text).repeats()), [true, true, false, false, false]);
}

#[test]
fn a_relative_day_is_a_calendar_day_and_hours_are_elapsed_time() {
    let dates = zoned("Europe/Berlin");
    let (start, end) = (at("2027-03-27 12:00", &dates), at("2027-03-29 00:00", &dates));
    for (text, expected) in [
        ("start+1d", "2027-03-28 12:00"),
        ("start + 24h", "2027-03-28 13:00"),
        ("START+1w 2h30m", "2027-04-03 14:30"),
        ("start-1h", "2027-03-27 11:00"),
        ("end-3m", "2027-03-28 23:57"),
        ("end-1d", "2027-03-28 00:00"),
        ("end", "2027-03-29 00:00"),
    ] {
        let relative = Chain::standard().compile(text, Role::Hook).unwrap().relative().unwrap();
        assert_eq!(relative.within(start, end, &dates.zone), at(expected, &dates), "{text}");
    }
}

#[test]
fn a_role_refuses_offsets_that_make_no_sense_for_it() {
    let allowed = |text| {
        [Role::Start, Role::End, Role::Hook]
            .map(|role| Chain::standard().compile(text, role).is_ok())
    };
    assert_eq!(allowed("start+3d"), [false, true, true]);
    for text in ["start", "start-1h", "end+1h"] {
        assert_eq!(allowed(text), [false, false, true], "{text}");
    }
}

#[test]
fn a_setting_says_whether_an_end_without_a_time_includes_its_day() {
    let end = |text, date_only_end| {
        let settings = Settings { date_only_end, ..Settings::default() };
        Chain::standard().with_settings(settings).compile(text, Role::End)
    };
    assert_eq!(end("2027-05-05", DateOnlyEnd::Included), Ok(schedule("2027-05-06 00:00")));
    assert_eq!(end("2027-05-05", DateOnlyEnd::Excluded), Ok(schedule("2027-05-05 00:00")));
    assert_eq!(end("open day 7", DateOnlyEnd::Included), Ok(schedule("open day 8 0:00")));
    assert_eq!(end("open day 7", DateOnlyEnd::Refused).unwrap_err().kind, ErrorKind::Ambiguous);
}

#[test]
fn an_ambiguous_expression_is_refused_with_a_valid_spelling_of_each_reading() {
    for (text, readings) in [
        ("0 12 * * 6", ["0 0 12 ? * SAT", "open day 3 12:00"]),
        ("*/5 * * * *", ["0 */5 * * * ?", "open day 3 12:00"]),
        ("0 9 1 * 1-5", ["0 0 9 1 * ?", "0 0 9 ? * MON-FRI"]),
        ("0 0 12 * * 6", ["0 0 12 ? * FRI", "0 0 12 ? * SAT"]),
        ("0 0 12 * * 2-7/2", ["0 0 12 ? * MON-SAT/2", "0 0 12 ? * TUE-SUN/2"]),
        ("0 0 12 13 * FRI", ["0 0 12 13 * ?", "0 0 12 ? * FRI"]),
        ("0 30 12 1 * *", ["0 30 12 1 * ?", "merge day 1 12:30"]),
        ("5/1/2027 9:00", ["2027-01-05 09:00:00", "2027-05-01 09:00:00"]),
        ("2027-05-05", ["2027-05-05 24:00", "2027-05-05 00:00"]),
    ] {
        let error = Chain::standard().compile(text, Role::End).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Ambiguous, "{text}");
        for reading in readings {
            assert!(error.to_string().contains(&format!("`{reading}`")), "{text}: {error}");
            Chain::standard().compile(reading, Role::End).unwrap();
        }
    }
}

#[test]
fn an_invalid_expression_is_refused_with_its_cause() {
    for (text, cause) in [
        ("0 0 25 * * ?", "hour 25 is outside 0-23"),
        ("0 0 5:30 * * ?", "hour \"5:30\" cannot be read"),
        ("0 0 0 ? * MONDAY-FRIDAY", "write `MON`"),
        ("0 0/0 * * * ?", "the step must be 1 to 59"),
        ("0 0 1,,2 * * ?", "a value is missing"),
        ("0 0 0 * * ? 2027 1", "6 or 7 fields, not 8"),
        ("0 0 0 1,L * ?", "stand alone"),
        ("0 0 0 * * ? 2200", "year 2200 is outside 1970-2199"),
        ("0 0 0 ? * ?", "exactly one"),
        ("0 0 12 0 *", "day_base = 0"),
        ("0 0 24 1 *", "hour 24 is outside 0-23"),
        ("open day 3 noon", "not a time of day"),
        ("2027-02-29 00:00", "February 2027 has no day 29"),
        ("start+1.5h", "not an offset"),
        ("start+1mo", "not an offset"),
        ("start+999999d", "over the limit"),
        ("46508", "date cell"),
        ("", "empty"),
        (&"1,".repeat(3_000), "over the limit"),
    ] {
        let error = Chain::standard().compile(text, Role::Hook).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_time_that_daylight_saving_skips_or_repeats_is_found() {
    let dates = zoned("Europe/Berlin");
    let change = |text, from| {
        schedule(text).clock_change(at(from, &dates), at("2028-01-01", &dates), &dates)
    };
    let fires = at("2027-03-28 03:00", &dates);
    let skipped = Some(ClockChange::Skipped { reading: "2027-03-28 02:30:00".into(), fires });
    assert_eq!(change("0 30 2 * * ?", "2027-01-01"), skipped);
    assert_eq!(change("2027-03-28 02:30", "2027-01-01"), skipped);
    let fires = at("2027-10-31T02:30:00+02:00", &dates);
    let repeated = ClockChange::Repeated { reading: "2027-10-31 02:30:00".into(), fires };
    assert_eq!(change("0 30 2 * * ?", "2027-04-01"), Some(repeated));
    assert_eq!(change("0 0 3 * * ?", "2027-01-01"), None);
    assert_eq!(change("0 30 * * * ?", "2027-01-01"), None);
}

#[test]
fn a_server_day_in_fields_may_also_be_unix_cron() {
    let unix = |text| schedule(text).unix_reading();
    assert_eq!(unix("0 0 10 1 *").as_deref(), Some("at 00:00 on the 10th of January"));
    assert_eq!(
        [unix("59 59 23 7 *"), unix("0 0 0 1 *"), unix("open day 1 10:00")],
        [None, None, None]
    );
}

#[test]
fn the_last_change_of_a_zones_clocks_is_like_any_other() {
    // Moscow went from 02:00 back to 01:00, and Pyongyang from 23:30 on to midnight.
    let (moscow, pyongyang) = (zoned("Europe/Moscow"), zoned("Asia/Pyongyang"));
    assert_eq!(fires("0 30 1 * * ?", &moscow, "2014-10-25T22:10:00Z", 1), ["2014-10-27 01:30:00"]);
    assert_eq!(
        fires("0 45 23 * * ?", &pyongyang, "2018-05-04 23:29:59", 2),
        ["2018-05-05 00:00:00", "2018-05-05 23:45:00"]
    );
}
