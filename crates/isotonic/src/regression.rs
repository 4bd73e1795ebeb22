use rayon::prelude::*;

use crate::error::{check_finite, check_length, check_weights};
use crate::pava::SHARE;
use crate::{Block, Curve, Error, Workspace};

/// The monotone sequence nearest to `y` in weighted least squares (Ayer et al. 1955).
///
/// In every method, `weights: None` means all ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Isotonic {
    sign: f64,
    lower: f64,
    upper: f64,
}

impl Isotonic {
    /// A fit that never falls.
    pub fn increasing() -> Self {
        Self { sign: 1.0, lower: f64::NEG_INFINITY, upper: f64::INFINITY }
    }

    /// A fit that never rises.
    pub fn decreasing() -> Self {
        Self { sign: -1.0, ..Self::increasing() }
    }

    /// Keeps the fit within `[lower, upper]`. Either may be infinite.
    pub fn bounds(self, lower: f64, upper: f64) -> Self {
        Self { lower, upper, ..self }
    }

    /// The fitted value of each point.
    ///
    /// # Errors
    /// An [`Error`] for a value that is not finite, a negative weight, weights that are all 0 or of
    /// the wrong length, or bounds out of order.
    pub fn fit(self, y: &[f64], weights: Option<&[f64]>) -> Result<Vec<f64>, Error> {
        let mut fitted = vec![0.0; y.len()];
        self.fit_into(y, weights, &mut Workspace::default(), &mut fitted)?;
        Ok(fitted)
    }

    /// [`fit`](Self::fit) into reused memory. It replaces the contents of `fitted`.
    pub fn fit_into(
        self,
        y: &[f64],
        weights: Option<&[f64]>,
        workspace: &mut Workspace,
        fitted: &mut Vec<f64>,
    ) -> Result<(), Error> {
        fitted.resize(y.len(), 0.0);
        // Data that are in order are their own fit, and would need a block for each point.
        if weights.is_none() && y.is_sorted_by(|a, b| self.sign * a <= self.sign * b) {
            self.check_bounds()?;
            check_finite("y", y)?;
            let points = fitted.par_iter_mut().zip(y).with_min_len(SHARE);
            points.for_each(|(fitted, y)| *fitted = y.clamp(self.lower, self.upper));
            return Ok(());
        }
        let blocks = self.blocks(y, weights, workspace)?;
        fitted.par_chunks_mut(SHARE).enumerate().for_each(|(index, mut rest)| {
            let mut at = index * SHARE;
            let mut blocks = blocks[blocks.partition_point(|block| block.end <= at)..].iter();
            while let Some(block) = blocks.next().filter(|_| !rest.is_empty()) {
                let run;
                (run, rest) = rest.split_at_mut(rest.len().min(block.end - at));
                run.fill(block.value);
                at = block.end;
            }
        });
        Ok(())
    }

    /// [`fit`](Self::fit) as runs of points that were pooled.
    pub fn blocks<'a>(
        self,
        y: &[f64],
        weights: Option<&[f64]>,
        workspace: &'a mut Workspace,
    ) -> Result<&'a [Block], Error> {
        self.check_bounds()?;
        check_weights(weights, y.len())?;
        let pooled = match weights {
            Some(weights) => workspace.pool(y, |i| weights[i], self.sign),
            None => workspace.pool(y, |_| 1.0, self.sign),
        };
        // A value that is not finite spreads to its block's sum, which spares good input a pass.
        if pooled.is_err() || weights.is_some() {
            check_finite("y", y)?;
        }
        pooled?;
        for block in &mut workspace.blocks {
            block.value = (self.sign * block.value).clamp(self.lower, self.upper);
        }
        Ok(&workspace.blocks)
    }

    /// A monotone function of `x`, which may come in any order. Equal `x` get one value, and
    /// their weights add.
    ///
    /// # Errors
    /// Those of [`fit`](Self::fit), for `x` as for `y`, and [`Error::NoWeight`] for no points.
    pub fn fit_xy(self, x: &[f64], y: &[f64], weights: Option<&[f64]>) -> Result<Curve, Error> {
        check_length("x", x.len(), y.len())?;
        check_finite("x", x)?;
        check_finite("y", y)?;
        check_weights(weights, y.len())?;
        let point = |i: usize| (x[i], y[i], weights.map_or(1.0, |weights| weights[i]));
        let mut points: Vec<_> = (0..y.len()).map(point).filter(|point| point.2 > 0.0).collect();
        if points.is_empty() {
            return Err(Error::NoWeight);
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let tie = |tied: &[(f64, f64, f64)]| {
            let weight: f64 = tied.iter().map(|point| point.2).sum();
            (tied[0].0, tied.iter().map(|point| point.1 * (point.2 / weight)).sum::<f64>(), weight)
        };
        let (x, y, weights): (Vec<_>, Vec<_>, Vec<_>) =
            points.chunk_by(|a, b| a.0 == b.0).map(tie).collect();
        let mut knots = Vec::new();
        let mut start = 0;
        for block in self.blocks(&y, Some(&weights), &mut Workspace::default())? {
            knots.extend([(x[start], block.value), (x[block.end - 1], block.value)]);
            start = block.end;
        }
        knots.dedup();
        Ok(Curve { knots })
    }

    fn check_bounds(self) -> Result<(), Error> {
        if self.lower <= self.upper { Ok(()) } else { Err(Error::Bounds(self.lower, self.upper)) }
    }
}
