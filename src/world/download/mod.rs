//! The world around a downloader: the assets, what players ask for, and what goes wrong.

mod origin;
mod script;
mod stock;
mod trouble;
mod wishes;

pub use self::origin::{Answer, Close, Conditions, Content, Hosted};
pub use self::script::{Fault, Script};
pub use self::stock::{Stock, Stocked};
pub(crate) use self::trouble::install as install_troubles;
pub use self::trouble::{Flaw, Trouble};
pub use self::wishes::{Wish, Wishes};
pub use crate::events::download::{Proof, Validators};
