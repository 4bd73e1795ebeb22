//! BH, isotonic regression, q-values and the estimators of pi0.

use anyhow::Result;
use isotonic::Isotonic;
use pi0::{Comparison, Estimator, Method, PValues, Procedure};

use super::bench::{Bench, count, seconds, simulated, three_digits};
use super::peers::Language::{Python, R};
use super::results::{Results, agree, verdict};
use crate::table::Table;

/// Each size with the speed-up that BH should reach there.
const SIZES: [(usize, f64); 4] =
    [(10_000, 2.0), (20_000, 2.0), (1_000_000, 3.0), (10_000_000, 5.0)];
/// The three default estimators together should cost no more than this many runs of BH.
const BH_RUNS: f64 = 10.0;

fn adjust(procedure: Procedure, p: &[f64]) -> Result<Vec<f64>> {
    Ok(procedure.adjust(&PValues::new(p)?)?.q.into_vec())
}

pub(super) fn classical(bench: &Bench) -> Result<String> {
    let (mut bh, mut pava) = (Results::new(), Results::new());
    for (n, target) in SIZES.map(|(n, target)| (bench.size(n), target)) {
        let p = simulated(n, 1)?.p;
        let (ours, q) = bench.time(|| adjust(Procedure::BH, &p))?;
        let mut peers = bench.peers.time(Python, "bh", &[&p])?;
        peers.extend(bench.peers.time(R, "bh", &[&p])?);
        agree(q.iter().sum(), &peers, 1e-9)?;
        bh.add("BH", n, ours, &peers, Some(target));

        let y: Vec<f64> = p.iter().enumerate().map(|(i, p)| i as f64 / n as f64 + p).collect();
        let (ours, fit) = bench.time(|| Ok(Isotonic::increasing().fit(&y, None)?))?;
        let peers = bench.peers.time(Python, "pava", &[&y])?;
        agree(fit.iter().map(|y| y * y).sum(), &peers, 1e-9)?;
        pava.add("PAVA", n, ours, &peers, Some(2.0));
    }
    Ok(format!(
        "BH gives the adjusted value of each p-value, in the input's order. A tenth of the tests \
         are signals.\n\n{bh}\nIsotonic regression fits a rising line with noise as large as its \
         range.\n\n{pava}"
    ))
}

pub(super) fn adaptive(bench: &Bench) -> Result<String> {
    let mut results = Results::new();
    let mut three =
        Table::new(0, ["n", "Three estimates", "One thread", "BH", "BH runs", "Target"]);
    for n in [10_000, 1_000_000, 10_000_000].map(|n| bench.size(n)) {
        let p = simulated(n, 2)?.p;
        let (ours, q) = bench.time(|| adjust(Procedure::QValue, &p))?;
        let peers = bench.peers.time(R, "qvalue", &[&p])?;
        agree(q.iter().sum(), &peers, 1e-8)?;
        results.add("q-values", n, ours, &peers[..1], Some(20.0));
        results.add("q-values", n, ours, &peers[1..], None);

        let (bh, _) = bench.time(|| adjust(Procedure::BH, &p))?;
        let (all, _) = bench.time(|| Ok(Comparison::new(&PValues::new(&p[..])?)?))?;
        let runs = all.all / bh.all;
        let target = verdict(&format!("at most {BH_RUNS}"), runs <= BH_RUNS);
        three.row([
            count(n),
            seconds(all.all),
            seconds(all.one),
            seconds(bh.all),
            three_digits(runs),
            target,
        ]);
    }
    for n in [2000, 20_000].map(|n| bench.size(n)) {
        let p = simulated(n, 3)?.p;
        let (ours, fit) = bench.time(|| Ok(Method::Convex.estimate(&PValues::new(&p[..])?)?))?;
        let peers = bench.peers.time(R, "convex", &[&p])?;
        // limma stops after a hundred steps, short of the maximum.
        agree(fit.pi0, &peers, 0.05)?;
        results.add("convex density", n, ours, &peers, Some(20.0));
    }
    Ok(format!(
        "By default R's `qvalue` also computes a local fdr, which our call does not, so it is \
         shown without that too.\n\n{results}\nThe null-only, beta-uniform and Patra-Sen estimates \
         with their intervals, against our own BH:\n\n{three}"
    ))
}
