//! The built-in systems, registered as a user's would be.

mod activity;
mod championship;
mod download;

use crate::schedule::{Chain, Parser};
use crate::world::Harness;

impl Harness {
    /// The calendar, the championship and the downloader.
    pub fn standard() -> Harness {
        Harness::default()
            .system(activity::Activities)
            .system(championship::Championships)
            .system(download::Downloads)
    }

    /// The schedule parsers. A scenario's `[schedule]` section adds its settings to them.
    pub fn chain(&self) -> Chain {
        self.extension().cloned().unwrap_or_default()
    }

    /// Adds a schedule parser that is asked before all the others.
    #[must_use]
    pub fn parser_first(self, parser: impl Parser + 'static) -> Harness {
        let chain = self.chain().with_first(parser);
        self.extend(chain)
    }

    /// Adds a schedule parser that is asked when no other recognises an expression.
    #[must_use]
    pub fn parser_last(self, parser: impl Parser + 'static) -> Harness {
        let chain = self.chain().with_last(parser);
        self.extend(chain)
    }
}
