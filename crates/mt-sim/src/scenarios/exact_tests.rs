//! The exact laws of discrete p-values, for a null and for a non-null.

use mt_core::normal;

use crate::numeric::midpoints;

/// A possible p-value with its probability for a null and for a non-null.
#[derive(Clone, Copy)]
pub struct Atom {
    pub p: f64,
    pub null: f64,
    pub signal: f64,
}

/// Probabilities on `0..=last` from the log of each one's ratio to the one before.
fn from_ratios(last: usize, log_ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut logs = vec![0.0; last + 1];
    for k in 1..=last {
        logs[k] = logs[k - 1] + log_ratio(k as f64);
    }
    let top = logs.iter().copied().fold(0.0, f64::max);
    let total: f64 = logs.iter().map(|log| (log - top).exp()).sum();
    logs.iter().map(|log| (log - top).exp() / total).collect()
}

fn binomial(trials: usize, odds: f64) -> Vec<f64> {
    from_ratios(trials, |k| (odds * (trials as f64 - k + 1.0) / k).ln())
}

/// Two-sided p-values for a symmetric null law: twice the smaller tail, at most 1.
fn two_sided(law: &[f64]) -> Vec<f64> {
    let lower = law.iter().scan(0.0, |sum, mass| {
        *sum += mass;
        Some(*sum)
    });
    let (lower, last): (Vec<f64>, usize) = (lower.collect(), law.len() - 1);
    let p = |k: usize| if 2 * k + 1 >= last { 1.0 } else { 2.0 * lower[k] };
    (0..=last).map(|k| p(k.min(last - k))).collect()
}

/// Fisher's test of two groups of `size`, one with success probability `rate`.
pub fn fisher(size: usize, rate: f64, odds_ratio: f64) -> Vec<Atom> {
    let odds = rate / (1.0 - rate);
    let (control, treated) = (binomial(size, odds), binomial(size, odds * odds_ratio));
    let mut atoms = Vec::new();
    for total in 0..=2 * size {
        let (least, most) = (total.saturating_sub(size), total.min(size));
        let hypergeometric = from_ratios(most - least, |k| {
            let (a, size, total) = (k + least as f64, size as f64, total as f64);
            ((size - a + 1.0) * (total - a + 1.0) / (a * (size - total + a))).ln()
        });
        atoms.extend(two_sided(&hypergeometric).into_iter().zip(least..).map(|(p, a)| Atom {
            p,
            null: control[a] * control[total - a],
            signal: treated[a] * control[total - a],
        }));
    }
    atoms
}

/// The conditional binomial test of two Poisson counts, with means `mean` and `fold * mean`.
pub fn poisson(mean: f64, fold: f64) -> Vec<Atom> {
    let last = (fold * mean + 8.0 * (fold * mean).sqrt() + 8.0) as usize;
    let [control, treated] = [mean, fold * mean].map(|mean| from_ratios(last, |k| (mean / k).ln()));
    let mut atoms = Vec::new();
    for total in 0..=2 * last {
        let p = two_sided(&binomial(total, 1.0));
        atoms.extend((total.saturating_sub(last)..=total.min(last)).map(|a| Atom {
            p: p[a],
            null: control[a] * control[total - a],
            signal: treated[a] * control[total - a],
        }));
    }
    atoms
}

/// The two-sided rank-sum test of two groups of `size`, against Lehmann's alternative.
pub fn rank_sum(size: usize, hazard_ratio: f64) -> Vec<Atom> {
    // laws[j] is the law of the Mann-Whitney count for groups of i and j. The smallest
    // observation is in the first group with odds i * hazard to j, and then precedes all j.
    let law = |hazard: f64| {
        let mut laws = vec![vec![1.0]; size + 1];
        for i in 1..=size {
            for j in 1..=size {
                let first = i as f64 * hazard / (i as f64 * hazard + j as f64);
                let mut law = vec![0.0; i * j + 1];
                law[j..].iter_mut().zip(&laws[j]).for_each(|(to, from)| *to += first * from);
                law.iter_mut().zip(&laws[j - 1]).for_each(|(to, from)| *to += (1.0 - first) * from);
                laws[j] = law;
            }
        }
        laws.swap_remove(size)
    };
    let (null, signal) = (law(1.0), law(hazard_ratio));
    two_sided(&null)
        .into_iter()
        .zip(0..)
        .map(|(p, u)| Atom { p, null: null[u], signal: signal[u] })
        .collect()
}

/// `(1 + k) / (1 + draws)`, with `k` of the null draws beyond a statistic of mean `effect`.
pub fn permutation(draws: usize, effect: f64) -> Vec<Atom> {
    let cells = 200 + 20 * draws.isqrt();
    let mut signal = vec![0.0; draws + 1];
    for noise in midpoints(-7.0, 7.0, cells) {
        let odds = normal::upper_tail(effect + noise) / normal::upper_tail(-effect - noise);
        let weight = normal::density(noise) * 14.0 / cells as f64;
        signal.iter_mut().zip(binomial(draws, odds)).for_each(|(to, mass)| *to += weight * mass);
    }
    let grid = (draws + 1) as f64;
    let atom = |(signal, k)| Atom { p: f64::from(k) / grid, null: 1.0 / grid, signal };
    signal.into_iter().zip(1u32..).map(atom).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(found: f64, expected: f64) -> bool {
        (found / expected - 1.0).abs() < 1e-6
    }

    fn least_p(atoms: &[Atom]) -> f64 {
        atoms.iter().map(|atom| atom.p).fold(1.0, f64::min)
    }

    #[test]
    fn complete_separation_has_the_p_value_that_counting_gives() {
        // Two of the C(8, 4) = 70 arrangements separate the groups.
        assert!(close(least_p(&fisher(4, 0.3, 2.0)), 2.0 / 70.0));
        assert!(close(least_p(&rank_sum(4, 2.0)), 2.0 / 70.0));
        // The lady tasting tea, with one cup wrong: 2 (16 + 1) / 70.
        assert!(fisher(4, 0.3, 2.0).iter().any(|atom| close(atom.p, 34.0 / 70.0)));
    }

    #[test]
    fn each_law_sums_to_one_and_each_test_is_valid() {
        for atoms in
            [fisher(20, 0.1, 5.0), poisson(3.0, 4.0), rank_sum(6, 5.0), permutation(99, 3.0)]
        {
            assert!(close(atoms.iter().map(|atom| atom.null).sum(), 1.0));
            assert!(close(atoms.iter().map(|atom| atom.signal).sum(), 1.0));
            for level in midpoints(0.0, 1.0, 50) {
                let size: f64 = atoms.iter().filter(|a| a.p <= level).map(|a| a.null).sum();
                assert!(size <= level + 1e-9, "size {size} at level {level}");
            }
        }
    }
}
