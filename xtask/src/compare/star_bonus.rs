//! How the time of STAR and BONuS grows with the number of hypotheses.

use anyhow::Result;

use super::bench::{Bench, count, seconds};
use crate::methods;
use crate::table::Table;

/// What is timed, its method and design, and its largest size.
const JOBS: [(&str, &str, &str, usize); 7] = [
    ("STAR, convex region", "star-convex", "star-region", 100_000),
    ("STAR, box", "star-box", "star-box", 100_000),
    ("STAR, binary tree", "star-tree", "star-tree", 1_000_000),
    ("STAR, chain", "star-tree", "star-tree:branching=1", 1_000_000),
    ("STAR, DAG, strong heredity", "star-strong", "star-dag", 1_000_000),
    ("STAR, DAG, weak heredity", "star-weak", "star-dag:truth=weak", 1_000_000),
    ("BONuS, 20 statistics", "bonus", "bonus-low-rank", 1_000_000),
];

pub(super) fn run(bench: &Bench) -> Result<String> {
    let header = ["", "n", "time at n / 10", "time at n", "on one thread", "exponent"];
    let mut table = Table::new(1, header);
    for (title, method, design, largest) in JOBS {
        let (method, n) = (methods::select(&[method])?[0], bench.size(largest));
        let time = |n: usize| -> Result<_> {
            let sample = mt_sim::design(design)?.with("n", n)?.generator().draw(0);
            Ok(bench.time(|| method.apply(&sample, &[0.1], 0))?.0)
        };
        let (small, large) = (time(n / 10)?, time(n)?);
        let times = [small.all, large.all, large.one].map(seconds);
        let exponent = format!("{:.2}", (large.one / small.one).log10());
        table.row([title.into(), count(n)].into_iter().chain(times).chain([exponent]));
    }
    Ok(format!(
        "Whole runs at the defaults, a tenth of the hypotheses signals, with building and checking the graph included. \
         There is no maintained peer. The exponent is that of the growth on one thread from `n / 10` to `n`, and is 1 \
         for linear time.\n\n{table}"
    ))
}
