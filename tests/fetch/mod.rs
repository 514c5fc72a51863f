//! Manifests, and the downloader on real sockets and files.

mod manifests;
