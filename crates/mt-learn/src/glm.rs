use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use super::data::Data;
use super::linalg::{add_scaled, dot};
use super::loss::Expansion;
use super::newton::{Design, Newton};
use super::{Error, Loss, Stop};

/// A generalised linear model with an intercept, fitted by Newton's method.
///
/// It minimises `sum w loss + ridge |beta|^2 / 2`, with `beta` on the scale of standardised columns.
#[derive(Debug, Clone)]
pub struct Glm {
    loss: Loss,
    ridge: f64,
    max_iterations: usize,
}

impl Glm {
    /// An unpenalised model.
    pub fn new(loss: Loss) -> Self {
        Self { loss, ridge: 0.0, max_iterations: 50 }
    }

    /// Sets the ridge penalty. The intercept is not penalised.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Sets the limit on Newton steps (50).
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Fits to checked data, from `start` where the learner can use a warm start.
    pub fn train(&self, data: &Data, start: Option<LinearModel>) -> Result<LinearModel, Error> {
        Error::unless_non_negative("the ridge penalty", self.ridge)?;
        let design = Standardised::new(data, self.loss)?;
        let beta = start.map(|model| design.standardise(&model)).transpose()?;
        let mut penalty = Array2::eye(design.width()) * self.ridge;
        penalty[[0, 0]] = 0.0;
        let mut newton =
            Newton::new(&design, data, self.loss, design.width(), beta.map(Into::into));
        let mut stop = Stop::IterationLimit;
        for _ in 0..self.max_iterations {
            if newton.step(&penalty)?.0 {
                stop = Stop::Converged;
                break;
            }
        }
        Ok(design.model(&newton.beta.to_vec(), self.ridge, stop))
    }
}

linfa_fit!(Glm => LinearModel);
linfa_predict!(LinearModel);

/// A fitted [`Glm`] or [`ElasticNet`](super::ElasticNet).
#[derive(Debug, Clone)]
pub struct LinearModel {
    loss: Loss,
    intercept: f64,
    coefficients: Array1<f64>,
    importance: Vec<f64>,
    penalty: f64,
    stop: Stop,
}

impl LinearModel {
    /// The linear predictor where every column is zero.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// One coefficient per column, on the column's own scale. A constant column gets zero.
    pub fn coefficients(&self) -> ArrayView1<'_, f64> {
        self.coefficients.view()
    }

    /// The variance of each column's contribution to the linear predictor.
    pub fn importance(&self) -> &[f64] {
        &self.importance
    }

    /// The penalty that was given or chosen.
    pub fn penalty(&self) -> f64 {
        self.penalty
    }

    /// Why the fit stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The fitted mean of the response at each row of `x`.
    pub fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        x.dot(&self.coefficients).mapv_into(|eta| self.loss.mean(self.intercept + eta))
    }
}

/// A column of ones, then the features with weighted mean 0 and variance 1, stored by column.
pub(super) struct Standardised {
    loss: Loss,
    rows: usize,
    values: Vec<f64>,
    centres: Vec<f64>,
    /// One over each standard deviation, or 0 for a constant column.
    scales: Vec<f64>,
}

/// Rows handled together, so that a block of every column stays in the cache.
const BLOCK: usize = 512;

