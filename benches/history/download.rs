//! Criterion history of download.

pub fn benches(_: &mut criterion::Criterion) {}
