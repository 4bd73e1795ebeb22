//! The methods that a study can compare. Each module lists its own in `methods()`.

pub mod adapt;
mod bonus;
mod classical;
mod star;

use std::sync::LazyLock;

use anyhow::{Result, bail};
use mt_sim::Sample;
use serde::{Deserialize, Serialize};

pub use adapt::other_learners;

/// Rows that the validation page gives to STAR and BONuS: design, replicates and methods.
pub const EXTENSIONS: &[&[(&str, usize, &[&str])]] = &[star::VALIDATION, bonus::VALIDATION];

fn catalogue() -> Vec<Method> {
    let modules = [classical::methods, adapt::methods, star::methods, bonus::methods];
    modules.into_iter().flat_map(|methods| methods()).collect()
}

/// A procedure under study. An error from it is a refusal to answer on that sample.
pub struct Method {
    /// The name users type: lower-case letters, digits and hyphens.
    pub name: String,
    /// What it does, in a sentence.
    pub about: String,
    /// Whether `validate` fails if it exceeds its level.
    pub guaranteed: bool,
    /// Whether it runs on a scenario when the user names no method.
    pub usual: fn(&str) -> bool,
    apply: Box<Apply>,
}

type Apply = dyn Fn(&Sample, &[f64], u64) -> Result<Answer> + Send + Sync;

/// What a method makes of one sample.
pub struct Answer {
    /// For each level, whether each row is rejected.
    pub rejected: Vec<Vec<bool>>,
    /// The estimate of the null share behind it, if there is one.
    pub pi0: Option<Pi0>,
}

/// An estimate of the null share, with its 95% interval if it has one.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Pi0 {
    pub estimate: f64,
    pub interval: Option<[f64; 2]>,
}

impl Answer {
    /// Rejects `q <= alpha` at each level.
    pub fn from_q_values(q: &[f64], levels: &[f64]) -> Self {
        let at = |alpha: &f64| q.iter().map(|q| q <= alpha).collect();
        Self { rejected: levels.iter().map(at).collect(), pi0: None }
    }
}

impl Method {
    /// A method given a sample, all levels and a seed.
    pub fn new(
        name: impl Into<String>,
        about: impl Into<String>,
        apply: impl Fn(&Sample, &[f64], u64) -> Result<Answer> + Send + Sync + 'static,
    ) -> Self {
        let (name, about) = (name.into(), about.into());
        Self { name, about, guaranteed: false, usual: |_| false, apply: Box::new(apply) }
    }

    /// A method that gives each row the least level that rejects it, from a sample and a seed.
    pub fn q_values(
        name: impl Into<String>,
        about: impl Into<String>,
        q: impl Fn(&Sample, u64) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, about, move |sample, levels, seed| {
            Ok(Answer::from_q_values(&q(sample, seed)?, levels))
        })
    }

    /// Marks a default of the product, which `validate` holds to its level.
    pub fn guaranteed(self) -> Self {
        Self { guaranteed: true, ..self }
    }

    /// Runs it unasked on the scenarios whose names `usual` accepts.
    pub fn usual_for(self, usual: fn(&str) -> bool) -> Self {
        Self { usual, ..self }
    }

    /// Runs it on one sample.
    pub fn apply(&self, sample: &Sample, levels: &[f64], seed: u64) -> Result<Answer> {
        (self.apply)(sample, levels, seed)
    }
}

/// Every method.
pub fn all() -> &'static [Method] {
    static ALL: LazyLock<Vec<Method>> = LazyLock::new(catalogue);
    &ALL
}

/// The names of methods as `--method` takes them.
pub fn names<'a>(methods: impl IntoIterator<Item = &'a Method>) -> String {
    Vec::from_iter(methods.into_iter().map(|method| &method.name[..])).join(",")
}

/// Whether `name` is `pattern`, or starts with what precedes a final `*`. `all` matches anything.
pub fn matches(pattern: &str, name: &str) -> bool {
    let pattern = pattern.trim();
    pattern == "all"
        || pattern == name
        || pattern.strip_suffix('*').is_some_and(|start| name.starts_with(start))
}

/// The methods that the patterns [`matches`], once each and in the order given.
pub fn select(patterns: &[impl AsRef<str>]) -> Result<Vec<&'static Method>> {
    let mut chosen: Vec<&Method> = Vec::new();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        let mut found: Vec<_> = all().iter().filter(|m| matches(pattern, &m.name)).collect();
        if found.is_empty() {
            bail!(
                "there is no method `{pattern}`; choose from {}",
                names(all()).replace(',', ", ")
            );
        }
        found.retain(|method| chosen.iter().all(|known| known.name != method.name));
        chosen.extend(found);
    }
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_distinct_and_fit_for_a_directory() {
        let plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-');
        let mut seen = std::collections::HashSet::new();
        for name in super::all().iter().map(|method| &method.name) {
            assert!(name.chars().all(plain) && seen.insert(name), "{name}");
        }
    }
}
