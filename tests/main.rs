//! All integration tests, in one binary.

mod activity;
mod championship;
mod cli;
mod download;
mod fetch;
mod layout;
mod live;
mod report;
mod schedule;
mod server;
mod sim;
mod support;
mod tables;
