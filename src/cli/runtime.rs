//! What `fetch`, `serve` and `load` run on.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use super::output::Failure;

/// One thread does all the HTTP: the machine and the disk are the limit long before that is.
pub(super) fn runtime() -> Result<tokio::runtime::Runtime, Failure> {
    // Each connection is a file descriptor, and the usual soft limit is only 1,024.
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::new)
}

/// Catches Ctrl-C and SIGTERM from now on. The future is ready once either has come.
pub(super) fn stop_signal() -> Result<impl Future<Output = ()>, Failure> {
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::new)?;
    let mut terminate = signal(SignalKind::terminate()).map_err(Failure::new)?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
