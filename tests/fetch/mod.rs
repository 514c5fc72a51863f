//! Manifests, and the downloader on real sockets and files.

#![allow(clippy::disallowed_methods, reason = "these tests wait on the real clock")]

mod command;
mod conformance;
mod folder;
mod library;
mod manifests;
mod network;
mod rig;
