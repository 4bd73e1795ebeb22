//! AdaPT with each mask and learner.

use adapt::{Adapt, Covariates, Learner, Mask};
use mt_sim::{Column, Sample, Values};

use super::Method;

pub fn methods() -> Vec<Method> {
    let with_mask = |mask| Learner::ALL.iter().map(move |&learner| method(mask, learner));
    Mask::ALL.into_iter().flat_map(with_mask).collect()
}

/// The names of the learners other than the default, each with the default mask.
pub fn other_learners() -> Vec<String> {
    let others = Learner::ALL.iter().filter(|&&learner| learner != Learner::default());
    others.map(|&learner| method(Mask::default(), learner).name).collect()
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
        let settings = Adapt::new().mask(mask).learner(learner).seed(seed);
        Ok(settings.run(&sample.p_values(), &covariates(sample))?.q_values().to_vec())
    });
    if method.name == "adapt" { method.guaranteed().usual_for(|_| true) } else { method }
}

fn covariates(sample: &Sample) -> Covariates<'_> {
    sample.covariates.iter().fold(Covariates::new(), |x, Column { name, values }| match values {
        Values::Numeric(values) => x.numeric(name, &values[..]),
        Values::Categorical(codes) => x.categorical(name, codes.iter().map(Some)),
    })
}
