//! A study as the user writes it, on the command line or in TOML.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mt_sim::Design;
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::methods::{self, Method};
use crate::study::{self, Arm, Study};

const MAX_REPS: usize = 1_000_000;
const MAX_DESIGNS: usize = 10_000;
const MAX_LEVELS: usize = 100;
/// Results are summarised in memory.
const MAX_RESULTS: usize = 200_000_000;
const MAX_COVARIATE_VALUES: usize = 500_000_000;

/// What is absent takes its default.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub reps: Option<usize>,
    pub seed: Option<u32>,
    pub alpha: Option<Vec<f64>>,
    pub methods: Option<Vec<String>>,
    #[serde(default)]
    pub scenario: Vec<Grid>,
}

/// A scenario with a value or a list of values for some parameters. Lists are crossed.
#[derive(Serialize, Deserialize)]
pub struct Grid {
    name: String,
    #[serde(flatten)]
    parameters: BTreeMap<String, Value>,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> { Ok(toml::from_str(&fs::read_to_string(path)?)?) };
        read().with_context(|| format!("cannot read the settings in {}", path.display()))
    }

    /// A study in which every design has the same methods, spelled out in full.
    pub fn of(study: &Study) -> Self {
        let methods = &study.arms[0].methods;
        Self {
            reps: Some(methods[0].1),
            seed: Some(study.seed),
            alpha: Some(study.levels.clone()),
            methods: Some(methods.iter().map(|(method, _)| method.name.clone()).collect()),
            scenario: study.arms.iter().map(|arm| Grid::named(arm.design.to_string())).collect(),
        }
    }

    /// Checks the settings and fills in the defaults.
    pub fn study(&self) -> Result<Study> {
        let reps = self.reps.unwrap_or(1000);
        ensure!((1..=MAX_REPS).contains(&reps), "reps must be from 1 to {MAX_REPS}, not {reps}");
        let (levels, designs) = (self.levels()?, self.designs()?);
        let usual = |method: &&Method| designs.iter().any(|d| (method.usual)(d.scenario().name));
        let methods = match &self.methods {
            Some(patterns) => methods::select(patterns)?,
            None => methods::all().iter().filter(usual).collect(),
        };
        ensure!(!methods.is_empty(), "the list of methods is empty; `cargo xtask list` names them");
        let results = [designs.len(), methods.len(), levels.len()].iter().product::<usize>() * reps;
        ensure!(
            results <= MAX_RESULTS,
            "designs x methods x levels x replicates is {results}, above the limit of \
             {MAX_RESULTS}; split the study"
        );
        let methods: Vec<_> = methods.into_iter().map(|method| (method, reps)).collect();
        let arms = designs.into_iter().map(|design| Arm {
            design: study::Design::Simulated(design),
            methods: methods.clone(),
        });
        Ok(Study { seed: self.seed.unwrap_or(0), levels, arms: arms.collect() })
    }

    fn levels(&self) -> Result<Vec<f64>> {
        let mut levels = self.alpha.clone().unwrap_or(vec![0.01, 0.05, 0.1, 0.2]);
        if let Some(alpha) = levels.iter().find(|&&alpha| !(alpha > 0.0 && alpha < 1.0)) {
            bail!("alpha must lie strictly between 0 and 1, such as 0.05, and {alpha} does not");
        }
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        ensure!((1..=MAX_LEVELS).contains(&levels.len()), "alpha takes 1 to {MAX_LEVELS} levels");
        Ok(levels)
    }

    fn designs(&self) -> Result<Vec<Design>> {
        ensure!(
            !self.scenario.is_empty(),
            "no scenario is named: give --scenario NAME, or a [[scenario]] table with a `name` in \
             the --config file; choose from {}",
            mt_sim::scenarios().map(|scenario| scenario.name).collect::<Vec<_>>().join(", ")
        );
        let (mut designs, mut seen) = (Vec::new(), HashSet::new());
        for grid in &self.scenario {
            let new = grid.designs(MAX_DESIGNS - designs.len())?.into_iter();
            designs.extend(new.filter(|design| seen.insert(design.to_string())));
        }
        for design in designs.iter().filter(|design| design.value("covariates").is_some()) {
            ensure!(
                design.n() * design.count("covariates") <= MAX_COVARIATE_VALUES,
                "`{design}` has more than {MAX_COVARIATE_VALUES} covariate values; lower n"
            );
        }
        Ok(designs)
    }

    /// What `later` would lose of a study with these settings, both [spelled out](Self::of).
    /// A study may gain scenarios and methods, and change its number of replicates.
    pub fn conflict(&self, later: &Self) -> Option<String> {
        let scenarios: HashSet<&str> = later.scenario.iter().map(|grid| &grid.name[..]).collect();
        let dropped = |method: &&String| !later.methods.iter().flatten().any(|m| m == *method);
        if self.seed != later.seed {
            Some(format!("seed {}", self.seed.unwrap_or(0)))
        } else if self.alpha != later.alpha {
            Some(format!("alpha {:?}", self.alpha.as_deref().unwrap_or_default()))
        } else if let Some(grid) = self.scenario.iter().find(|g| !scenarios.contains(&g.name[..])) {
            Some(format!("the scenario `{}`", grid.name))
        } else {
            self.methods.iter().flatten().find(dropped).map(|name| format!("the method `{name}`"))
        }
    }
}

impl Grid {
    /// `NAME` or `NAME:PARAMETER=VALUE:...`, where the name may be `all` or end in `*`.
    pub fn named(name: String) -> Self {
        Self { name, parameters: BTreeMap::new() }
    }

    fn designs(&self, room: usize) -> Result<Vec<Design>> {
        let (pattern, inline) = self.name.split_at(self.name.find(':').unwrap_or(self.name.len()));
        let names = mt_sim::scenarios().map(|scenario| scenario.name);
        let mut names: Vec<&str> = names.filter(|name| methods::matches(pattern, name)).collect();
        if names.is_empty() {
            // For the error that lists the choices.
            names.push(pattern);
        }
        let axes = self.parameters.iter().map(|(name, value)| {
            (name, value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        });
        let size =
            axes.clone().fold(names.len(), |size, (_, axis)| size.saturating_mul(axis.len()));
        ensure!(size <= room, "the study has more than {MAX_DESIGNS} designs; split it");

        let designs = names.iter().map(|name| mt_sim::design(&format!("{name}{inline}")));
        let mut designs = designs.collect::<Result<Vec<_>, _>>()?;
        if let Some((name, _)) = axes.clone().find(|(_, values)| values.is_empty()) {
            bail!("`{name}` of scenario `{pattern}` is an empty list; give it a value");
        }
        for (name, values) in axes {
            // Whatever follows a [[scenario]] line belongs to that table.
            ensure!(
                !["reps", "seed", "alpha", "methods"].contains(&&name[..]),
                "`{name}` applies to the whole study; move it above the first [[scenario]]"
            );
            let text =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            let crossed = designs.iter().flat_map(|design| {
                values.iter().map(move |value| design.clone().with(name, text(value)))
            });
            designs = crossed.collect::<Result<_, _>>()?;
        }
        Ok(designs)
    }
}
