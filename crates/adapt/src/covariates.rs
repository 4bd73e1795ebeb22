use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::Error;

/// The most covariates in one run.
pub const MAX_COVARIATES: usize = 10_000;
/// The most levels of a categorical covariate.
pub const MAX_LEVELS: usize = 65_000;

/// How a covariate's values relate to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Ordered values on any scale: a measurement, a rank or a coordinate.
    Numeric,
    /// Labels with no order.
    Categorical,
}

#[derive(Debug, Clone)]
pub(crate) struct Column<'a> {
    pub name: String,
    pub kind: Kind,
    /// Numbers or level codes, NaN if missing.
    pub values: Cow<'a, [f64]>,
}

impl Column<'_> {
    pub fn borrowed(&self) -> Column<'_> {
        Column { name: self.name.clone(), kind: self.kind, values: Cow::Borrowed(&self.values) }
    }

    pub fn into_owned(self) -> Column<'static> {
        Column { name: self.name, kind: self.kind, values: Cow::Owned(self.values.into_owned()) }
    }
}

/// Side information: named columns with one value for each p-value.
///
/// ```
/// let x = adapt::Covariates::new()
///     .numeric("mean count", vec![12.0, f64::NAN, 3e4])
///     .categorical("biotype", [Some("coding"), Some("lncRNA"), None]);
/// assert_eq!(x.len(), 2);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Covariates<'a> {
    pub(crate) columns: Vec<Column<'a>>,
}

impl<'a> Covariates<'a> {
    /// No covariates, with which AdaPT is close to adaptive BH.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a numeric column. NaN is missing. The default rule uses only the order of the values.
    #[must_use]
    pub fn numeric(mut self, name: impl Into<String>, values: impl Into<Cow<'a, [f64]>>) -> Self {
        self.columns.push(Column { name: name.into(), kind: Kind::Numeric, values: values.into() });
        self
    }

    /// Adds a categorical column. `None` is missing. Level codes follow the order of the labels.
    #[must_use]
    pub fn categorical<L: Ord>(
        mut self,
        name: impl Into<String>,
        labels: impl IntoIterator<Item = Option<L>>,
    ) -> Self {
        let mut first_seen = BTreeMap::new();
        let mut code = |label| {
            let next = first_seen.len();
            *first_seen.entry(label).or_insert(next) as f64
        };
        let mut values: Vec<f64> =
            labels.into_iter().map(|label| label.map_or(f64::NAN, &mut code)).collect();
        // Codes in order of appearance would tell an update rule how the file was sorted.
        let mut sorted_code = vec![0.0; first_seen.len()];
        for (code, seen) in first_seen.into_values().enumerate() {
            sorted_code[seen] = code as f64;
        }
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = sorted_code[*value as usize];
        }
        self.columns.push(Column {
            name: name.into(),
            kind: Kind::Categorical,
            values: values.into(),
        });
        self
    }

    /// The number of columns.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether there are no columns.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    pub(crate) fn check(&self, rows: usize) -> Result<(), Error> {
        Error::check_limit("covariates", self.len(), MAX_COVARIATES)?;
        for Column { name, kind, values } in &self.columns {
            Error::check_length(format!("the covariate '{name}'"), values.len(), rows)?;
            if *kind == Kind::Categorical {
                let levels = values.iter().copied().fold(-1.0, f64::max) + 1.0;
                Error::check_limit(format!("levels of '{name}'"), levels as usize, MAX_LEVELS)?;
            }
        }
        Ok(())
    }
}
