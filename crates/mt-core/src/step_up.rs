use crate::{Adjusted, PValues, Prob, sort};

/// Benjamini and Hochberg (1995): `q_(i) = min over j >= i of n p_(j) / j`.
pub fn bh(p: &PValues) -> Adjusted {
    let mut ranked: Vec<(Prob, usize)> =
        p.iter().enumerate().filter_map(|(row, p)| Some((p?, row))).collect();
    sort::sort_by_key(&mut ranked, |(p, _)| p.key());
    let mut q = vec![None; p.len()];
    let mut least = Prob::ONE;
    for (rank, &(value, row)) in ranked.iter().enumerate().rev() {
        least = least.min(value.scaled(p.tested() as f64 / (rank + 1) as f64));
        q[row] = Some(least);
    }
    Adjusted(q.into_iter().collect())
}
