//! Schedule expressions: a [`Chain`] of parsers compiles text to a [`Schedule`], which says when it
//! next fires.
//!
//! ```
//! use liveops_sim::schedule::{Anchor, Chain, Dates, Fire};
//! use liveops_sim::time::Zone;
//!
//! let dates = Dates::new(Zone::named("Asia/Shanghai")?);
//! let now = dates.zone.parse("2027-05-01 00:00")?;
//! let chain = Chain::standard();
//!
//! let raid = chain.parse("0 0 20 ? * FRI#3")?;
//! assert_eq!(raid.describe(), "at 20:00 on the third Friday of every month");
//! assert_eq!(raid.next(now, &dates), Fire::At(dates.zone.parse("2027-05-21 20:00")?));
//!
//! assert_eq!(chain.parse("2026-01-01 00:00")?.next(now, &dates), Fire::Never);
//! assert_eq!(chain.parse("merge day 1 12:00")?.next(now, &dates), Fire::Waiting(Anchor::Merge));
//! assert!(chain.parse("0 12 * * 6").is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chain;
mod clock_change;
mod compiled;
mod cron;
mod date;
mod error;
mod fire;
mod relative;
mod server_day;
mod settings;
#[cfg(feature = "proptest")]
pub mod strategies;

pub use chain::{Chain, Context, Parser, Role};
pub use clock_change::ClockChange;
pub use compiled::{Fires, Schedule};
pub use error::{ErrorKind, ScheduleError};
pub use fire::{Anchor, Dates, Fire};
pub use relative::Relative;
pub use settings::{DateOnlyEnd, DayBase, Settings};

/// A parser's answer: `None` leaves the expression to the next parser in the chain.
pub type Parsed = Option<Result<Schedule, ScheduleError>>;
