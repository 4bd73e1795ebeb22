//! Methods that take no covariate, and the oracle.

use anyhow::Context;
use mt_core::Correction;

use super::Method;

pub fn methods() -> Vec<Method> {
    let correction = |name, about, correction: Correction| {
        Method::q_values(name, about, move |sample, _| {
            Ok(correction.adjust(&sample.p_values()).to_vec())
        })
    };
    let oracle = Method::q_values(
        "oracle",
        "The Bayes oracle, which knows each row's true local fdr.",
        |sample, _| sample.oracle_q_values().context("the scenario has no local fdr"),
    );
    vec![
        correction("bh", "Benjamini and Hochberg.", Correction::Bh)
            .guaranteed()
            .usual_for(|_| true),
        correction("by", "Benjamini and Yekutieli, valid under any dependence.", Correction::By),
        oracle.usual_for(|_| true),
    ]
}
