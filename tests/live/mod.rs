//! The live server, its database and the load test, all on loopback.

mod api;
mod durability;
mod load;
mod replay;
mod store;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Desk, HEAD};

/// One activity that is open whenever the tests run.
const TABLE: &str = "id,name,type,start,end,rewards\n1,Always,points,2020-01-01 00:00,2190-01-01 00:00,first:1=gold*10\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "s.toml",
        format!("{HEAD}activities = 'table.csv'\n[championship]\nbegins = '2190-01-01 00:00'"),
    )
    .write("table.csv", TABLE);
    desk
}

const SERVE: [&str; 6] = ["serve", "s.toml", "--db", "server.db", "--listen", "127.0.0.1:0"];

struct Served {
    child: Child,
    address: String,
    game: String,
    operator: String,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Response {
    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn is(self, status: u16, words: &str) -> Response {
        assert!(self.status == status && self.body.contains(words), "{}\n{}", self.head, self.body);
        self
    }
}

impl Served {
    fn start(desk: &Desk) -> Served {
        Served::spawn(desk, desk.command(&SERVE))
    }

    fn spawn(desk: &Desk, mut command: Command) -> Served {
        let log = std::fs::File::create(desk.path("log")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line
            .trim()
            .strip_prefix("listening on http://")
            .unwrap_or_else(|| panic!("{}", desk.read("log")))
            .to_owned();
        let [game, operator] = ["server.db.token", "server.db.operator-token"]
            .map(|file| desk.read(file).trim().to_owned());
        Served { child, address, game, operator }
    }

    fn begin(&self, request: &str, token: &str, length: usize) -> TcpStream {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        let head = format!(
            "{request} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer {token}\r\ncontent-length: {length}\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).unwrap();
        socket
    }

    fn http(&self, request: &str, token: &str, body: &str) -> Response {
        finish(self.begin(request, token, body.len()), body)
    }

    fn call(&self, call: &str, body: Value) -> Response {
        self.http(&format!("POST /v1/{call}"), &self.game, &body.to_string())
    }

    fn operate(&self, call: &str, body: Value) -> Response {
        self.http(&format!("POST /v1/{call}"), &self.operator, &body.to_string())
    }

    fn log_in(&self, player: u64) -> Response {
        self.call(
            "server/update_player",
            json!({"player": player, "profile": {"level": 50, "snapshot": {"power": 9}}}),
        )
    }

    /// Earns the activity's reward and claims it.
    fn claim(&self, player: u64) -> Response {
        self.log_in(player).is(200, "");
        let acted = self
            .call("activity/act", json!({"player": player, "activity": 1, "key": "k", "amount": 1}))
            .is(200, "");
        let occurrence = &acted.json()["acted"]["tally"]["occurrence"];
        self.call(
            "activity/claim",
            json!({"player": player, "activity": 1, "occurrence": occurrence, "reward": "first"}),
        )
    }

    fn outbox(&self) -> Value {
        self.call("server/read_outbox", json!({"after": 0, "limit": 1000})).is(200, "").json()["outbox"].clone()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn finish(mut socket: TcpStream, body: &str) -> Response {
    socket.write_all(body.as_bytes()).unwrap();
    let mut text = String::new();
    // A server that refuses a body without reading it may reset the connection afterwards.
    let _ = socket.read_to_string(&mut text);
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Response { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..1_000).any(|_| {
        holds() || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            false
        }
    });
    assert!(held, "never: {what}");
}
