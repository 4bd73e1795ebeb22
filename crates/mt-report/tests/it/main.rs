//! Tests of the plots and reports through the public interface.

mod browser;
mod plot;
mod reports;
mod star_bonus;
mod support;
