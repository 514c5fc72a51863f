//! What a caller can tune.

use crate::time::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How many transfers run at once, over all lanes. At least 1.
    pub connections: usize,
    /// How many of them the queued lane may use. At least 1.
    pub queued_at_once: usize,
    /// Each such wait raises a serial request's priority one step.
    pub aging: Span,
    /// A transfer on which nothing arrives for this long is dropped and retried.
    pub stall: Span,
    /// Fails all that waits once nothing has progressed for this long. `None` outlasts any outage.
    pub give_up_after: Option<Span>,
    /// How often wrong content restarts an asset. Every mirror gets a try in any case.
    pub restarts_max: u8,
    pub redirects_max: u8,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            connections: 6,
            queued_at_once: 3,
            aging: Span::from_secs(30),
            stall: Span::from_secs(10),
            give_up_after: None,
            restarts_max: 3,
            redirects_max: 10,
        }
    }
}
