//! Covariates of any kind as columns of numbers.

use std::ops::Range;

use mt_core::normal::upper_quantile;
use mt_learn::NaturalSpline;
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

/// The most 0/1 columns of one category, so that several fit within the columns of a GLM.
const DUMMY_LEVELS: usize = 64;
/// The most level codes that the learners take.
pub(super) const CODED_LEVELS: usize = 255;

/// The degrees of freedom that the splines share, and the most for one, which can follow two bumps.
const TOTAL_FREEDOM: usize = 20;
const MOST_FREEDOM: usize = 6;

/// A rank is stretched by mixing it, with this weight, with its normal score.
const RANK_WEIGHT: f64 = 0.7;
/// The normal score is held at this far from either end, about half of the outermost bin,
const OUTERMOST_RANK: f64 = 0.002;
/// and has the weight that then makes the mixture span (0, 1).
const NORMAL_SCORE_WEIGHT: f64 = 0.052;

/// A column is dependent if projection leaves less than this share of its square.
const DEPENDENT: f64 = 1e-14;
/// Rows encoded together, so that a block of every column stays in the cache.
const BLOCK: usize = 256;

/// One covariate's columns, with a row for each distinct value.
struct Table {
    /// The row for each bin.
    rows: Vec<usize>,
    values: Array2<f64>,
}

impl Table {
    /// No columns.
    fn unused(bins: &Bins) -> Self {
        Self { rows: vec![0; bins.len()], values: Array2::zeros((1, 0)) }
    }

    fn level_codes(bins: &Bins) -> Self {
        let code = |(row, _)| if row < CODED_LEVELS { row as f64 } else { f64::NAN };
        let values = Array2::from_shape_fn((CODED_LEVELS + 1, 1), code);
        Self { rows: by_size(bins, CODED_LEVELS), values }
    }

    fn dummies(bins: &Bins) -> Self {
        let levels = bins.len().min(DUMMY_LEVELS + 1);
        let values = Array2::eye(levels).slice_move(s![.., 1..]);
        Self { rows: by_size(bins, DUMMY_LEVELS), values }
    }

    /// Columns with a value for each bin.
    fn of_columns(bins: &Bins, columns: &[Array1<f64>]) -> Self {
        let values = Array2::from_shape_fn((bins.len(), columns.len()), |(bin, j)| columns[j][bin]);
        Self { rows: (0..bins.len()).collect(), values }
    }

    /// The stretched rank, or NaN.
    fn rank_codes(bins: &Bins) -> Self {
        let mut codes = Array1::from_iter(bins.centres().iter().copied().map(stretched));
        if let Some(missing) = bins.missing() {
            codes[usize::from(missing)] = f64::NAN;
        }
        Self::of_columns(bins, &[codes])
    }

    /// A spline of the rank, or the rank itself, and a 0/1 column if some values are missing.
    fn curve(bins: &Bins, freedom: usize) -> Self {
        let missing = bins.missing().map(usize::from);
        let ranks = Array1::from(bins.centres().to_vec());
        let mut columns = if freedom > 1 {
            let size = |bin| if Some(bin) == missing { 0.0 } else { bins.sizes()[bin] as f64 };
            let basis = natural_spline(freedom.min(bins.len())).basis(ranks.mapv(stretched).view());
            orthonormal(&basis, Array1::from_shape_fn(bins.len(), size))
        } else if missing.is_some() && bins.len() == 2 {
            // With one value besides the missing ones, the rank says nothing.
            Vec::new()
        } else {
            vec![ranks]
        };
        if missing.is_some() {
            columns.push(Array1::from_shape_fn(bins.len(), |bin| f64::from(Some(bin) == missing)));
        }
        Self::of_columns(bins, &columns)
    }
}

struct Encoded {
    table: Table,
    /// Where its columns stand among the features.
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
                // A smooth curve can use about the fourth root of the number of rows.
                let affordable = view.len().isqrt().isqrt();
                (TOTAL_FREEDOM / view.usable().len().max(1)).min(affordable).min(MOST_FREEDOM)
            }
            Features::Ranks | Features::Codes => 0,
        };
        let mut encoder = Self { covariates: Vec::new(), categorical: Vec::new() };
        for j in 0..view.covariates() {
            let (bins, first) = (view.bins(j), encoder.width());
            let table = match (view.kind(j), features) {
                _ if view.usable().binary_search(&j).is_err() => Table::unused(bins),
                (Kind::Categorical, Features::Codes) => {
                    encoder.categorical.push(first);
                    Table::level_codes(bins)
                }
                (Kind::Categorical, _) => Table::dummies(bins),
                (Kind::Numeric, Features::Codes) => Table::rank_codes(bins),
                (Kind::Numeric, _) => Table::curve(bins, freedom),
            };
            let columns = first..first + table.values.ncols();
            encoder.covariates.push(Encoded { table, columns });
        }
        encoder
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
        for (rows, mut x) in rows.chunks(BLOCK).zip(x.axis_chunks_iter_mut(Axis(0), BLOCK)) {
            for (j, Encoded { table, columns }) in self.covariates.iter().enumerate() {
                let codes = view.bins(j).codes();
                for (values, column) in table.values.columns().into_iter().zip(columns.clone()) {
                    for (x, &row) in x.column_mut(column).iter_mut().zip(rows) {
                        *x = values[table.rows[usize::from(codes[row as usize])]];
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
    let normal_score = -upper_quantile(rank.clamp(OUTERMOST_RANK, 1.0 - OUTERMOST_RANK));
    0.5 + RANK_WEIGHT * (rank - 0.5) + NORMAL_SCORE_WEIGHT * normal_score
}

/// Splines of the stretched rank, with knots at evenly spaced ranks.
fn natural_spline(freedom: usize) -> NaturalSpline {
    let knots = (0..=freedom).map(|k| stretched(k as f64 / freedom as f64));
    NaturalSpline::new(knots).expect("stretching keeps the ranks in order")
}

/// Gram-Schmidt under the weights, against a constant too. Dependent columns are dropped, and rows
/// of zero weight become zero.
fn orthonormal(columns: &Array2<f64>, weights: Array1<f64>) -> Vec<Array1<f64>> {
    let weights = &weights / weights.sum();
    let inner = |a: &Array1<f64>, b: &Array1<f64>| (a * b).dot(&weights);
    let present = weights.mapv(|weight| f64::from(weight > 0.0));
    let mut basis = vec![present.clone()];
    for column in columns.columns() {
        let column = column.to_owned();
        let mut rest = &column * &present;
        basis.iter().for_each(|unit| rest.scaled_add(-inner(&rest, unit), unit));
        let square = inner(&rest, &rest);
        if square > DEPENDENT * inner(&column, &column) {
            basis.push(rest / square.sqrt());
        }
    }
    basis.split_off(1)
}
