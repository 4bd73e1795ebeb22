//! What the validation page simulates.

use anyhow::Result;
use mt_sim::Regime;

use super::results::is_unfavourable;
pub use crate::methods::adapt::{DEFAULT, TEXTBOOK};
use crate::methods::{self, EXTENSIONS, Method};
use crate::study::{Arm, Design, Study};

pub const LEVELS: [f64; 4] = [0.01, 0.05, 0.1, 0.2];
const REPS: usize = 1000;
const HARD_REPS: usize = 2000;
const SLOW_REPS: usize = 200;

const DEFAULTS: &[&str] = &["bh", "storey", "bky", DEFAULT, TEXTBOOK, "oracle"];
const ON_REAL_NOISE: &[&str] = &["bh", DEFAULT, TEXTBOOK];

const PUBLISHED: &[&str] = &[
    "region-centre",
    "region-corner",
    "region-ellipse",
    "hundred-covariates",
    "logistic",
    "logistic:null=point",
    "logistic:null=interval",
    "korthauer-sine",
    "korthauer-cosine",
    "korthauer-cubic",
    "korthauer-step",
    "korthauer-sine:covariate=useless",
    "korthauer-sine:n=100",
    "korthauer-sine:n=1000",
    "korthauer-sine:test=t5",
    "korthauer-sine:test=t11",
    "korthauer-sine:test=chi-square",
];

/// Each runs with an informative covariate and with a useless one.
const HARD: &[&str] = &[
    "very-sparse",
    "sparse",
    "dense",
    "tiny",
    "half-signal",
    "inside-null",
    "fisher",
    "rank-sum",
    "permutation-99",
    "permutation-999",
];

/// With no signal every covariate is useless.
const HARD_NULL: &[&str] = &["all-null", "all-null:n=50"];

/// Settings worth a row beside the scenarios' defaults.
const VARIANTS: &[&str] = &[
    "fisher:covariate=depth",
    "fisher:share=0",
    "rank-sum:levels=3",
    "permutation-99:share=0",
    "pile-at-one:covariate=useless:ones=0.6",
];

/// Correlated nulls, and independent ones whose density falls.
const UNFAVOURABLE: &[&str] = &[
    "shared-factors",
    "shared-factors:share=0",
    "shared-factors:share=0.01",
    "shared-factors:share=0.25:effect=4",
    "shared-factors:sides=one",
    "shared-factors:covariate=useless:strength=0.2",
    "clusters",
    "clusters:share=0",
    "clusters:sides=two:size=100:rho=0.6",
    "copies",
    "copies:share=0",
    "copies:size=10",
    "sidak",
    "sidak:n=1000:share=0",
    "hollow",
    "hollow:share=0",
    "hollow:share=0.3:effect=4",
    "block-correlated",
    "block-correlated:share=0",
    "block-correlated:block=100:rho=0.8",
    "autocorrelated",
    "smooth-field:covariate=useless",
    "block-correlated:covariate=position",
    "block-correlated:covariate=position:share=0",
    "block-correlated:covariate=position:block=100:rho=0.8",
    "block-correlated:covariate=position:block=100:rho=0.8:share=0",
    "block-correlated:covariate=position:block=250",
    "block-correlated:covariate=position:block=250:share=0",
    "autocorrelated:covariate=position",
    "smooth-field",
    "smooth-field:share=0",
];

/// One-sided tests of an image with one disc of signal. They need no data, and also stand in the
/// table of real noise, beside the real images.
const FIELDS: &[&str] = &[
    "smooth-field:share=0:effect=2:sides=one:width=2:balls=one",
    "smooth-field:share=0.1:effect=2:sides=one:width=2:balls=one",
];

/// Where every method meets dependence: long one-sided blocks and shared factors upset estimates of
/// pi0, and a position or an id as the covariate upsets learners. The named learners are slow, most
/// of all with many levels, hence the sizes.
const DEPENDENT_FOR_ALL: &[&str] = &[
    "block-correlated:n=2000:sides=one:block=100",
    "block-correlated:n=2000:covariate=position",
    "shared-factors:n=1000",
    "copies:n=200",
];

const DEPENDENT_FOR_STAR: &[&str] = &["smooth-field", "smooth-field:share=0"];

const FOR_MASKS: &[&str] =
    &["all-null", "very-sparse", "tiny", "dense", "inside-null", "fisher", "pile-at-one"];

const FOR_LEARNERS: &[&str] = &[
    "all-null:n=500",
    "dense:n=1000",
    "fisher:n=1000:covariate=depth",
    "interaction:n=1000:covariates=2",
];

const FOR_Z_VALUES: &[&str] =
    &["interval-boundary", "logistic:null=interval", "logistic:null=point", "unequal-errors:n=500"];

