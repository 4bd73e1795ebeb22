//! The p-values that a row could have, given what the view shows of it.

use crate::MaskShape;

/// A typical signal's mean density below a floor is its density at about the floor over this.
const BELOW_FLOOR: f64 = 6.0;

/// Three-point Gauss-Legendre quadrature on [0, 1].
const QUADRATURE: [Point; 3] = [
    Point { p: 0.112_701_665, weight: 5.0 / 18.0 },
    Point { p: 0.5, weight: 8.0 / 18.0 },
    Point { p: 0.887_298_335, weight: 5.0 / 18.0 },
];

/// A p-value that a row could have.
#[derive(Debug, Clone, Copy)]
pub(super) struct Point {
    pub p: f64,
    /// `|dp/dm|`, for the masked value `m`: the prior odds of this point against the red one.
    pub weight: f64,
}

impl Point {
    pub fn at(p: f64) -> Self {
        Self { p, weight: 1.0 }
    }
}

/// A small p-value or masked value as a model should take it. One on a test's floor is censored,
/// and stands for all below.
pub(super) fn uncensored(floor: f64, value: f64) -> f64 {
    if value as f32 <= floor as f32 { floor / BELOW_FLOOR } else { value }
}

/// Blue p-values that stand for all those that fold to `masked`, with weights that sum to zeta.
///
/// One leg is followed exactly. Over several, the folds cancel the slope of a density, and its mean
/// over the blue interval will do.
pub(super) fn blue_points(mask: &MaskShape, masked: f64) -> impl Iterator<Item = Point> + use<> {
    let (from, to) = mask.blue_interval();
    let zeta = mask.zeta();
    let mut legs = mask.blue_points(masked.min(mask.red_limit()));
    let is_exact = legs.len() == 1 && !mask.redrawn();
    let exact = if is_exact { legs.next() } else { None };
    let exact = exact.map(|(p, weight)| Point { p, weight });
    let nodes =
        QUADRATURE.map(|node| Point { p: from + node.p * (to - from), weight: node.weight * zeta });
    exact.into_iter().chain(nodes.into_iter().filter(move |_| !is_exact))
}
