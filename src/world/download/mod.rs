//! The world around a downloader: the assets, what players ask for, and what goes wrong.

mod origin;
mod script;
mod stock;
mod trouble;
mod weather;
mod wishes;

pub use self::origin::{Answer, Close, Conditions, Content, Hosted};
pub use self::script::{Fault, Script};
pub use self::stock::{Stock, Stocked};
pub(crate) use self::trouble::install as install_troubles;
pub use self::trouble::{Flaw, Trouble};
#[cfg(feature = "sim")]
pub(crate) use self::weather::Fate;
pub(crate) use self::weather::{Passage, Source, Storm, Weather};
pub(crate) use self::wishes::{FAMILY, histogram};
pub(crate) use self::wishes::{Wish, Wishes};
pub use crate::events::download::{Proof, Validators};
