//! BONuS with each estimate, and with the rank given.

use anyhow::Context;
use bonus::{Bonus, Estimate, LowRank};
use ndarray::ArrayView2;

use super::Method;

/// Design, replicates and methods for the validation page.
pub const VALIDATION: &[(&str, usize, &[&str])] = &[
    ("bonus-low-rank", 200, &["bonus", "bonus-bh", "bonus-rank-1"]),
    ("bonus-low-rank:n=400:dimension=5:rank=2", 1000, &["bonus", "bonus-bh"]),
    ("bonus-low-rank:n=400:dimension=5:share=0", 1000, &["bonus", "bonus-bh"]),
    ("bonus-sparse:n=400:dimension=5", 1000, &["bonus", "bonus-bh"]),
    ("bonus-rounded:n=400:dimension=5", 1000, &["bonus"]),
    ("bonus-correlated:n=400:dimension=5:rho=0.2", 1000, BOTH_WAYS),
    ("bonus-correlated:n=400:dimension=5:block=20:rho=0.5", 200, BOTH_WAYS),
    ("bonus-correlated:n=400:dimension=5:block=10:rho=1:share=0", 200, BOTH_WAYS),
];

/// Where the rows are correlated, the default is shown beside the procedure of the paper.
const BOTH_WAYS: &[&str] = &["bonus", "bonus-independent"];

fn method(name: &str, about: &str, settings: Bonus) -> Method {
    let method = Method::q_values(name, about, move |sample, seed| {
        let vectors = sample.vectors.as_ref().context("the scenario has no vector statistics")?;
        let x = ArrayView2::from_shape((sample.p.len(), vectors.dimension), &vectors.values)?;
        Ok(settings.clone().seed(seed).run(x)?.q_values().to_vec())
    });
    method.usual_for(|scenario| scenario.starts_with("bonus-"))
}

pub fn methods() -> Vec<Method> {
    let (bh, rank_one) = (Bonus::new().estimate(Estimate::Bh), Bonus::new().learner(LowRank(1)));
    let independent = Bonus::new().assume_independent(true);
    vec![
        method("bonus", "Double BONuS with the Storey-like estimate.", Bonus::new()).guaranteed(),
        method("bonus-bh", "Double BONuS with the BH-like estimate.", bh).guaranteed(),
        method("bonus-rank-1", "BONuS with the rank-one learner alone.", rank_one),
        method("bonus-independent", "Double BONuS, assuming independence.", independent)
            .usual_for(|_| false),
    ]
}