const FOR_PI0: &[&str] = &["all-null", "sparse", "dense", "weak:n=2000", "inside-null", "fisher"];
const SLOW_ESTIMATORS: &[&str] = &["adaptive-patra-sen-cv", "adaptive-patra-sen-elbow"];

/// A design, a method, and its power at 0.05, 0.1 and 0.2 as other programs give it.
pub type Reference = (&'static str, &'static str, [Option<f64>; 3]);

pub const REFERENCES: &[Reference] = &[
    ("region-centre", "bh", [None, Some(0.140), None]),
    ("region-corner", "bh", [None, Some(0.142), None]),
    ("region-ellipse", "bh", [None, Some(0.221), None]),
    ("hundred-covariates", "bh", [Some(0.079), Some(0.120), Some(0.183)]),
    ("region-centre", "adapt-2018", [Some(0.775), Some(0.865), Some(0.930)]),
    ("region-corner", "adapt-2018", [Some(0.803), Some(0.902), Some(0.954)]),
    ("region-ellipse", "adapt-2018", [Some(0.789), Some(0.902), Some(0.955)]),
    (
        "hundred-covariates:covariates=2",
        "adapt-independent-glm",
        [Some(0.135), Some(0.206), Some(0.315)],
    ),
    ("hundred-covariates", "adapt-2018", [Some(0.109), Some(0.172), Some(0.265)]),
    ("region-centre", "star-convex-free", [None, Some(0.869), None]),
    ("region-corner", "star-convex-free", [None, Some(0.858), None]),
    ("region-ellipse", "star-convex-free", [None, Some(0.925), None]),
];

/// The arms behind each part of the page.
#[derive(Default)]
pub struct Plan {
    pub published: Vec<Arm>,
    pub continuous: Vec<Arm>,
    pub discrete: Vec<Arm>,
    pub masks: Vec<Arm>,
    pub learners: Vec<Arm>,
    pub z_values: Vec<Arm>,
    pub references: Vec<Arm>,
    pub pi0: Vec<Arm>,
    pub extensions: Vec<Arm>,
    pub dependent: Vec<Arm>,
    pub dependent_for_all: Vec<Arm>,
    pub dependent_extensions: Vec<Arm>,
    pub falling: Vec<Arm>,
    /// Empty without the data.
    pub real_noise: Vec<Arm>,
}

type Methods = Vec<(&'static Method, usize)>;

fn each(patterns: &[impl AsRef<str>], reps: usize) -> Result<Methods> {
    Ok(methods::select(patterns)?.into_iter().map(|method| (method, reps)).collect())
}

fn arms(designs: &[impl AsRef<str>], methods: &Methods) -> Result<Vec<Arm>> {
    let arm = |text: &str| {
        Ok(Arm { design: Design::Simulated(mt_sim::design(text)?), methods: methods.clone() })
    };
    designs.iter().map(|text| arm(text.as_ref())).collect()
}

fn is_of(arm: &Arm, scenario: &str) -> bool {
    arm.design.simulated().is_some_and(|design| design.scenario().name == scenario)
}

/// Each design once, and each of its methods once with the most replicates that any arm wants.
fn merged<'a>(arms: impl IntoIterator<Item = &'a Arm>) -> Vec<Arm> {
    let mut merged: Vec<Arm> = Vec::new();
    for Arm { design, methods } in arms {
        let at = merged.iter().position(|arm| arm.design == *design).unwrap_or(merged.len());
        if at == merged.len() {
            merged.push(Arm { design: design.clone(), methods: Vec::new() });
        }
        for &(method, reps) in methods {
            let reps = design.available(reps);
            match merged[at].methods.iter_mut().find(|(known, _)| known.name == method.name) {
                Some((_, most)) => *most = reps.max(*most),
                None => merged[at].methods.push((method, reps)),
            }
        }
    }
    merged
}

