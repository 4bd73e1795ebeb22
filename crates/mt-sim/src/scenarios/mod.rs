//! The catalogue. Each module lists its scenarios in `SCENARIOS`.

mod bonus;
mod clusters;
mod continuous;
mod dependent;
mod discrete;
mod exact_tests;
mod factors;
mod falling;
mod field;
mod korthauer;
mod prior;
mod published;
mod several;
mod star;

use crate::Scenario;

const GROUPS: &[&[Scenario]] = &[
    published::SCENARIOS,
    korthauer::SCENARIOS,
    continuous::SCENARIOS,
    several::SCENARIOS,
    discrete::SCENARIOS,
    falling::SCENARIOS,
    dependent::SCENARIOS,
    field::SCENARIOS,
    factors::SCENARIOS,
    clusters::SCENARIOS,
    star::SCENARIOS,
    bonus::SCENARIOS,
];

/// Every built-in scenario.
pub fn scenarios() -> impl Iterator<Item = &'static Scenario> {
    GROUPS.iter().copied().flatten()
}
