use crate::support::{Desk, HEAD, in_project};

#[test]
fn why_an_activity_is_closed() {
    let desk = Desk::new();
    let rest = "seed = 1\nactivity = [{ id = 1001, name = '五一', start = '0 0 2,10,20 * * ?', end = 'start+3h' }]\n\
        at = [{ time = '2027-05-01 01:00', do = 'crash', down = '5h' }, { time = '2027-05-01 11:00', do = 'close_now', activity = 1001 }]";
    desk.write("s.toml", format!("{HEAD}{rest}"));
    let at = |time| desk.run(&["explain", "s.toml", "--activity", "1001", "--at", time]).exits(0);
    at("2027-05-01 00:30")
        .says("Activity 1001 (五一) is closed: it has never opened")
        .says("next opens at 2027-05-01 02:00");
    at("2027-05-01 03:00").says("The server has been down since 2027-05-01 01:00");
    at("2027-05-01 07:00").says("to 2027-05-01 05:00:00 passed while the server could not act");
    at("2027-05-01 10:00").says("is open until 2027-05-01 13:00");
    at("2027-05-01 12:00")
        .says("it ended at 2027-05-01 11:00:00, on an operator's order")
        .says("plan: close_now");
    desk.run(&["explain", "s.toml", "--activity", "7"]).exits(2).says("there is no activity 7");
}

#[test]
fn why_a_player_was_cut_and_where_a_downloads_time_went() {
    let (desk, week) = (Desk::new(), in_project("sims/launch-week.toml"));
    let file = [&week, "--set", "seed=7", "--set", "players.count=120"];
    desk.run(&[&["run"], &file[..], &["--trace", "t.jsonl"]].concat()).exits(0);
    let trace: Vec<serde_json::Value> =
        desk.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = |event: &str| trace.iter().find(|line| line["event"] == event).unwrap();

    let cut = first("championship.cut");
    desk.run(&[&["explain"], &file[..], &["--player", &cut["player"].to_string()]].concat())
        .exits(0)
        .says(&format!(
            "Heaven qualifier: cut in round {}, with 0 wins and 5 losses: to ",
            cut["round"]
        ));
    let setback = first("download.set_back");
    desk.run(
        &[
            &["explain"],
            &file[..],
            &[
                "--asset",
                setback["asset"].as_str().unwrap(),
                "--player",
                &setback["player"].to_string(),
            ],
        ]
        .concat(),
    )
    .exits(0)
    .says("Failed attempts, ")
    .says("download.requested");
}

#[test]
fn a_refused_bet_is_not_why_a_player_did_not_sign_up() {
    let desk = Desk::new();
    desk.write(
        "bets.toml",
        "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '8d'\nseed = 1\n\
         players = { count = 40, visits_per_day = 6 }\n\
         championship = { signup_share = 0.5, query_share = 1.0, bet_share = 1.0 }",
    );
    let explained = desk.run(&["explain", "bets.toml", "--player", "2"]);
    explained.exits(0).says("Has not signed up for a championship.");
}
