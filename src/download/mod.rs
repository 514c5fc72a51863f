//! The download system.
