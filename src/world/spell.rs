//! A fault that holds for a while.

use crate::time::Mono;

/// Holds until some time, with a strength.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spell<T> {
    until: Mono,
    strength: T,
}

impl<T: Copy> Spell<T> {
    #[inline]
    pub fn at(&self, now: Mono) -> Option<T> {
        (now < self.until).then_some(self.strength)
    }

    pub fn cast(&mut self, until: Mono, strength: T) {
        *self = Spell { until: until.max(self.until), strength };
    }
}
