//! Criterion history of activity.

pub fn benches(_: &mut criterion::Criterion) {}
