mod binning;
mod tree;

use ndarray::{Array1, ArrayView2};
use rayon::prelude::*;

use self::binning::{Binning, encode};
use self::tree::{CHUNK, Grower, Pair, Tree};
use crate::data::Data;
use crate::estimator::{linfa_fit, linfa_predict};
use crate::loss::differentiate;
use crate::{Error, Loss};

/// The longest Newton step of a leaf on a log or logit scale. A leaf with next to no curvature asks
/// for a huge one, and the quadratic model is worthless beyond a factor of `e^4`, about 50.
const LONGEST_STEP: f64 = 4.0;
/// Rows predicted by one task.
const BLOCK: usize = 4096;

/// Gradient-boosted trees on binned features, with Newton leaf values.
///
/// A feature may be missing (NaN) or categorical. `fit_with` adds trees to an earlier model.
///
/// ```
/// use mt_learn::ndarray::array;
/// use mt_learn::prelude::*;
/// use mt_learn::{Boost, Loss};
///
/// let data = Dataset::new(array![[1.0], [2.0], [f64::NAN]], array![0.1, 0.1, 0.9]);
/// let model = Boost::new(Loss::Logistic).fit(&data.with_weights(array![500., 500., 500.]))?;
/// assert!((model.predict(&array![[f64::NAN]])[0] - 0.9).abs() < 1e-3);
/// # Ok::<(), mt_learn::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Boost {
    loss: Loss,
    trees: usize,
    learning_rate: f64,
    max_leaves: usize,
    max_depth: usize,
    bins: usize,
    min_leaf_weight: f64,
    min_gain: f64,
    ridge: f64,
    categorical: Vec<usize>,
}

impl Boost {
    /// A hundred trees of at most 31 leaves, at a learning rate of 0.1.
    pub fn new(loss: Loss) -> Self {
        Self {
            loss,
            trees: 100,
            learning_rate: 0.1,
            max_leaves: 31,
            max_depth: usize::MAX,
            bins: 255,
            min_leaf_weight: 5.0,
            min_gain: 0.0,
            ridge: 1.0,
            categorical: Vec::new(),
        }
    }

    /// Sets the number of trees to add. Fewer are added if one finds no split.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// Sets the share of each tree's Newton step that is taken.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// Limits the leaves of a tree.
    pub fn max_leaves(self, max_leaves: usize) -> Self {
        Self { max_leaves, ..self }
    }

    /// Limits the depth of a tree, and so the order of interactions.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Sets the most bins of a numeric feature, from 2 to 255 (255).
    pub fn bins(self, bins: usize) -> Self {
        Self { bins, ..self }
    }

    /// Sets the least sum of weighted Hessians in a leaf (5).
    pub fn min_leaf_weight(self, min_leaf_weight: f64) -> Self {
        Self { min_leaf_weight, ..self }
    }

    /// Sets the least fall in the loss for which a leaf is split (0).
    pub fn min_gain(self, min_gain: f64) -> Self {
        Self { min_gain, ..self }
    }

    /// Sets the ridge penalty on leaf values (1).
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Names the columns that hold level codes, from 0 to 254.
    pub fn categorical(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { categorical: columns.into_iter().collect(), ..self }
    }

    fn check(&self, data: &Data) -> Result<(), Error> {
        let (rate, columns) = (self.learning_rate, data.x.ncols());
        Error::unless(
            rate > 0.0 && rate <= 1.0,
            "the learning rate",
            rate,
            "above 0 and at most 1",
        )?;
        let bins = self.bins;
        Error::unless((2..=255).contains(&bins), "the bin count", bins as f64, "from 2 to 255")?;
        Error::unless(columns > 0, "the column count", 0.0, "at least 1")?;
        Error::unless(self.max_depth > 0, "the depth", 0.0, "at least 1")?;
        let rows = data.y.len();
        Error::unless(u32::try_from(rows).is_ok(), "the row count", rows as f64, "below 2^32")?;
        Error::unless_non_negative("the least leaf weight", self.min_leaf_weight)?;
        Error::unless_non_negative("the least gain", self.min_gain)?;
        Error::unless_non_negative("the ridge penalty", self.ridge)?;
        if self.loss == Loss::GammaInverse {
            return Err(Error::Loss(self.loss));
        }
        data.check_targets(self.loss)
    }

    /// The Newton step, which on a log or logit scale is trusted only so far.
    fn leaf_value(&self, [gradient, hessian]: Pair) -> f64 {
        let step = -gradient / (hessian + self.ridge).max(f64::MIN_POSITIVE);
        let longest = if self.loss == Loss::Squared { f64::INFINITY } else { LONGEST_STEP };
        self.learning_rate * step.clamp(-longest, longest)
    }

    fn train(&self, data: &Data, start: Option<FittedBoost>) -> Result<FittedBoost, Error> {
        self.check(data)?;
        let mut model = match start {
            Some(model) if model.loss == self.loss && model.columns() == data.x.ncols() => model,
            Some(_) => return Err(Error::Start),
            None => FittedBoost {
                loss: self.loss,
                binnings: Binning::of_columns(data, &self.categorical, self.bins)?,
                base: self.loss.link(data.mean()),
                trees: Vec::new(),
                gains: vec![0.0; data.x.ncols()],
            },
        };
        let codes = encode(&model.binnings, data.x.view(), |_| true);
        let mut eta = model.eta(&codes);
        let mut grower = Grower::new(self, &model.binnings, &codes);
        let mut pairs = vec![[0.0; 2]; eta.len()];
        for _ in 0..self.trees {
            pairs.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, pairs)| {
                let rows =
                    [&data.y[..], &data.weights, &eta].map(|values| &values[chunk * CHUNK..]);
                differentiate(self.loss, rows, pairs);
            });
            let tree = grower.grow(&pairs, &mut eta, &mut model.gains);
            if let Some(value) = tree.constant() {
                // With no split left, only the level can improve: take the whole step.
                model.base += value / self.learning_rate;
                break;
            }
            model.trees.push(tree);
        }
        Ok(model)
    }
}

linfa_fit!(Boost => FittedBoost);
linfa_predict!(FittedBoost);

/// A fitted [`Boost`].
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FittedBoost {
    loss: Loss,
    binnings: Vec<Binning>,
    base: f64,
    trees: Vec<Tree>,
    gains: Vec<f64>,
}

impl FittedBoost {
    /// The number of trees.
    pub fn trees(&self) -> usize {
        self.trees.len()
    }

    /// For each column, the total gain of its splits.
    pub fn importance(&self) -> &[f64] {
        &self.gains
    }

    fn eta(&self, codes: &[u8]) -> Vec<f64> {
        let features = self.binnings.len();
        let mut eta = vec![self.base; codes.len() / features];
        eta.par_chunks_mut(BLOCK).zip(codes.par_chunks(BLOCK * features)).for_each(
            |(eta, codes)| {
                self.trees.iter().for_each(|tree| tree.add_to(codes, features, eta));
            },
        );
        eta
    }

    fn columns(&self) -> usize {
        self.binnings.len()
    }

    fn means(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let codes = encode(&self.binnings, x, |column| self.gains[column] > 0.0);
        self.eta(&codes).into_iter().map(|eta| self.loss.mean(eta)).collect()
    }
}
