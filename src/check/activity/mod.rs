//! Invariants of the activity system.
