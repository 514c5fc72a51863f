//! The simulator: faults, plans, sweeps and shrinking.

mod faults;
mod incidents;
mod journal;
mod plans;
mod rehearsals;
mod stages;
mod sweeps;
