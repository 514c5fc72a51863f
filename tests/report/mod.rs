//! Reports, thresholds, `--vary` and `compare`. The page itself is tested in `.ci/browser`.

mod compare;
mod files;
mod stored;
mod thresholds;
mod timeline;
mod vary;

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reports");
const FESTIVAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reports/festival.toml");
/// Five lines, so that a section added to it begins on the sixth.
const SMALL: &str =
    "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '1d'\nseed = 1\nplayers.count = 30\n";

/// An empty folder to run commands in.
struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    /// With `s.toml`: the small scenario and some more lines.
    fn with(lines: &str) -> Folder {
        let folder = Folder::new();
        std::fs::write(folder.path("s.toml"), format!("{SMALL}{lines}")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The arguments are split at blanks, and FESTIVAL stands for that scenario.
    fn liveops(&self, arguments: &str) -> Ran {
        let words = arguments.split(' ').map(|word| word.replace("FESTIVAL", FESTIVAL));
        let mut command = Command::new(env!("CARGO_BIN_EXE_liveops"));
        let output = command.args(words).current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Ran {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(words), "no {words:?} in:\n{all}");
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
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
