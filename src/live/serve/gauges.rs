//! What `/metrics` shows.

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use rustix::time::{ClockId, clock_gettime};

type Label<V> = [(&'static str, V); 1];
type Seconds = Counter<f64, AtomicU64>;

pub(super) struct Gauges {
    registry: Registry,
    pub healthy: Gauge,
    pub outbox: Gauge,
    pub clock_held: Gauge,
    pub failures: Counter,
    pub commits: Histogram,
    pub lateness: Histogram,
    responses: Family<Label<u16>, Counter>,
    requests: Family<Label<&'static str>, Histogram, fn() -> Histogram>,
    events: Family<Label<&'static str>, Counter>,
    work_units: Family<Label<&'static str>, Counter>,
    work_seconds: Family<Label<&'static str>, Seconds>,
    cpu_seconds: Seconds,
}

impl Gauges {
    pub fn new() -> Gauges {
        fn durations() -> Histogram {
            Histogram::new(exponential_buckets(0.000_125, 2.0, 18))
        }
        let mut registry = Registry::default();
        macro_rules! registered {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        Gauges {
            healthy: registered!("liveops_healthy", "1 while commits succeed", Gauge::default()),
            outbox: registered!(
                "liveops_outbox_messages",
                "Messages not yet acknowledged",
                Gauge::default()
            ),
            clock_held: registered!(
                "liveops_clock_held_seconds",
                "A step of the clock that waits to be accepted",
                Gauge::default()
            ),
            failures: registered!(
                "liveops_failures",
                "Failed commits and reloads",
                Counter::default()
            ),
            commits: registered!(
                "liveops_commit_seconds",
                "Time to make a commit durable",
                durations()
            ),
            lateness: registered!(
                "liveops_trigger_lateness_seconds",
                "How late scheduled steps ran",
                durations()
            ),
            responses: registered!("liveops_responses", "HTTP responses", Family::default()),
            requests: registered!(
                "liveops_request_seconds",
                "Time from reading a request to its answer",
                Family::new_with_constructor(durations as fn() -> Histogram)
            ),
            events: registered!("liveops_events", "Events of the trace", Family::default()),
            work_units: registered!(
                "liveops_work_units",
                "Requests, wakes and other work done",
                Family::default()
            ),
            work_seconds: registered!(
                "liveops_work_seconds",
                "Time that the machine spent on it",
                Family::default()
            ),
            cpu_seconds: registered!(
                "process_cpu_seconds",
                "Processor time used",
                Seconds::default()
            ),
            registry,
        }
    }

    pub fn responded(&self, status: u16) {
        self.responses.get_or_create(&[("status", status)]).inc();
    }

    pub fn answered(&self, kind: &'static str, took: Duration) {
        self.requests.get_or_create(&[("kind", kind)]).observe(took.as_secs_f64());
    }

    pub fn worked(&self, kind: &'static str, units: u64, took: Duration) {
        self.work_units.get_or_create(&[("kind", kind)]).inc_by(units);
        self.work_seconds.get_or_create(&[("kind", kind)]).inc_by(took.as_secs_f64());
    }

    pub fn happened(&self, event: &'static str) {
        self.events.get_or_create(&[("event", event)]).inc();
    }

    /// In the OpenMetrics text format.
    pub fn render(&self) -> String {
        let used = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
        self.cpu_seconds.inc_by((used.as_secs_f64() - self.cpu_seconds.get()).max(0.0));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string succeeds");
        text
    }
}
