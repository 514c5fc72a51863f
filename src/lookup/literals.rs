//! Remembers where a search found a string literal, by the literal's place in memory.

const SLOTS: usize = 128;

/// Equal literals may stand at several addresses, and each is searched for once.
#[derive(Clone, Debug)]
pub(crate) struct Places<const N: usize> {
    /// The latest to be asked for at each slot: most look-ups end here, with no hashing.
    recent: Box<[(Addresses<N>, usize); SLOTS]>,
    all: super::Lookup<Addresses<N>, usize>,
}

type Addresses<const N: usize> = [(usize, usize); N];

impl<const N: usize> Places<N> {
    #[inline]
    pub fn of(&mut self, literals: [&'static str; N], search: impl FnOnce() -> usize) -> usize {
        let addresses = literals.map(|literal| (literal.as_ptr().addr(), literal.len()));
        let slot = addresses.iter().fold(0, |slot, (address, _)| slot ^ address) % SLOTS;
        if self.recent[slot].0 != addresses {
            self.recall(slot, addresses, search);
        }
        self.recent[slot].1
    }

    #[cold]
    fn recall(&mut self, slot: usize, addresses: Addresses<N>, search: impl FnOnce() -> usize) {
        self.recent[slot] = (addresses, *self.all.entry(addresses).or_insert_with(search));
    }
}

impl<const N: usize> Default for Places<N> {
    fn default() -> Places<N> {
        Places { recent: Box::new([([(0, 0); N], 0); SLOTS]), all: super::Lookup::default() }
    }
}
