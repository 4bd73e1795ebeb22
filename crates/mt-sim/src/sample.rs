use mt_core::{Null, Outcome, PValues};

/// One simulated family of tests.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The p-values.
    pub p: Vec<f64>,
    /// The truth.
    pub non_null: Vec<bool>,
    /// The side information.
    pub covariates: Vec<Column>,
    /// The true `P(null | p, covariates)` of each row, where the design gives one.
    pub lfdr: Option<Vec<f64>>,
    /// The normal estimates behind the p-values, where there are any.
    pub statistics: Option<Statistics>,
    /// `(parent, child)` pairs of rows, where the hypotheses form a tree or a DAG.
    pub edges: Option<Vec<(usize, usize)>>,
    /// The vector statistics behind the p-values, where there are any.
    pub vectors: Option<Vectors>,
}

/// A vector for each row, standard normal under the null.
#[derive(Debug, Clone, PartialEq)]
pub struct Vectors {
    /// The length of each vector.
    pub dimension: usize,
    /// The vectors, one after another.
    pub values: Vec<f64>,
}

/// A covariate.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// A value for each row.
    pub values: Values,
}

/// The values of a covariate.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Numbers.
    Numeric(Vec<f64>),
    /// Level codes, whose order means nothing.
    Categorical(Vec<u32>),
}

/// Estimates `z ~ N(theta, se^2)` and the hypothesis tested with them.
#[derive(Debug, Clone, PartialEq)]
pub struct Statistics {
    /// The estimates.
    pub z: Vec<f64>,
    /// Their standard errors.
    pub se: Vec<f64>,
    /// The null hypothesis.
    pub null: Null,
}

impl Column {
    /// A numeric covariate.
    pub fn numeric(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), values: Values::Numeric(values) }
    }

    /// A categorical covariate.
    pub fn categorical(name: impl Into<String>, codes: Vec<u32>) -> Self {
        Self { name: name.into(), values: Values::Categorical(codes) }
    }
}

impl Sample {
    /// The p-values as the statistical crates take them.
    ///
    /// # Panics
    /// If the scenario drew a value outside [0, 1].
    pub fn p_values(&self) -> PValues<'_> {
        PValues::new(&self.p[..]).expect("a scenario draws probabilities")
    }

    /// The numeric covariates, in order.
    pub fn coordinates(&self) -> Vec<&[f64]> {
        let numeric = self.covariates.iter().filter_map(|column| match &column.values {
            Values::Numeric(x) => Some(&x[..]),
            Values::Categorical(_) => None,
        });
        numeric.collect()
    }

    /// Scores a set of rejections against the truth.
    ///
    /// # Panics
    /// If `rejected` does not have an entry for each row.
    pub fn outcome(&self, rejected: &[bool]) -> Outcome {
        Outcome::new(rejected, &self.non_null).expect("one decision for each row")
    }

    /// The share of rows that are null.
    pub fn pi0(&self) -> f64 {
        self.non_null.iter().filter(|&&non_null| !non_null).count() as f64 / self.p.len() as f64
    }

    /// The Bayes oracle's q-values: the running mean of the sorted true local fdr
    /// (Sun and Cai 2007). Ties go by row order, which says nothing of the truth.
    pub fn oracle_q_values(&self) -> Option<Vec<f64>> {
        let lfdr = self.lfdr.as_ref()?;
        let mut ranked: Vec<(u64, usize)> = lfdr.iter().map(|l| l.to_bits()).zip(0..).collect();
        ranked.sort_unstable();
        let (mut q, mut sum) = (vec![0.0; lfdr.len()], 0.0);
        for (rank, &(_, row)) in ranked.iter().enumerate() {
            sum += lfdr[row];
            q[row] = sum / (rank + 1) as f64;
        }
        Some(q)
    }

    /// The Bayes oracle's rejections at level `alpha`.
    pub fn oracle(&self, alpha: f64) -> Option<Vec<bool>> {
        Some(self.oracle_q_values()?.into_iter().map(|q| q <= alpha).collect())
    }

    /// Room for `n` rows that come with a local fdr.
    pub(crate) fn with_capacity(n: usize) -> Self {
        Self {
            p: Vec::with_capacity(n),
            non_null: Vec::with_capacity(n),
            lfdr: Some(Vec::with_capacity(n)),
            ..Self::default()
        }
    }

    /// Adds a row that was non-null with probability `prior`, and whose p-value is `ratio` times
    /// as likely for a non-null as for a null.
    pub(crate) fn push(&mut self, p: f64, non_null: bool, prior: f64, ratio: f64) {
        self.p.push(p);
        self.non_null.push(non_null);
        if let Some(lfdr) = &mut self.lfdr {
            let (null, signal) = (1.0 - prior, prior * ratio.min(f64::MAX));
            lfdr.push(if null > 0.0 { null / (null + signal) } else { 0.0 });
        }
    }

    /// Attaches estimates whose standard error is 1.
    pub(crate) fn with_z(self, z: Vec<f64>, null: Null) -> Self {
        Self { statistics: Some(Statistics { se: vec![1.0; z.len()], z, null }), ..self }
    }
}
