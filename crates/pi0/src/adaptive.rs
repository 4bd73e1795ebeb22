//! BH at a level raised by what the data say of pi0.

use mt_core::stepwise::{on_sorted, step_up};
use mt_core::{Adjusted, PValues, Prob};

use crate::null_only::count_above;

/// The p-values above this estimate pi0, and adaptive BH never rejects them.
pub(crate) const T: f64 = 0.5;

/// `(1 + #{p > t}) / (n (1 - t))`, of Storey, Taylor and Siegmund (2004). The guarantee needs
/// both the added 1 and the absence of a cap.
pub(crate) fn storey_pi0(p: &PValues) -> f64 {
    (1 + count_above(p, T)) as f64 / (p.tested() as f64 * (1.0 - T))
}

/// BH at `alpha / pi0`, among the p-values up to `most`.
pub(crate) fn plug_in(p: &PValues, pi0: f64, most: f64) -> Adjusted {
    let nulls = pi0 * p.tested() as f64;
    step_up(p, |p, rank| if p.value() <= most { p.scaled(nulls / rank) } else { Prob::ONE })
}

/// The least level at which the two-stage procedure of Benjamini, Krieger and Yekutieli (2006)
/// rejects each hypothesis, among `total` tests.
///
/// With `a` the BH-adjusted values and `b = alpha / (1 + alpha)`, the first stage rejects `r` or
/// more once `b >= a_(r)`, and the second then rejects `i` once `b >= a_i (n - r) / n`. The least
/// `b` over `r` lies where those two cross.
pub(crate) fn two_stage(p: &PValues, total: f64) -> Adjusted {
    on_sorted(p, |sorted| {
        let mut first = vec![Prob::ZERO; sorted.len() + 1];
        let mut least = Prob::ONE;
        for (index, p) in sorted.iter().enumerate().rev() {
            least = least.min(p.scaled(total / (index + 1) as f64));
            first[index + 1] = least;
        }
        let mut r = 0;
        for (q, a) in sorted.iter_mut().zip(&first[1..]) {
            let second = |r: usize| a.scaled((total - r as f64) / total);
            while first[r + 1] < second(r) {
                r += 1;
            }
            let b = second(r).max(first[r]);
            *q = if b.value() < 0.5 { b.scaled(1.0 / (1.0 - b.value())) } else { Prob::ONE };
        }
    })
}
