//! Any bytes are refused with a reason, or give rows whose windows are in order, and which read
//! the same from a plain CSV file.

#![no_main]

use liveops_sim::activity::{RowSpec, Rules};
use liveops_sim::input::table::{Listing, Scope, Table};
use liveops_sim::time::{Span, Time, Zone};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut rules = Rules::standard(Zone::named("Europe/Berlin").unwrap());
    let from = Time::from_secs(1_800_000_000);
    rules.dates.opened = Some(from);
    let table = match Table::parse(bytes, &rules) {
        Ok(table) => table,
        Err(errors) => return assert!(!errors.is_empty()),
    };
    let scope = Scope { from, until: from + Span::from_days(365), limit: 4 };
    for activity in Listing::new(&table, None, scope, &rules.dates).activities {
        assert!(activity.windows.iter().all(|window| window.start < window.end));
        assert!(activity.windows.is_sorted_by(|earlier, later| earlier.end <= later.start));
    }
    // Text files have one kind of line break, and no NUL.
    let is_plain = |spec: &RowSpec| !known(spec).concat().contains(['\r', '\0']);
    for spec in table.specs().into_iter().filter(is_plain) {
        let again = Table::parse(csv(&spec).as_bytes(), &rules).unwrap().specs();
        assert_eq!(again, [RowSpec { other: Default::default(), ..spec }]);
    }
});

fn known(spec: &RowSpec) -> [&str; 8] {
    let RowSpec { name, kind, start, end, cron, rewards, min_level, keep, .. } = spec;
    [name, kind, start, end, cron, rewards, min_level, keep].map(|cell| cell.as_str())
}

fn csv(spec: &RowSpec) -> String {
    let cells = known(spec).map(|cell| format!("\"{}\"", cell.replace('"', "\"\"")));
    format!("id,name,type,start,end,cron,rewards,min_level,keep\n{},{}", spec.id, cells.join(","))
}
