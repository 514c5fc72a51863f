//! What a user meets first: `init`, the help, completions and the schema.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Desk, Ran};

/// Their examples need a server or a CDN, or take real time.
const ONLINE: [&str; 3] = ["fetch", "serve", "load"];

fn commands(desk: &Desk) -> Vec<String> {
    let help = desk.run(&["-h"]).exits(0).out;
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|it| !it.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

fn examples(desk: &Desk, command: &str) -> String {
    let help = desk.run(&[command, "--help"]).exits(0).out;
    let (_, examples) = help.split_once("\nExample").unwrap_or_else(|| panic!("{help}"));
    examples.split_once('\n').unwrap().1.to_owned()
}

fn shell(desk: &Desk, script: &str) -> Ran {
    let programs = Path::new(env!("CARGO_BIN_EXE_liveops")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).env("PATH", path).current_dir(desk.path(""));
    bash.stdin(Stdio::null()).output().unwrap().into()
}

#[test]
fn every_command_has_examples_and_they_work_after_init() {
    let commands = commands(&Desk::new());
    assert!(commands.len() >= 15, "{commands:?}");
    for command in commands {
        let desk = Desk::new();
        let examples = examples(&desk, &command);
        assert!(examples.contains(&format!("liveops {command}")), "{examples}");
        if ONLINE.contains(&command.as_str()) {
            continue;
        }
        if command != "init" {
            desk.run(&["init"]).exits(0);
        }
        for line in examples.replace("\\\n", "").lines() {
            let finds_a_bug = line.contains("# exits 1");
            shell(&desk, line).exits(finds_a_bug.into());
        }
    }
}

#[test]
fn an_empty_folder_points_to_init_which_replaces_nothing() {
    let desk = Desk::new();
    desk.run(&["run"]).exits(2).says("liveops init");
    desk.write("activities.csv", "mine").run(&["init"]).exits(2).says("is already there");
    assert_eq!(desk.read("activities.csv"), "mine");
}

#[test]
fn bash_completes_an_option() {
    let script = "source <(liveops completions bash); COMP_WORDS=(liveops sweep --sh) COMP_CWORD=2
        _liveops liveops --sh sweep; echo ${COMPREPLY[@]}";
    assert_eq!(shell(&Desk::new(), script).exits(0).out, "--shard\n");
}

#[test]
fn the_schema_has_every_key_of_the_first_scenario() {
    let desk = Desk::new();
    desk.run(&["init"]).exits(0);
    let schema = desk.run(&["schema"]).exits(0).json();
    for key in desk.read("scenario.toml").parse::<toml::Table>().unwrap().keys() {
        assert!(schema["properties"][key].is_object(), "{key}");
    }
}
