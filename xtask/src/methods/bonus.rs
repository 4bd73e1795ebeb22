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
];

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
    vec![
        method("bonus", "Double BONuS with the Storey-like estimate.", Bonus::new()).guaranteed(),
        method("bonus-bh", "Double BONuS with the BH-like estimate.", bh).guaranteed(),
        method("bonus-rank-1", "BONuS with the rank-one learner alone.", rank_one),
    ]
}
