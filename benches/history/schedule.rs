//! Criterion history of schedule.

pub fn benches(_: &mut criterion::Criterion) {}
