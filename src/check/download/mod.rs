//! Invariants of the download system.
