use std::fmt;

use rand::SeedableRng;

use crate::{Error, Parameter, Sample, scenarios};

/// The random-number generator behind every sample.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// How a scenario stands to the assumptions of AdaPT's guarantee.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// Given covariates and non-nulls, the nulls are independent with a non-decreasing density.
    Guaranteed,
    /// The nulls are independent and valid, but have atoms.
    Discrete,
    /// The nulls are independent and valid, but their density falls somewhere.
    FallingDensity,
    /// The nulls are correlated.
    Dependent,
}

/// A family of data-generating processes, indexed by its parameters.
#[derive(Debug)]
pub struct Scenario {
    /// The name users type.
    pub name: &'static str,
    /// What it draws, in a sentence.
    pub about: &'static str,
    /// Whether the guarantee's assumptions hold.
    pub regime: Regime,
    /// Its settings. `n` is always among them.
    pub parameters: &'static [Parameter],
    /// Reads the settings and does whatever work all samples share.
    pub prepare: fn(&Design) -> Generator,
}

/// A scenario with a value for each parameter. It prints as [`design`] reads it.
#[derive(Debug, Clone)]
pub struct Design {
    scenario: &'static Scenario,
    values: Vec<f64>,
}

/// Looks up `NAME` or `NAME:PARAMETER=VALUE:...`.
///
/// # Errors
/// If the scenario, a parameter or a value does not exist.
pub fn design(text: &str) -> Result<Design, Error> {
    let mut parts = text.split(':');
    let name = parts.next().unwrap_or_default().trim();
    let scenario = scenarios().find(|s| s.name == name).ok_or_else(|| Error::UnknownScenario {
        name: name.into(),
        choices: scenarios().map(|s| s.name).collect(),
    })?;
    parts.try_fold(Design::new(scenario), |design, setting| {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        design.with(name.trim(), value.trim())
    })
}

impl Design {
    /// The scenario at its defaults.
    pub fn new(scenario: &'static Scenario) -> Self {
        Self { scenario, values: scenario.parameters.iter().map(|p| p.default).collect() }
    }

    /// Sets a parameter to a number or a word.
    ///
    /// # Errors
    /// If the scenario has no such parameter, or the value is outside its range.
    pub fn with(mut self, name: &str, value: impl ToString) -> Result<Self, Error> {
        let (scenario, value) = (self.scenario.name, value.to_string());
        let index = self.index(name)?;
        let parameter = &self.scenario.parameters[index];
        self.values[index] = parameter.parse(&value).ok_or_else(|| Error::BadValue {
            scenario,
            name: parameter.name,
            value,
            allowed: parameter.allowed(),
        })?;
        Ok(self)
    }

    /// The scenario that this is a setting of.
    pub fn scenario(&self) -> &'static Scenario {
        self.scenario
    }

    /// The value of a parameter as a user would type it, or `None` if the scenario has no such one.
    pub fn value(&self, name: &str) -> Option<String> {
        let index = self.index(name).ok()?;
        Some(self.scenario.parameters[index].show(self.values[index]))
    }

    /// Prepares to draw samples. Exact tests are tabulated here, so keep the result.
    pub fn generator(&self) -> Generator {
        (self.scenario.prepare)(self)
    }

    /// The number of tests.
    pub fn n(&self) -> usize {
        self.count("n")
    }

    /// The value of a numeric parameter.
    ///
    /// # Panics
    /// If the scenario does not declare it.
    pub fn real(&self, name: &str) -> f64 {
        self.values[self.declared(name)]
    }

    /// The value of a whole-number parameter.
    ///
    /// # Panics
    /// If the scenario does not declare it.
    pub fn count(&self, name: &str) -> usize {
        self.real(name) as usize
    }

    /// The word chosen for a parameter.
    ///
    /// # Panics
    /// If the scenario does not declare it as a choice.
    pub fn choice(&self, name: &str) -> &'static str {
        let index = self.declared(name);
        self.scenario.parameters[index].word(self.values[index]).expect("the parameter is a choice")
    }

    fn declared(&self, name: &str) -> usize {
        self.index(name).unwrap_or_else(|error| panic!("{error}"))
    }

    fn index(&self, name: &str) -> Result<usize, Error> {
        let names = self.scenario.parameters.iter().map(|p| p.name);
        names.clone().position(|known| known == name).ok_or_else(|| Error::UnknownParameter {
            scenario: self.scenario.name,
            name: name.into(),
            choices: names.collect(),
        })
    }
}

impl PartialEq for Design {
    fn eq(&self, other: &Self) -> bool {
        self.scenario.name == other.scenario.name && self.values == other.values
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.scenario.name.to_string();
        for (parameter, &value) in self.scenario.parameters.iter().zip(&self.values) {
            if value != parameter.default {
                text += &format!(":{}={}", parameter.name, parameter.show(value));
            }
        }
        f.pad(&text)
    }
}

/// Draws samples from one [`Design`].
pub struct Generator(Box<dyn Fn(&mut Random) -> Sample + Send + Sync>);

impl Generator {
    /// Wraps a function that takes all its randomness from the argument.
    pub fn new(draw: impl Fn(&mut Random) -> Sample + Send + Sync + 'static) -> Self {
        Self(Box::new(draw))
    }

    /// The sample for a seed. Consecutive seeds give unrelated samples.
    pub fn draw(&self, seed: u64) -> Sample {
        // The constant keeps this stream apart from that of a method given the same seed.
        (self.0)(&mut Random::seed_from_u64(seed ^ u64::from_be_bytes(*b"mt-sim\0\0")))
    }
}
