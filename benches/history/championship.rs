//! Criterion history of championship.

pub fn benches(_: &mut criterion::Criterion) {}
