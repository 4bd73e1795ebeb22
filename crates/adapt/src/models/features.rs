//! Covariates of any kind as columns of numbers.

use std::ops::Range;

use mt_core::normal::upper_quantile;
use ndarray::{Array1, Array2, Axis, s};

use crate::{Bins, Kind, View};

/// How covariates become a regressor's columns. Only the order of a numeric covariate's values counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Features {
    /// Finite numbers for any regressor. A numeric covariate is its rank in (0, 1), with a 0/1 column
    /// for missing values if it has any. A category has a 0/1 column for each of its 64 largest
    /// levels but the first.
    Ranks,
    /// Like `Ranks`, with a natural cubic spline of each rank, for linear regressors. Its degrees of
    /// freedom fall from 6 to 1 as covariates grow many or rows few.
    Splines,
    /// Like `Splines`, with these degrees of freedom.
    SplinesOf(usize),
    /// One column for each covariate, with NaN if missing: a rank, or a level code below 255.
    /// Levels beyond the 255 largest count as missing.
    Codes,
}

const DUMMY_LEVELS: usize = 64;
const CODED_LEVELS: usize = 255;

/// One covariate's columns, as a table with a row for each distinct value.
struct Encoded {
    /// The table's row for each bin.
    places: Vec<usize>,
    table: Array2<f64>,
    columns: Range<usize>,
}

pub(super) struct Encoder {
    covariates: Vec<Encoded>,
    /// The columns that hold level codes.
    pub categorical: Vec<usize>,
}

impl Encoder {
    pub fn new(view: &View, features: Features) -> Self {
        let freedom = match features {
            Features::SplinesOf(freedom) => freedom,
            Features::Splines => {
                (20 / view.usable().len().max(1)).min(view.len().isqrt().isqrt()).min(6)
            }
            Features::Ranks | Features::Codes => 0,
        };
        let (mut covariates, mut categorical, mut width) = (Vec::new(), Vec::new(), 0);
        for j in 0..view.covariates() {
            let bins = view.bins(j);
            let (places, table) = match (view.kind(j), features) {
                _ if view.usable().binary_search(&j).is_err() => {
                    (vec![0; bins.len()], Array2::zeros((1, 0)))
                }
                (Kind::Categorical, Features::Codes) => {
                    categorical.push(width);
                    let code = |(at, _)| if at < CODED_LEVELS { at as f64 } else { f64::NAN };
                    (
                        by_size(bins, CODED_LEVELS),
                        Array2::from_shape_fn((CODED_LEVELS + 1, 1), code),
                    )
                }
                (Kind::Categorical, _) => {
                    let levels = bins.len().min(DUMMY_LEVELS + 1);
                    let dummies = Array2::eye(levels).slice_move(s![.., 1..]);
                    (by_size(bins, DUMMY_LEVELS), dummies)
                }
                (Kind::Numeric, _) => ((0..bins.len()).collect(), numeric(bins, features, freedom)),
            };
            let columns = width..width + table.ncols();
            width = columns.end;
            covariates.push(Encoded { places, table, columns });
        }
        Self { covariates, categorical }
    }

    pub fn width(&self) -> usize {
        self.covariates.last().map_or(0, |last| last.columns.end)
    }

    /// The columns of each covariate.
    pub fn columns(&self) -> impl Iterator<Item = Range<usize>> {
        self.covariates.iter().map(|covariate| covariate.columns.clone())
    }

    /// The features of some rows of the view.
    pub fn encode(&self, view: &View, rows: &[u32]) -> Array2<f64> {
        let mut x = Array2::zeros((rows.len(), self.width()));
        for (rows, mut x) in rows.chunks(256).zip(x.axis_chunks_iter_mut(Axis(0), 256)) {
            for (j, Encoded { places, table, columns }) in self.covariates.iter().enumerate() {
                let codes = view.bins(j).codes();
                for (values, column) in table.columns().into_iter().zip(columns.clone()) {
                    for (x, &row) in x.column_mut(column).iter_mut().zip(rows) {
                        *x = values[places[usize::from(codes[row as usize])]];
                    }
                }
            }
        }
        x
    }
}

/// Each level's place in order of decreasing size, at most `last`.
fn by_size(bins: &Bins, last: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..bins.len()).collect();
    order.sort_by_key(|&level| std::cmp::Reverse(bins.sizes()[level]));
    let mut places = vec![last; bins.len()];
    order.iter().zip(0..last).for_each(|(&level, place)| places[level] = place);
    places
}

/// A rank with its tails stretched, since signal often gathers in the last few percent.
fn stretched(rank: f64) -> f64 {
    0.5 + 0.7 * (rank - 0.5) - 0.052 * upper_quantile(rank.clamp(0.002, 0.998))
}

fn numeric(bins: &Bins, features: Features, freedom: usize) -> Array2<f64> {
    let ranks = Array1::from(bins.centres().to_vec());
    let is_missing = |bin: usize| bins.missing() == Some(bin as u16);
    let missing = Array1::from_shape_fn(bins.len(), |bin| f64::from(is_missing(bin)));
    let mut columns = match features {
        Features::Codes => {
            let code = |bin| if is_missing(bin) { f64::NAN } else { stretched(ranks[bin]) };
            return Array2::from_shape_fn((bins.len(), 1), |(bin, _)| code(bin));
        }
        _ if freedom > 1 => {
            let size = |bin| if is_missing(bin) { 0.0 } else { bins.sizes()[bin] as f64 };
            let spline = natural_spline(ranks.mapv(stretched), freedom.min(bins.len()));
            orthonormal(spline, Array1::from_shape_fn(bins.len(), size))
        }
        // With one value besides the missing ones, the rank says nothing.
        _ if bins.missing().is_some() && bins.len() == 2 => Vec::new(),
        _ => vec![ranks],
    };
    if bins.missing().is_some() {
        columns.push(missing);
    }
    Array2::from_shape_fn((bins.len(), columns.len()), |(bin, column)| columns[column][bin])
}

/// The truncated power basis of natural cubic splines, with knots at evenly spaced ranks.
fn natural_spline(x: Array1<f64>, freedom: usize) -> Vec<Array1<f64>> {
    let knot = |k: usize| stretched(k as f64 / freedom as f64);
    let cube = |k| x.mapv(|x| (x - knot(k)).max(0.0).powi(3) / (knot(freedom) - knot(k)));
    let bends = (0..freedom - 1).map(|k| cube(k) - cube(freedom - 1));
    std::iter::once(x.clone()).chain(bends).collect()
}

/// Gram-Schmidt under the weights, against a constant too. Dependent columns are dropped, and rows
/// of zero weight become zero.
fn orthonormal(columns: Vec<Array1<f64>>, weights: Array1<f64>) -> Vec<Array1<f64>> {
    let weights = &weights / weights.sum();
    let inner = |a: &Array1<f64>, b: &Array1<f64>| (a * b).dot(&weights);
    let present = weights.mapv(|weight| f64::from(weight > 0.0));
    let mut basis = vec![present.clone()];
    for column in columns {
        let mut rest = &column * &present;
        basis.iter().for_each(|unit| rest.scaled_add(-inner(&rest, unit), unit));
        let square = inner(&rest, &rest);
        if square > 1e-14 * inner(&column, &column) {
            basis.push(rest / square.sqrt());
        }
    }
    basis.split_off(1)
}
