//! The activity calendar, its invariants and its scenarios.

mod edits;
mod handlers;
mod invariants;
mod life;
mod properties;
mod rewards;
mod rows;
mod scenarios;
mod story;
