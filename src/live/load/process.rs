//! A server in a process of its own, so that it can really be killed. Both ends are here.
//!
//! The parent writes one line of [`Orders`] to the child's standard input, and holds it open. The
//! child prints its address, and later the number of any step at whose moment it kills itself.

use std::io::{self, BufRead, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::{Pid, Signal, getpid, kill_process};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};

use crate::live::Acceleration;
use crate::live::serve::{Options, Tripwire};
use crate::time::Mono;
use crate::world::{Plan, Script};

/// What `serve` prints before its address.
pub const LISTENING: &str = "listening on http://";
const TRIPPED: &str = "dying at step ";

/// How to start the server.
#[derive(Clone, Debug)]
pub struct Launch {
    /// A program whose `main` is [`cli::main`](crate::cli::main).
    pub program: PathBuf,
    pub scenario: PathBuf,
    pub database: PathBuf,
    pub log: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub acceleration: Acceleration,
    /// Crashes that wait for a moment and have not happened, with their times, in order.
    pub traps: Vec<(usize, Mono)>,
}

pub(super) enum News {
    Listening(SocketAddr),
    Tripped(usize),
    Exited,
}

pub(super) struct Process {
    child: Child,
    _orders: ChildStdin,
}

impl Process {
    pub async fn start(
        launch: &Launch,
        orders: &Orders,
        tell: impl Fn(News) + Send + 'static,
    ) -> io::Result<Process> {
        let log = std::fs::File::options().append(true).create(true).open(&launch.log)?;
        let mut command = Command::new(&launch.program);
        command.args(["serve", "--under-load", "--listen", "127.0.0.1:0", "--db"]);
        command
            .arg(std::path::absolute(&launch.database)?)
            .arg(std::path::absolute(&launch.scenario)?);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .kill_on_drop(true)
            .spawn()?;

        let mut stdin = child.stdin.take().expect("it is piped");
        stdin.write_all(format!("{}\n", serde_json::to_string(orders)?).as_bytes()).await?;
        let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                let listening =
                    line.strip_prefix(LISTENING).and_then(|address| address.parse().ok());
                let tripped = line.strip_prefix(TRIPPED).and_then(|step| step.parse().ok());
                listening
                    .map(News::Listening)
                    .into_iter()
                    .chain(tripped.map(News::Tripped))
                    .for_each(&tell);
            }
            tell(News::Exited);
        });
        Ok(Process { child, _orders: stdin })
    }

    pub fn signal(&self, signal: Signal) {
        if let Some(pid) = self.child.id().and_then(|id| Pid::from_raw(id as i32)) {
            // It may have died by itself a moment ago.
            let _ = kill_process(pid, signal);
        }
    }

    /// Sends a signal that ends it, and waits until it has let go of the database.
    pub async fn end(mut self, signal: Signal) -> io::Result<()> {
        self.signal(signal);
        self.signal(Signal::CONT);
        self.child.wait().await.map(drop)
    }
}

/// The child's end: reads its orders, and arranges to die with its parent.
pub fn take_orders(plan: Plan) -> io::Result<Options> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Orders { acceleration, traps } = serde_json::from_str(&line)?;
    std::thread::spawn(|| {
        let _ = io::stdin().lock().skip_until(0);
        die();
    });
    Ok(Options {
        acceleration: Some(acceleration),
        tripwire: Some(tripwire(plan, traps)),
        ..Options::default()
    })
}

fn tripwire(plan: Plan, traps: Vec<(usize, Mono)>) -> Tripwire {
    let (mut script, mut traps) = (Script::new(plan), traps.into_iter().peekable());
    Box::new(move |now, phase, commit| {
        while let Some((step, time)) = traps.next_if(|(_, time)| *time <= now) {
            script.begin(step, time);
        }
        match commit {
            Some(commit) => script.see_commit(commit, now),
            None => script.reach(phase),
        }
        if let Some(step) = script.due.pop() {
            let _ = writeln!(io::stdout(), "{TRIPPED}{step}");
            die();
        }
    })
}

fn die() {
    kill_process(getpid(), Signal::KILL).expect("a process may kill itself");
}
