//! What a program gives its systems beside the scenario: handlers, parsers, a battle.

use std::any::Any;
use std::sync::Arc;

/// At most one value of each type.
#[derive(Clone, Default)]
pub(super) struct Extensions(Vec<Arc<dyn Any + Send + Sync>>);

impl Extensions {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|extension| extension.downcast_ref())
    }

    pub fn set<T: Any + Send + Sync>(&mut self, extension: T) {
        self.0.retain(|old| !old.is::<T>());
        self.0.push(Arc::new(extension));
    }
}
