//! Reports, thresholds, `--vary` and `compare`. The page itself is tested in `.ci/browser`.

mod compare;
mod files;
mod stored;
mod thresholds;
mod timeline;
mod vary;

use serde_json::Value;

use crate::support::{Desk, Ran};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reports");
const FESTIVAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reports/festival.toml");
/// Five lines, so that a section added to it begins on the sixth.
const SMALL: &str =
    "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '1d'\nseed = 1\nplayers.count = 30\n";

impl Desk {
    /// With `s.toml`: the small scenario and some more lines.
    fn with(lines: &str) -> Desk {
        let desk = Desk::new();
        desk.write("s.toml", format!("{SMALL}{lines}"));
        desk
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The arguments are split at blanks, and FESTIVAL stands for that scenario.
    fn liveops(&self, arguments: &str) -> Ran {
        let words =
            arguments.split(' ').map(|word| if word == "FESTIVAL" { FESTIVAL } else { word });
        self.run(&Vec::from_iter(words))
    }
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

/// The data that a page builds itself from, read as a browser would: up to the first end tag.
fn page_data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script").unwrap().0).unwrap()
}
