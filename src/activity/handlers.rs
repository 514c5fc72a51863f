//! Handlers by the name in a row's `type` column.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::Handler;
use super::builtin::{Generic, Points, Ranking, Recharge, SignIn};
use crate::time::tidy;

const GENERIC: &str = "generic";

/// A handler, with its name as it was given.
type Registered = (String, Arc<dyn Handler>);

/// A registry. In names, case, blanks, `_` and `-` do not matter. Cloning is cheap.
#[derive(Clone)]
pub struct Handlers {
    /// By folded name.
    by_name: Arc<BTreeMap<String, Registered>>,
    strict: bool,
}

impl Handlers {
    /// `sign_in`, `recharge`, `ranking`, `points`, and `generic`, which serves any other type too.
    pub fn builtin() -> Handlers {
        Handlers { by_name: Arc::default(), strict: false }
            .with(GENERIC, Generic)
            .with("sign_in", SignIn)
            .with("recharge", Recharge)
            .with("ranking", Ranking)
            .with("points", Points)
    }

    /// Adds a handler, or replaces the one of that name.
    #[must_use]
    pub fn with(mut self, name: &str, handler: impl Handler) -> Handlers {
        Arc::make_mut(&mut self.by_name).insert(fold(name), (name.into(), Arc::new(handler)));
        self
    }

    /// Makes an unknown type a bad cell, as a live server must.
    #[must_use]
    pub fn strict(self) -> Handlers {
        Handlers { strict: true, ..self }
    }

    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// An empty type is known: it means the generic handler.
    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(&fold(name))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.values().map(|(name, _)| name.as_str())
    }

    pub(super) fn find(&self, name: &str) -> Result<Arc<dyn Handler>, String> {
        match self.by_name.get(&fold(name)) {
            Some((_, handler)) => Ok(handler.clone()),
            None if self.strict => {
                let known = self.names().collect::<Vec<_>>().join(", ");
                Err(format!("no handler is called {name:?}; there are {known}"))
            }
            None => Ok(self.generic()),
        }
    }

    pub(super) fn generic(&self) -> Arc<dyn Handler> {
        self.by_name[GENERIC].1.clone()
    }
}

impl Default for Handlers {
    fn default() -> Handlers {
        Handlers::builtin()
    }
}

impl fmt::Debug for Handlers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.names()).finish()
    }
}

fn fold(name: &str) -> String {
    let mut name = tidy(name);
    name.retain(|letter| !matches!(letter, ' ' | '_' | '-'));
    if name.is_empty() { GENERIC.into() } else { name }
}
