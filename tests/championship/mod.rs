//! Tests of championship.
