//! Invariants of the championship system.
