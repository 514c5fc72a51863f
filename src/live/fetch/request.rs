//! What a caller holds while it waits.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::sync::{mpsc, oneshot, watch};

use super::desk::Command;
use crate::download::{BatchProgress, Outcome, RequestId};

/// One wish for one asset. Await it for the answer. Dropping it cancels it.
#[derive(Debug)]
#[must_use = "dropping a request cancels it"]
pub struct Request {
    pub(super) id: RequestId,
    pub(super) answer: oneshot::Receiver<Outcome>,
    /// `None` once there is nothing left to cancel.
    pub(super) desk: Option<mpsc::UnboundedSender<Command>>,
}

/// Requests that were made together on the queued lane.
#[derive(Debug)]
#[must_use = "dropping a batch cancels it"]
pub struct Batch {
    pub requests: Vec<Request>,
    pub progress: watch::Receiver<BatchProgress>,
}

impl Request {
    /// The answer is then [`Outcome::Cancelled`], unless there was one already. The transfer stops
    /// if nobody else waits for the asset, and what has arrived is kept for next time.
    pub fn cancel(&mut self) {
        if let Some(desk) = self.desk.take() {
            // A closed fetcher has cancelled everything.
            let _ = desk.send(Command::Cancel(self.id));
        }
    }
}

impl Future for Request {
    type Output = Outcome;

    fn poll(mut self: Pin<&mut Request>, context: &mut Context<'_>) -> Poll<Outcome> {
        let answer = ready!(Pin::new(&mut self.answer).poll(context));
        self.desk = None;
        Poll::Ready(answer.unwrap_or(Outcome::Cancelled))
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.cancel();
    }
}
