//! Hommel's procedure in linear time after the sort.
//!
//! Let `S(c)` be the Simes p-value of all `n` hypotheses but the `c` most significant. It grows
//! with `c`, and the adjusted value of `p` is `min over c of max(S(c - 1), (n - c) p)`.

use crate::Prob;

/// Overwrites the ascending p-values, the smallest of `total`, with their adjusted values.
pub(crate) fn adjust(sorted: &mut [Prob], total: f64) {
    let simes = simes_of_the_rest(sorted, total);
    let mut c = 0;
    for p in sorted {
        while simes[c] < p.scaled(total - c as f64) {
            c += 1;
        }
        let below = if c == 0 { Prob::ZERO } else { simes[c - 1] };
        *p = p.scaled(total - c as f64).max(below).min(simes[c]);
    }
}

/// `S(c) = min over ranks j > c of (n - c) p_(j) / (j - c)`, then a final 1.
///
/// The best `j` is where a line from `(c, 0)` touches the lower convex hull of `(j, p_(j))`.
fn simes_of_the_rest(sorted: &[Prob], total: f64) -> Vec<Prob> {
    // Each vertex, with the least `c` for which it beats the one before: where the edge between
    // them meets the axis. That needs only a ratio of p-values, which survives below 1e-308.
    let mut hull: Vec<(usize, f64)> = Vec::new();
    for (k, &p) in sorted.iter().enumerate() {
        let mut from = f64::NEG_INFINITY;
        while let Some(&(j, j_from)) = hull.last() {
            let ratio = sorted[j].ratio(p);
            from = (j + 1) as f64 - (k - j) as f64 * ratio / (1.0 - ratio);
            if from > j_from {
                break;
            }
            hull.pop();
        }
        hull.push((k, from));
    }
    let mut vertex = 0;
    let simes = |c: usize| {
        while hull.get(vertex + 1).is_some_and(|&(_, from)| from <= c as f64) {
            vertex += 1;
        }
        let j = hull[vertex].0;
        sorted[j].scaled((total - c as f64) / (j + 1 - c) as f64)
    };
    (0..sorted.len()).map(simes).chain([Prob::ONE]).collect()
}
