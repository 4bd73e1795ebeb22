use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Error, MAX_LEVELS};

/// How a covariate's values relate to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Ordered values on any scale: a measurement, a rank or a coordinate.
    Numeric,
    /// Labels with no order.
    Categorical,
}

/// One covariate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Column<'a> {
    /// Its name.
    pub name: String,
    /// Whether it is numeric or categorical.
    pub kind: Kind,
    /// Numbers or level codes, NaN if missing.
    pub values: Cow<'a, [f64]>,
    /// The label of each level code. Empty for a numeric column.
    pub levels: Arc<[String]>,
}

impl Column<'_> {
    pub(crate) fn categorical<L: Ord + ToString>(
        name: String,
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
        let levels = first_seen.keys().map(L::to_string).collect();
        for (code, seen) in first_seen.into_values().enumerate() {
            sorted_code[seen] = code as f64;
        }
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = sorted_code[*value as usize];
        }
        Self { name, kind: Kind::Categorical, values: values.into(), levels }
    }

    /// Checks that the column suits a family of so many rows.
    ///
    /// # Errors
    /// If its length differs, or it has more than [`MAX_LEVELS`] levels.
    pub fn check(&self, rows: usize) -> Result<(), Error> {
        let name = &self.name;
        Error::check_length(format!("the covariate '{name}'"), self.values.len(), rows)?;
        Error::check_limit(format!("levels of '{name}'"), self.levels.len(), MAX_LEVELS)
    }

    /// The same column, without a copy of its values.
    pub fn borrowed(&self) -> Column<'_> {
        let (name, levels) = (self.name.clone(), self.levels.clone());
        Column { name, kind: self.kind, values: Cow::Borrowed(&self.values), levels }
    }

    /// The same column, owning its values. Copies only if they were borrowed.
    pub fn into_owned(self) -> Column<'static> {
        let Self { name, kind, values, levels } = self;
        Column { name, kind, values: Cow::Owned(values.into_owned()), levels }
    }
}
