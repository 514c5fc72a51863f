//! The same machines on tokio: real sockets, real files and the real clock.

#![allow(clippy::disallowed_methods, reason = "these drivers are where the real clock is read")]

pub mod fetch;
pub mod origin;
