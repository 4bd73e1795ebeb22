//! Finds nulls whose density falls, by a cliff in the histogram.
//!
//! Signals make the histogram fall too, but ever more slowly. A valid null whose density drops must
//! also make up for it further on. A gentle fall cannot be told from weak signal, and does little harm.

/// The places tried for the cliff are the multiples of one over this.
const PLACES: usize = 40;
/// A band below the cliff is this share of the way to 0, so two of them leave out the strong signals,
/// whose steep fall would hide the cliff.
const BAND_BELOW: f64 = 0.45;
/// A cliff takes the density down by at least this factor, and the rest is denser by as much. That
/// tells it from the hump of conservative nulls.
const DROP: f64 = 1.5;
/// The standard errors by which the histogram must bend the wrong way, at the best of the places.
/// It is high since many places are tried, and the roots of small counts are far from normal.
const SIGNIFICANT: f64 = 4.0;

/// The place at which the density of the p-values drops most plainly, if there is one.
pub(super) fn find(ascending: &[f64]) -> Option<f64> {
    let places = (1..PLACES).map(|place| place as f64 / PLACES as f64);
    let bends = places.filter_map(|at| Some((at, bend(ascending, at)?)));
    let (at, bend) = bends.max_by(|a, b| a.1.total_cmp(&b.1))?;
    (bend > SIGNIFICANT).then_some(at)
}

/// If a valley starts at `at`: in standard errors, how much more the histogram falls there than just before.
fn bend(ascending: &[f64], at: f64) -> Option<f64> {
    let up_to = |limit: f64| ascending.partition_point(|&p| p <= limit);
    let count = |from: f64, to: f64| (up_to(to) - up_to(from)) as f64;
    let width = (BAND_BELOW * at).min((1.0 - at) / 2.0);
    let before = count(at - 2.0 * width, at - width);
    let edge = count(at - width, at);
    let valley = count(at, at + width);
    let beyond = count(at + width, 1.0) * width / (1.0 - at - width);

    // The root of a count has variance 1/4, so this second difference has 6/4.
    let second_difference = before.sqrt() - 2.0 * edge.sqrt() + valley.sqrt();
    (edge.min(beyond) > DROP * valley).then(|| -second_difference / 1.5_f64.sqrt())
}
