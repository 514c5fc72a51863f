//! Any text is refused, or gives a schedule whose fires rise and whose `previous` undoes `next`.

#![no_main]

use liveops_sim::schedule::{Chain, Dates, Fire, Role};
use liveops_sim::time::{Span, Time, Zone};

/// Half-hour shifts, a skipped day and a change at midnight.
const ZONES: [&str; 4] = ["UTC", "Australia/Lord_Howe", "Pacific/Apia", "America/Havana"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let zone = Zone::named(ZONES[text.len() % ZONES.len()]).unwrap();
    if let Ok(time) = zone.parse(text) {
        assert_eq!(zone.parse(&zone.spell(time)), Ok(time));
    }
    if let Ok(span) = text.parse::<Span>() {
        assert_eq!(span.to_string().parse(), Ok(span));
    }

    let Ok(schedule) = Chain::standard().compile(text, Role::Hook) else { return };
    assert!(!schedule.describe().is_empty());
    // Up to 2106, and different for each text.
    let secs =
        text.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    let after = Time::from_secs(secs.into());
    let dates = Dates { opened: Some(after), ..Dates::new(zone) };
    let fires: Vec<Time> = schedule.fires(after, &dates).take(4).collect();
    assert!(fires.iter().all(|&fire| after < fire));
    for pair in fires.windows(2) {
        assert!(pair[0] < pair[1] && schedule.repeats());
        assert_eq!(schedule.previous(pair[1], &dates), Fire::At(pair[0]));
    }
});
