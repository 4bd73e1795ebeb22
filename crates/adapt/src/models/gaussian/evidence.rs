//! The z-values that a row could have.

use std::sync::Arc;

use crate::models::Null;
use crate::models::candidates::{Point, blue_points, uncensored};
use crate::models::frame::Sampled;
use crate::{Observed, RuleError, View};

/// What was tested in each row of the view.
#[derive(Debug, Clone)]
pub(super) struct Tests {
    pub null: Null,
    pub standard_errors: Option<Arc<[f64]>>,
}

/// An estimate that a row could have, in units of its standard error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    pub z: f64,
    /// `|dz/dm|`, for the masked value `m`.
    pub weight: f64,
}

impl Tests {
    pub fn new(view: &View, null: Null, covariate: Option<&str>) -> Result<Self, RuleError> {
        let values = |name: &str| {
            let j = (0..view.covariates()).rfind(|&j| view.name(j) == name);
            let values = view.values(j.ok_or(format!("no covariate is called '{name}'"))?);
            match values.iter().all(|&se| se > 0.0 && se.is_finite()) {
                true => Ok(values.into()),
                false => Err(format!("the standard errors in '{name}' are not all positive")),
            }
        };
        Ok(Self { null, standard_errors: covariate.map(values).transpose()? })
    }

    pub fn standard_error(&self, row: usize) -> f64 {
        self.standard_errors.as_ref().map_or(1.0, |errors| errors[row])
    }

    /// The z-values with this p-value: of both signs for a two-sided test, unless the sign is known.
    pub fn candidates(
        &self,
        row: usize,
        Point { p, weight }: Point,
        positive: Option<bool>,
    ) -> impl Iterator<Item = Candidate> + use<> {
        let (z, slope) = self.null.invert(p, self.standard_error(row));
        let signs: &[f64] = match (self.null, positive) {
            (Null::OneSided, _) | (_, Some(true)) => &[1.0],
            (_, Some(false)) => &[-1.0],
            (_, None) => &[1.0, -1.0],
        };
        signs.iter().map(move |sign| Candidate { z: sign * z, weight: weight / slope })
    }
}

/// One sampled row.
pub(super) struct Row {
    pub sampled: Sampled,
    pub standard_error: f64,
    /// Where its candidates are among all.
    candidates: std::ops::Range<usize>,
}

/// The candidates of the sampled rows.
pub(super) struct Evidence {
    pub rows: Vec<Row>,
    candidates: Vec<Candidate>,
}

impl Evidence {
    pub fn new(view: &View, tests: &Tests, sample: &[Sampled]) -> Self {
        let (mut rows, mut candidates) = (Vec::new(), Vec::new());
        let shown = |value| Point::at(uncensored(view.mask().floor(), value));
        for &sampled in sample {
            let (row, first) = (sampled.row, candidates.len());
            let sign = view.sign(row);
            match view.observed(row) {
                Observed::Revealed { p } => {
                    candidates.extend(tests.candidates(row, shown(p), sign))
                }
                Observed::Hidden { masked } => {
                    candidates.extend(tests.candidates(row, shown(masked), sign));
                    // A blue row shows the opposite of its sign.
                    for point in blue_points(view.mask(), masked) {
                        candidates.extend(tests.candidates(row, point, sign.map(|sign| !sign)));
                    }
                }
            }
            let standard_error = tests.standard_error(row);
            rows.push(Row { sampled, standard_error, candidates: first..candidates.len() });
        }
        Self { rows, candidates }
    }

    pub fn candidates(&self, row: &Row) -> &[Candidate] {
        &self.candidates[row.candidates.clone()]
    }

    /// The geometric mean of the standard errors.
    pub fn typical_error(&self) -> f64 {
        let logs: f64 = self.rows.iter().map(|row| row.standard_error.ln()).sum();
        (logs / self.rows.len() as f64).exp()
    }
}
