//! The server machine, and the checks that watch it.

mod checks;
mod clock;
mod commits;
mod damage;
