/// The candidate set at one point of a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    /// The number of candidates.
    pub size: usize,
    /// The estimated false discovery proportion among them.
    pub fdp: f64,
}

/// The result of a run, for every level at once. The rejected sets are nested, and each keeps the shape.
#[derive(Debug, Clone)]
pub struct Fit {
    pub(crate) q: Vec<f64>,
    pub(crate) path: Vec<Step>,
    pub(crate) p_star: f64,
    pub(crate) shape: String,
    pub(crate) choices: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl Fit {
    /// For each row, the least level at which it is in the rejected set, or NaN if it was not tested.
    ///
    /// It describes the set, and is no evidence on the single row: the shape can take in a large p-value.
    pub fn q_values(&self) -> &[f64] {
        &self.q
    }

    /// Whether each row is rejected at level `alpha`, which must be below 1 for the shape to hold.
    pub fn rejected(&self, alpha: f64) -> Vec<bool> {
        self.q.iter().map(|&q| q <= alpha).collect()
    }

    /// The rows rejected at level `alpha`, in ascending order.
    pub fn discoveries(&self, alpha: f64) -> Vec<usize> {
        (0..self.q.len()).filter(|&row| self.q[row] <= alpha).collect()
    }

    /// The number of rejections at level `alpha`.
    pub fn count(&self, alpha: f64) -> usize {
        self.q.iter().filter(|&&q| q <= alpha).count()
    }

    /// The number of rows with a p-value.
    pub fn tested(&self) -> usize {
        self.count(1.0)
    }

    /// The size of the smallest set that the estimate lets this run reject at level `alpha`.
    pub fn smallest_answer(&self, alpha: f64) -> usize {
        (1.0 / (alpha * (1.0 - self.p_star)) - 1.0).ceil() as usize
    }

    /// The p-value above which a candidate counted as a null.
    pub fn p_star(&self) -> f64 {
        self.p_star
    }

    /// The shape in words, such as "convex region".
    pub fn shape(&self) -> &str {
        &self.shape
    }

    /// The set as it shrank, thinned to a step for each half percent of its size.
    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// What the run chose and why, a sentence each.
    pub fn choices(&self) -> &[String] {
        &self.choices
    }

    /// What the user should know about this input, a sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