impl Standardised {
    pub fn new(data: &Data, loss: Loss) -> Result<Self, Error> {
        data.check_targets(loss)?;
        let (rows, features) = data.x.dim();
        let mut values = vec![0.0; rows * (features + 1)];
        let (ones, columns) = values.split_at_mut(rows);
        ones.fill(1.0);
        for from in (0..rows).step_by(64) {
            let block = data.x.slice(s![from..rows.min(from + 64), ..]);
            for (source, column) in block.columns().into_iter().zip(columns.chunks_mut(rows)) {
                source.assign_to(&mut column[from..from + source.len()]);
            }
        }
        let (mut centres, mut scales, mut squares) = (Vec::new(), Vec::new(), vec![0.0; rows]);
        for column in columns.chunks_mut(rows) {
            let centre = dot(column, &data.weights) / data.total;
            squares.iter_mut().zip(&*column).for_each(|(s, x)| *s = (x - centre) * (x - centre));
            let deviation = (dot(&squares, &data.weights) / data.total).sqrt();
            if !deviation.is_finite() {
                data.check_finite()?;
                return Err(Error::Numerical("the variance of a column overflowed".into()));
            }
            let varies = deviation > 0.0 && column.iter().any(|&x| x != column[0]);
            let scale = if varies { deviation.recip() } else { 0.0 };
            column.iter_mut().for_each(|x| *x = (*x - centre) * scale);
            centres.push(centre);
            scales.push(scale);
        }
        Ok(Self { loss, rows, values, centres, scales })
    }

    pub fn width(&self) -> usize {
        self.centres.len() + 1
    }

    pub fn column(&self, j: usize) -> &[f64] {
        &self.values[j * self.rows..][..self.rows]
    }

    /// A model's coefficients on this scale, the intercept first.
    pub fn standardise(&self, model: &LinearModel) -> Result<Vec<f64>, Error> {
        if model.loss != self.loss || model.coefficients.len() != self.centres.len() {
            return Err(Error::Start);
        }
        let intercept = model.intercept + model.coefficients.dot(&ArrayView1::from(&self.centres));
        let slopes = model.coefficients.iter().zip(&self.scales);
        let slopes = slopes.map(|(b, &scale)| if scale > 0.0 { b / scale } else { 0.0 });
        Ok(std::iter::once(intercept).chain(slopes).collect())
    }

    pub fn model(&self, beta: &[f64], penalty: f64, stop: Stop) -> LinearModel {
        let slopes: Vec<f64> = beta[1..].iter().zip(&self.scales).map(|(b, s)| b * s).collect();
        LinearModel {
            loss: self.loss,
            intercept: beta[0] - dot(&slopes, &self.centres),
            coefficients: slopes.into(),
            importance: beta[1..].iter().map(|b| b * b).collect(),
            penalty,
            stop,
        }
    }

    /// Adds `sum hessian x_j x_k` to `out[(a, b)]` and `out[(b, a)]`, for the `a`-th and `b`-th of
    /// `columns`, wherever `a` is at least `first`.
    pub fn gram(&self, columns: &[usize], first: usize, hessian: &[f64], out: &mut Array2<f64>) {
        let mut weighted = [0.0; BLOCK];
        for (block, hessian) in hessian.chunks(BLOCK).enumerate() {
            let part = |j: usize| &self.column(j)[block * BLOCK..][..hessian.len()];
            let weighted = &mut weighted[..hessian.len()];
            for (a, &j) in columns.iter().enumerate().skip(first) {
                weighted.iter_mut().zip(part(j)).zip(hessian).for_each(|((w, x), h)| *w = x * h);
                for (b, &k) in columns[..=a].iter().enumerate() {
                    out[[a, b]] += dot(weighted, part(k));
                }
            }
        }
        for a in first..columns.len() {
            (0..a).for_each(|b| out[[b, a]] = out[[a, b]]);
        }
    }
}

impl Design for Standardised {
    fn apply(&self, beta: &[f64], eta: &mut [f64]) {
        eta.fill(0.0);
        for (j, &b) in beta.iter().enumerate().filter(|&(_, &b)| b != 0.0) {
            add_scaled(eta, b, self.column(j));
        }
    }

    fn project(&self, expansion: &Expansion) -> (Array1<f64>, Array2<f64>) {
        let columns: Vec<usize> = (0..self.width()).collect();
        let mut hessian = Array2::zeros((columns.len(), columns.len()));
        self.gram(&columns, 0, &expansion.hessian, &mut hessian);
        (columns.iter().map(|&j| dot(self.column(j), &expansion.gradient)).collect(), hessian)
    }
}
