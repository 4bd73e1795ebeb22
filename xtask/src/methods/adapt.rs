//! AdaPT with each mask and learner.

use adapt::models::Estimates;
use adapt::{Adapt, Covariates, Learner, Mask};
use anyhow::{Context, Result};
use mt_sim::{Column, Sample, Statistics, Values};

use super::Method;

/// The default AdaPT, which must hold whatever the nulls.
pub const DEFAULT: &str = "adapt";
/// The same without its guards against dependence.
pub const TEXTBOOK: &str = "adapt-independent";

pub fn methods() -> Vec<Method> {
    let with_mask = |mask| learners().map(move |learner| method(mask, learner));
    let mut methods: Vec<Method> = Mask::ALL.into_iter().flat_map(with_mask).collect();
    methods.extend([
        Method::q_values(
            TEXTBOOK,
            "The textbook AdaPT, which assumes that the nulls are independent.",
            |sample, seed| from_p_values(Adapt::new().assume_independent(true).seed(seed), sample),
        )
        .guaranteed(),
        Method::q_values(
            "adapt-independent-glm",
            "The textbook AdaPT with the glm learner and the classic mask.",
            |sample, seed| {
                let settings = Adapt::new().assume_independent(true).mask(Mask::Classic);
                from_p_values(settings.learner(Learner::Glm).seed(seed), sample)
            },
        ),
        Method::q_values("adapt-2018", "AdaPT as Lei and Fithian published it.", |sample, seed| {
            from_p_values(Adapt::published().seed(seed), sample)
        }),
        Method::q_values(
            "adapt-z",
            "AdaPT with the Gaussian mixture for z-values and their standard errors.",
            from_estimates,
        ),
    ]);
    methods
}

/// The 2018 rule comes with its own mask, so it is not crossed with the others.
fn learners() -> impl Iterator<Item = Learner> {
    Learner::ALL.iter().copied().filter(|&learner| learner != Learner::Adapt2018)
}

/// The names of the learners other than the default, each with its usual mask.
pub fn other_learners() -> Vec<String> {
    let others = learners().filter(|&learner| learner != Learner::default());
    let names = others.map(|learner| method(Mask::default(), learner).name);
    names.chain(["adapt-2018".into()]).collect()
}

/// Named `adapt-LEARNER-MASK-mask`, less the parts that are at their default.
fn method(mask: Mask, learner: Learner) -> Method {
    let mut name = String::from("adapt");
    if learner != Learner::default() {
        name += &format!("-{learner}");
    }
    if mask != Mask::default() {
        name += &format!("-{mask}-mask");
    }
    let about = format!("AdaPT with the {learner} learner and the {mask} mask.");
    let method = Method::q_values(name, about, move |sample, seed| {
        from_p_values(Adapt::new().mask(mask).learner(learner).seed(seed), sample)
    });
    if method.name == DEFAULT { method.guaranteed().usual_for(|_| true) } else { method }
}

fn from_p_values(settings: Adapt, sample: &Sample) -> Result<Vec<f64>> {
    Ok(settings.run(&sample.p_values(), &covariates(sample))?.q_values().to_vec())
}

fn from_estimates(sample: &Sample, seed: u64) -> Result<Vec<f64>> {
    let Statistics { z, se, null } =
        sample.statistics.as_ref().context("the scenario has no z-values")?;
    let estimates = Estimates::new(z, *null).standard_errors(se);
    Ok(Adapt::new().seed(seed).run_estimates(estimates, &covariates(sample))?.q_values().to_vec())
}

pub fn covariates(sample: &Sample) -> Covariates<'_> {
    sample.covariates.iter().fold(Covariates::new(), |x, Column { name, values }| match values {
        Values::Numeric(values) => x.numeric(name, &values[..]),
        Values::Categorical(codes) => x.categorical(name, codes.iter().map(Some)),
    })
}
