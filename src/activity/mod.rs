//! The activity system.
