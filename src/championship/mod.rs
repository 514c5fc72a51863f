//! The championship system.
