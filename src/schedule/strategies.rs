//! Proptest strategies, for testing your own parsers and handlers.
//!
//! ```
//! use liveops_sim::schedule::{Chain, strategies};
//! use proptest::prelude::*;
//!
//! proptest!(|(text in strategies::expression(), (dates, now) in strategies::dates_and_instant())| {
//!     let schedule = Chain::standard().parse(&text)?;
//!     prop_assert!(schedule.next(now, &dates).time().is_none_or(|fire| fire > now));
//! });
//! ```

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

use super::Dates;
use crate::time::{Local, MONTH_NAMES, Span, Time, WEEKDAY_NAMES, Zone};

/// Zones whose clocks change by half an hour, at midnight, by two hours, by a day, or never.
pub fn zone() -> impl Strategy<Value = Zone> {
    const NAMES: &[&str] = &[
        "UTC",
        "Asia/Shanghai",
        "Asia/Kathmandu",
        "Europe/Berlin",
        "America/New_York",
        "America/Sao_Paulo",
        "America/St_Johns",
        "Australia/Lord_Howe",
        "Antarctica/Troll",
        "Pacific/Apia",
    ];
    select(NAMES).prop_map(|name| Zone::named(name).expect("a zone of the bundled database"))
}

/// An instant from 1971 to about 2110, often next to a change of the clocks, a month's end or a
/// leap day.
pub fn instant(zone: Zone) -> impl Strategy<Value = Time> {
    let midnight = |year, month| Local::from_date(year, month, 1).expect("every month has a first");
    let month_end =
        (1971..2110_i64, 1..=12_i64).prop_map(move |(year, month)| midnight(year, month));
    let leap_day = (493..528_i64).prop_map(move |leap| midnight(leap * 4, 3));
    let (first, last) = (midnight(1971, 1).secs(), midnight(2110, 1).secs());
    let (of_change, of_edge) = (zone.clone(), zone);
    let change = (first..last).prop_map(move |secs| of_change.period(secs).start.max(first));
    let landmark = prop_oneof![
        1 => (first..last).prop_map(Time::from_secs),
        3 => change.prop_map(Time::from_secs),
        2 => prop_oneof![month_end, leap_day].prop_map(move |local| of_edge.instant(local)),
    ];
    let distance = prop_oneof![
        (-2..=2_i64).prop_map(Span::from_secs),
        (-2_000..2_000_i64).prop_map(Span::from_millis),
        (-7_200..7_200_i64).prop_map(Span::from_secs),
        (-48..24_i64).prop_map(Span::from_hours),
    ];
    (landmark, distance).prop_map(|(landmark, distance)| landmark + distance)
}

/// A server that may have opened and merged, and an [`instant`] within days of that.
pub fn dates_and_instant() -> impl Strategy<Value = (Dates, Time)> {
    let hours_ago = || option::weighted(0.8, (0..240_i64).prop_map(Span::from_hours));
    let zoned = zone().prop_flat_map(|zone| (Just(zone.clone()), instant(zone)));
    (zoned, hours_ago(), hours_ago()).prop_map(|((zone, now), opened, merged)| {
        let [opened, merged] = [opened, merged].map(|ago| ago.map(|ago| now - ago));
        (Dates { zone, opened, merged }, now)
    })
}

/// A valid Quartz expression, with any of the syntax.
pub fn quartz() -> impl Strategy<Value = String> {
    let weekday = || select(&WEEKDAY_NAMES[..]).prop_map(|name| name[..3].to_uppercase());
    let by_date = prop_oneof![
        4 => Just("*".to_owned()),
        2 => field(1, 31),
        1 => field(28, 31),
        1 => "LW?|L-([1-9]|2[7-9]|30)W?|([12]|15|2[89]|3[01])W",
    ];
    let by_weekday = prop_oneof![
        field(1, 7),
        (weekday(), weekday()).prop_map(|(first, last)| format!("{first}-{last}")),
        (weekday(), "L|#[1-5]|").prop_map(|(day, suffix)| day + &suffix),
    ];
    let days = prop_oneof![
        2 => by_date.prop_map(|day| (day, "?".to_owned())),
        1 => by_weekday.prop_map(|weekday| ("?".to_owned(), weekday)),
    ];
    let month = prop_oneof![
        4 => Just("*".to_owned()),
        1 => field(1, 12),
        1 => select(&MONTH_NAMES[..]).prop_map(|name| name[..3].to_uppercase()),
    ];
    // Clocks change in the small hours.
    let hour = prop_oneof![Just("*".to_owned()), field(0, 3), field(0, 23)];
    let year = prop_oneof![6 => "", 1 => " (\\*|\\*/[2-7]|20[0-9]{2}|19[7-9]0-2[01][0-9]0)"];
    (field(0, 59), field(0, 59), hour, days, month, year).prop_map(
        |(second, minute, hour, (day, weekday), month, year)| {
            format!("{second} {minute} {hour} {day} {month} {weekday}{year}")
        },
    )
}

/// A list of values, ranges that may wrap, and steps.
fn field(min: u32, max: u32) -> impl Strategy<Value = String> {
    let item =
        (min..=max, min..=max, 1..=max, 0..10).prop_map(|(from, to, step, form)| match form {
            0 => "*".to_owned(),
            1 => format!("*/{step}"),
            2 => format!("{from}/{step}"),
            3 => format!("{from}-{to}"),
            4 => format!("{from}-{to}/{step}"),
            _ => from.to_string(),
        });
    collection::vec(item, 1..3).prop_map(|items| items.join(","))
}

/// A valid expression of any built-in form that can stand alone.
pub fn expression() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => quartz(),
        1 => "@(year|month|week|dai|hour)ly|0 [0-5]?[0-9] 1?[0-9] \\* \\* (\\*|SAT|MON-FRI)",
        1 => "(open|merge) day [1-9] 1?[0-9]:[0-5][0-9]|0 [0-5]?[0-9] 1?[0-9] [1-9] \\*",
        1 => "20[0-9]{2}(-0[1-9]-1[0-9]|/[1-9]/2[0-8]|年[1-9]月[1-9]日) (1?[0-9]:[0-5][0-9]|24:00)",
    ]
}

/// A valid offset for a hook.
pub fn relative() -> impl Strategy<Value = String> {
    "(start|end)[+-]([1-9]d|[1-9]d[1-9]h|[1-9][0-9]?[hms])"
}

/// Text that a parser must survive: anything at all, and valid expressions with a slip in them.
pub fn hostile_text() -> impl Strategy<Value = String> {
    let slip = "[-+*/?#,:@LW 年：]{0,2}|[0-9]{1,22}|\\PC";
    let slipped = (
        prop_oneof![3 => expression(), 1 => relative()],
        any::<prop::sample::Index>(),
        slip,
        0..3_usize,
    );
    let slipped = slipped.prop_map(|(text, place, slip, dropped)| {
        let kept = place.index(text.chars().count() + 1);
        text.chars()
            .take(kept)
            .chain(slip.chars())
            .chain(text.chars().skip(kept + dropped))
            .collect()
    });
    prop_oneof![1 => any::<String>(), 1 => "([-*/?#,LW0-9]{1,3} ){4,7}", 4 => slipped]
}
