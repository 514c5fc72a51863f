//! The simulator: faults, plans, sweeps and shrinking.

mod faults;
mod incidents;
mod plans;
mod rehearsals;
mod sweeps;
