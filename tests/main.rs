//! All integration tests, in one binary.

mod activity;
mod championship;
mod download;
mod fetch;
mod schedule;
mod tables;
