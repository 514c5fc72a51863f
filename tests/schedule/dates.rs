//! Dates and zones as people write them.

use liveops_sim::time::{Time, Zone};

use super::zoned;

#[test]
fn every_spelling_of_a_time_is_the_same_instant() {
    let zone = zoned("Asia/Shanghai").zone;
    for text in [
        "2027-05-21 21:30",
        "2027/5/21 21:30:00",
        "2027.05.21 21:30:00.000",
        "2027-05-21T21:30",
        "2027-05-21T13:30:00Z",
        "2027-05-21 13:30 UTC",
        "2027-05-21 22:30+0900",
        "2027-05-21T09:30:00-04:00",
        "2027年5月21日 21：30",
        "2027年5月21日21点30分",
        "2027 年 5 月 21 日 下午9:30",
        "２０２７－０５－２１　２１：３０",
        "\u{200e}2027–05–21\u{a0}21:30",
        "21.05.2027 21:30",
        "5/21/2027 9:30 PM",
        "21-May-2027 21:30",
        "Friday, May 21st, 2027 at 9:30pm",
    ] {
        assert_eq!(zone.parse(text), "2027-05-21T13:30:00Z".parse(), "{text}");
    }
}

#[test]
fn every_spelling_of_midnight_is_the_same_instant() {
    for text in
        ["2027-05-05", "2027年5月5日", "2027-05-04 24:00", "5/5/2027 12:00 AM", "5 May 2027 12am"]
    {
        assert_eq!(Zone::utc().parse(text), "2027-05-05T00:00:00Z".parse(), "{text}");
    }
}

#[test]
fn a_wrong_date_is_refused_with_its_cause() {
    for (text, cause) in [
        ("5/1/2027", "2027-01-05 00:00:00 or 2027-05-01 00:00:00"),
        ("27-05-01", "four digits"),
        ("2027-13-01", "no month 13"),
        ("2027-04-31", "April 2027 has no day 31"),
        ("2100-02-29", "February 2100 has no day 29"),
        ("2027-05-01 24:01", "no time of day"),
        ("2027-05-01 13:00 pm", "no time of day"),
        ("2027-05-01 10", "not a time of day"),
        ("2027-05-01 10:00 CST", "left over"),
        ("2027-05-01 10:00-18:00", "left over"),
        ("2027-05-01 10:00-12:00", "left over"),
        ("Monday, 1 May 2027", "a Saturday"),
        ("9999-12-31 23:59", "outside 1970-2199"),
        ("soon", "not a date"),
    ] {
        let error = Zone::utc().parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_skipped_time_means_the_change_and_a_repeated_one_its_first_pass() {
    let berlin = zoned("Europe/Berlin").zone;
    assert_eq!(berlin.parse("2027-03-28 02:30"), "2027-03-28T01:00:00Z".parse());
    assert_eq!(berlin.parse("2027-10-31 02:30"), "2027-10-31T00:30:00Z".parse());
    let sao_paulo = zoned("America/Sao_Paulo").zone;
    let day_without_midnight = sao_paulo.start_of_day(sao_paulo.parse("2017-10-15 12:00").unwrap());
    assert_eq!(sao_paulo.show(day_without_midnight), "2017-10-15 01:00:00");
    assert_eq!(berlin.parse(&berlin.spell(Time::MAX)), Ok(Time::MAX));
}

#[test]
fn a_zone_is_found_in_any_case_and_suggested_by_its_city() {
    assert_eq!(Zone::named(" europe/BERLIN ").unwrap().name(), "Europe/Berlin");
    assert_eq!(Zone::named("utc"), Ok(Zone::utc()));
    let refusal = |name| Zone::named(name).unwrap_err().to_string();
    for (typed, meant) in [
        ("New York", "America/New_York"),
        ("Europe/Berln", "Europe/Berlin"),
        ("Asia/Tokoy", "Asia/Tokyo"),
        ("Erope/London", "Europe/London"),
    ] {
        assert!(refusal(typed).ends_with(&format!("did you mean {meant}?")), "{typed}");
    }
    // Etc/GMT+8 is in the Pacific.
    for unlike_any in ["GMT+8", "UTC+8", "CST", "Mars/Olympus"] {
        assert!(refusal(unlike_any).ends_with("such as Asia/Shanghai"), "{unlike_any}");
    }
}

#[test]
fn every_bundled_zone_agrees_with_jiff_on_both_sides_of_each_change() {
    let database = jiff::tz::TimeZoneDatabase::bundled();
    for name in database.available().map(|name| name.to_string()) {
        let (zone, rules) = (Zone::named(&name).unwrap(), database.get(&name).unwrap());
        let changes = rules.following(jiff::Timestamp::UNIX_EPOCH).take(200);
        for secs in changes.map(|change| change.timestamp().as_second()).flat_map(|at| [at - 1, at])
        {
            let offset = rules.to_offset(jiff::Timestamp::from_second(secs).unwrap()).seconds();
            assert_eq!(zone.offset_at(Time::from_secs(secs)).secs(), i64::from(offset), "{name}");
        }
    }
}
