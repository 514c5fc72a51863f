//! Our own speed over time: `cargo bench -- FILTER`. `benches/compare` races the peers.

mod activity;
mod championship;
mod download;
mod library;
mod schedule;

criterion::criterion_group!(
    history,
    schedule::benches,
    activity::benches,
    championship::benches,
    download::benches,
    library::benches
);
criterion::criterion_main!(history);
