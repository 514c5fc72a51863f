//! The downloader on real sockets and files.

mod digest;

pub use self::digest::measure;
