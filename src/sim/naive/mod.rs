//! The systems as they are commonly written. They show that the checks find real bugs.

pub mod championship;
pub mod downloader;
pub mod scheduler;
