//! Tests of the plots and reports through the public interface.

mod plot;
