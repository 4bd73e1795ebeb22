//! Tests of the public interface.

mod columns;
mod revealing;
