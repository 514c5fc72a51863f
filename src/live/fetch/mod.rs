//! The downloader on real sockets and files. Start at [`Fetcher`].
//!
//! Every decision is [`crate::download::Downloader`]'s. This driver moves bytes, hashes, syncs,
//! renames and stores records, on threads of its own, so it never blocks its caller's runtime.

mod client;
mod desk;
mod digest;
mod engine;
mod error;
mod fetcher;
mod folder;
mod keeper;
mod request;
mod store;
mod table;
mod transfer;

pub use self::digest::measure;
pub use self::engine::Status;
pub use self::error::FolderError;
pub use self::fetcher::{Fetcher, Options};
pub use self::request::{Batch, Request};
