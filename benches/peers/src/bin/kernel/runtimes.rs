//! The workloads on the async runtimes. Messages go by channel, which is faster than madsim's and
//! turmoil's simulated sockets.

use std::cell::Cell;
use std::future::Future;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::workload::{Delays, Done, Workload};

trait Runtime: 'static {
    fn sleep(duration: Duration) -> impl Future<Output = ()> + Send;
    fn spawn(actor: impl Future<Output = u64> + Send + 'static) -> impl Future<Output = u64>;
    fn stopwatch() -> impl FnOnce() -> Duration;
}

macro_rules! runtime {
    ($name:ident, $library:ident) => {
        struct $name;

        impl Runtime for $name {
            fn sleep(duration: Duration) -> impl Future<Output = ()> + Send {
                $library::time::sleep(duration)
            }

            fn spawn(
                actor: impl Future<Output = u64> + Send + 'static,
            ) -> impl Future<Output = u64> {
                let handle = $library::task::spawn(actor);
                async { handle.await.expect("the actor finishes") }
            }

            fn stopwatch() -> impl FnOnce() -> Duration {
                let start = $library::time::Instant::now();
                move || start.elapsed()
            }
        }
    };
}

runtime!(Tokio, tokio);
runtime!(Madsim, madsim);

pub fn tokio(workload: Workload, event_interval: u32) -> Done {
    let run = |number| {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        builder.enable_time().start_paused(true).event_interval(event_interval);
        builder.build().expect("a runtime").block_on(world::<Tokio>(workload, number))
    };
    (0..workload.worlds).map(run).sum()
}

pub fn madsim(workload: Workload) -> Done {
    let run = |number| {
        madsim::runtime::Runtime::with_seed_and_config(number, madsim::Config::default())
            .block_on(world::<Madsim>(workload, number))
    };
    (0..workload.worlds).map(run).sum()
}

/// All actors share one host, since each host is a runtime of its own that every tick visits.
pub fn turmoil(workload: Workload, tick: Duration) -> Done {
    let run = |number| {
        let done = Rc::new(Cell::new(Done::default()));
        let result = Rc::clone(&done);
        let mut sim = turmoil::Builder::new()
            .rng_seed(number)
            .tick_duration(tick)
            .simulation_duration(Duration::from_secs(400 * 86_400))
            .build();
        sim.client("actors", async move {
            result.set(world::<Tokio>(workload, number).await);
            Ok(())
        });
        sim.run().expect("the simulation ends");
        done.get()
    };
    (0..workload.worlds).map(run).sum()
}

async fn world<R: Runtime>(workload: Workload, number: u64) -> Done {
    let elapsed = R::stopwatch();
    let delays = (0..workload.actors).map(|actor| workload.delays(number, actor));
    let mut events = 0;
    if workload.messages {
        let pair = |delays| {
            let ((to_a, a_inbox), (to_b, b_inbox)) = (unbounded_channel(), unbounded_channel());
            to_a.send(delays).expect("the inbox is open");
            [(a_inbox, to_b), (b_inbox, to_a)]
                .map(|(inbox, peer)| R::spawn(talker::<R>(inbox, peer, workload.steps / 2)))
        };
        for actor in delays.flat_map(pair).collect::<Vec<_>>() {
            events += actor.await;
        }
    } else {
        let spawn = |delays| R::spawn(sleeper::<R>(delays, workload.steps));
        for actor in delays.map(spawn).collect::<Vec<_>>() {
            events += actor.await;
        }
    }
    Done { events, elapsed_ms: elapsed().as_millis() as u64 }
}

async fn sleeper<R: Runtime>(mut delays: Delays, sleeps: u64) -> u64 {
    let mut woken = 0;
    while woken < sleeps {
        R::sleep(Duration::from_millis(delays.next_ms())).await;
        woken += 1;
    }
    woken
}

async fn talker<R: Runtime>(
    mut inbox: UnboundedReceiver<Delays>,
    peer: UnboundedSender<Delays>,
    messages: u64,
) -> u64 {
    let mut sent = 0;
    while sent < messages
        && let Some(mut delays) = inbox.recv().await
    {
        R::sleep(Duration::from_millis(delays.next_ms())).await;
        // The last message finds that its receiver has finished.
        let _ = peer.send(delays);
        sent += 1;
    }
    sent
}
