//! The simulator's commands, as a user runs them.

mod bad_input;
mod explain;
mod help;
mod run;
mod sweep;
