//! The same machines on tokio: real sockets, real files and the real clock.

#![allow(clippy::disallowed_methods, reason = "these drivers are where the real clock is read")]

mod clock;
pub mod fetch;
pub mod load;
pub mod origin;
pub mod serve;
mod store;

pub use clock::Acceleration;
pub(crate) use clock::LiveClock;
pub(crate) use store::is_database;
pub use store::{History, Store, StoreError};

/// Options that create a file, if it is missing, that only its owner can read.
fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::OpenOptions::new();
    std::os::unix::fs::OpenOptionsExt::mode(options.write(true).create(true), 0o600);
    options
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