impl Plan {
    /// `real` holds the designs made from data, if there are any.
    pub fn new(real: Vec<Design>) -> Result<Self> {
        let defaults = each(DEFAULTS, REPS)?;
        let masks = each(&["adapt", "adapt-classic-mask", "adapt-gmm-mask"], REPS)?;
        let learners = each(&methods::other_learners(), SLOW_REPS)?;
        let mut plug_ins = each(&["adaptive-*"], REPS)?;
        for (_, reps) in
            plug_ins.iter_mut().filter(|(method, _)| SLOW_ESTIMATORS.contains(&&method.name[..]))
        {
            *reps = SLOW_REPS;
        }
        let everything = [
            each(&["bh", "by", "storey", "bky"], REPS)?,
            plug_ins.clone(),
            masks.clone(),
            each(&[TEXTBOOK], REPS)?,
            learners.clone(),
        ];
        let mut plan = Self {
            published: arms(PUBLISHED, &defaults)?,
            masks: arms(FOR_MASKS, &[each(&["bh"], REPS)?, masks].concat())?,
            learners: arms(FOR_LEARNERS, &[each(&["bh", "adapt"], REPS)?, learners].concat())?,
            z_values: arms(
                FOR_Z_VALUES,
                &[each(&["bh", "adapt"], REPS)?, each(&["adapt-z"], SLOW_REPS)?].concat(),
            )?,
            pi0: arms(FOR_PI0, &plug_ins)?,
            dependent_for_all: arms(DEPENDENT_FOR_ALL, &everything.concat())?,
            ..Self::default()
        };
        for &(design, method, _) in REFERENCES {
            let reps = if method == "bh" { REPS } else { SLOW_REPS };
            plan.references.extend(arms(&[design], &each(&[method], reps)?)?);
        }
        let mut extensions = arms(DEPENDENT_FOR_STAR, &each(&["star-convex"], SLOW_REPS)?)?;
        for &(design, reps, methods) in EXTENSIONS.iter().copied().flatten() {
            extensions.extend(arms(&[design], &each(methods, reps)?)?);
        }
        (plan.dependent_extensions, plan.extensions) =
            merged(&extensions).into_iter().partition(|arm| is_unfavourable(&arm.design));
        if !real.is_empty() {
            let methods = each(ON_REAL_NOISE, REPS)?;
            let on_data = real.into_iter().map(|design| Arm { design, methods: methods.clone() });
            plan.real_noise = on_data.chain(arms(FIELDS, &methods)?).collect();
        }

        let paired =
            HARD.iter().flat_map(|name| [name.to_string(), format!("{name}:covariate=useless")]);
        let hard: Vec<String> =
            HARD_NULL.iter().map(|name| name.to_string()).chain(paired).collect();
        plan.file(arms(&hard, &each(DEFAULTS, HARD_REPS)?)?);
        plan.file(arms(&[UNFAVOURABLE, FIELDS, DEPENDENT_FOR_ALL].concat(), &defaults)?);
        plan.file(arms(&plan.unlisted(), &defaults)?);
        plan.file(arms(VARIANTS, &defaults)?);
        Ok(plan)
    }

    /// The scenarios with no row yet, so that a new one reaches the page by itself.
    fn unlisted(&self) -> Vec<&'static str> {
        let rows = [
            &self.published,
            &self.continuous,
            &self.discrete,
            &self.dependent,
            &self.falling,
            &self.extensions,
            &self.dependent_extensions,
        ];
        let listed = |name: &&str| rows.into_iter().flatten().any(|arm| is_of(arm, name));
        mt_sim::scenarios().map(|scenario| scenario.name).filter(|name| !listed(name)).collect()
    }

    fn file(&mut self, arms: Vec<Arm>) {
        for arm in arms {
            match arm.design.regime() {
                Regime::Guaranteed => self.continuous.push(arm),
                Regime::Discrete => self.discrete.push(arm),
                Regime::FallingDensity => self.falling.push(arm),
                Regime::Dependent => self.dependent.push(arm),
            }
        }
    }

    /// Each design once, with BH and every method that some part of the page wants for it.
    pub fn study(&self) -> Result<Study> {
        let parts = [
            &self.published,
            &self.continuous,
            &self.discrete,
            &self.dependent,
            &self.masks,
            &self.pi0,
            &self.dependent_for_all,
            &self.dependent_extensions,
            &self.falling,
            &self.real_noise,
            &self.extensions,
            &self.learners,
            &self.z_values,
            &self.references,
        ];
        let (wanted, bh) = (parts.into_iter().flatten(), each(&["bh"], REPS)?);
        let with_bh = |arm: &Arm| Arm { methods: [&bh[..], &arm.methods].concat(), ..arm.clone() };
        let arms = merged(&Vec::from_iter(wanted.map(with_bh)));
        Ok(Study { seed: 0, levels: LEVELS.into(), arms })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scenario_and_every_default_gets_a_thousand_replicates() {
        let study = Plan::new(Vec::new()).unwrap().study().unwrap();
        let runs = |arm: &Arm, accept: &dyn Fn(&Method) -> bool| {
            arm.methods.iter().any(|&(method, reps)| accept(method) && reps >= 1000)
        };
        for name in mt_sim::scenarios().map(|scenario| scenario.name) {
            let mut own = study.arms.iter().filter(|arm| is_of(arm, name));
            assert!(own.any(|arm| runs(arm, &|method| method.name != "bh")), "{name}");
        }
        for name in methods::all().iter().filter(|m| m.guaranteed).map(|method| &method.name) {
            assert!(study.arms.iter().any(|arm| runs(arm, &|m| m.name == *name)), "{name}");
        }
    }
}
