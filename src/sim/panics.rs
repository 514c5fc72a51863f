//! Turns a panic in simulated code into a value, quietly, so that it is a failure with a seed.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::check::Breach;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Breach>> = const { RefCell::new(None) };
}

/// The breach's cause is the place of the panic, so that panics group by where they happen.
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Breach> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CATCHING.get() {
                return usual(info);
            }
            let place = info
                .location()
                .map(|at| format!("{}:{}", at.file(), at.line()))
                .unwrap_or_default();
            let message =
                format!("panic at {place}: {}", info.payload_as_str().unwrap_or("no message"));
            CAUGHT.set(Some(Breach::new(place, message)));
        }));
    });
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.map_err(|_| CAUGHT.take().unwrap_or_else(|| Breach::new("panic", "the run panicked")))
}
