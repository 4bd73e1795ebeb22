//! The convex decreasing density, by Newton's method on an active set.

use mt_core::{PValues, Prob};
use ndarray::{Array1, Array2};

use crate::quadrature::{Bin, PLACE_BITS};
use crate::{Error, Stop, nonnegative};

/// The triangles end at 1/100, 2/100, ..., 1.
const KNOTS: usize = 100;
/// Bins of data between two knots, enough for the log density to be nearly quadratic over each.
const BINS_PER_CELL: usize = 8;
/// Far more than Newton's method needs; it only bounds the time.
const MOST_STEPS: usize = 200;
/// A component joins the fit if it would raise the mean log-likelihood faster than this.
const ENTRY_SLOPE: f64 = 1e-9;
/// The fit ends when none would raise it this fast. The gap to `ENTRY_SLOPE` lets the last step get there.
const CONVERGED_SLOPE: f64 = 100.0 * ENTRY_SLOPE;
/// A step is tried down to a billionth of its length, and may raise the loss by rounding error.
const MOST_HALVINGS: i32 = 30;
const ROUNDING: f64 = 1e-15;

/// The density of highest likelihood among mixtures of the uniform and the triangles
/// `2 max(t - p, 0) / t^2`, t = 0.01, ..., 1 (Langaas, Lindqvist and Ferkingstad 2005).
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ConvexDensity {
    /// The density at 0, 0.01, ..., 1. It is linear in between.
    heights: Array1<f64>,
    stop: Stop,
}

/// A weighted point that lies `along` the way from knot `cell` to the next.
struct Node {
    cell: usize,
    along: f64,
    share: f64,
}

impl Node {
    fn new(p: f64, share: f64) -> Self {
        let cell = ((p * KNOTS as f64) as usize).min(KNOTS - 1);
        Self { cell, along: p * KNOTS as f64 - cell as f64, share }
    }

    fn density(&self, heights: &Array1<f64>) -> f64 {
        heights[self.cell] * (1.0 - self.along) + heights[self.cell + 1] * self.along
    }
}

impl ConvexDensity {
    /// Fits the density.
    ///
    /// # Errors
    /// [`Error::TooFew`] if there is no p-value.
    pub fn fit(p: &PValues) -> Result<Self, Error> {
        if p.tested() == 0 {
            return Err(Error::TooFew { found: 0, needed: 1 });
        }
        let nodes = nodes(p);
        // Row 0 is the uniform and row k the triangle that ends at knot k.
        let components = Array2::from_shape_fn((KNOTS + 1, KNOTS + 1), |(k, knot)| match k {
            0 => 1.0,
            _ => (2 * KNOTS * k.saturating_sub(knot)) as f64 / (k * k) as f64,
        });
        // With the weights' sum added to the loss they need only be positive: it comes out as 1.
        let loss = |weights: &Array1<f64>| {
            let heights = weights.dot(&components);
            weights.sum()
                - nodes.iter().map(|node| node.share * node.density(&heights).ln()).sum::<f64>()
        };
        let mut weights = Array1::zeros(KNOTS + 1);
        weights[0] = 1.0;
        let mut stop = Stop::IterationLimit;
        for _ in 0..MOST_STEPS {
            let (score, hessian) = derivatives(&nodes, &weights.dot(&components), &components);
            // The gradient of the loss is `1 - score`.
            if score.iter().all(|&score| score < 1.0 + CONVERGED_SLOPE) {
                stop = Stop::Converged;
                break;
            }
            // Since `hessian weights = score`, this is the linear term of the loss's quadratic model.
            let linear = 2.0 * score - 1.0;
            let target = nonnegative::minimise(&hessian, &linear, weights.clone(), ENTRY_SLOPE);
            let step = target - &weights;
            let before = loss(&weights);
            let mut trials =
                (0..MOST_HALVINGS).map(|halvings| &weights + &step * 0.5_f64.powi(halvings));
            let Some(better) = trials.find(|trial| loss(trial) <= before + ROUNDING) else {
                stop = Stop::Stalled;
                break;
            };
            weights = &better / better.sum();
        }
        Ok(Self { heights: weights.dot(&components), stop })
    }

    /// The weight of the uniform, which is the density at 1.
    pub fn pi0(&self) -> f64 {
        self.heights[KNOTS]
    }

    /// The density at `p`, which is clamped to [0, 1].
    pub fn density(&self, p: f64) -> f64 {
        Node::new(p.clamp(0.0, 1.0), 0.0).density(&self.heights)
    }

    /// The local false discovery rate, `pi0 / f(p)`; 1 where the density is 0.
    pub fn lfdr(&self, p: Prob) -> f64 {
        (self.pi0() / self.density(p.value())).min(1.0)
    }

    /// Why the fit ended.
    pub fn stop(&self) -> Stop {
        self.stop
    }
}

fn nodes(p: &PValues) -> Vec<Node> {
    const BINS: usize = KNOTS * BINS_PER_CELL;
    const PLACES: i64 = (BINS as i64) << PLACE_BITS;
    let add = |bins: &mut Vec<Bin>, _, p: Prob| {
        let place = ((p.value() * PLACES as f64) as i64).min(PLACES - 1) as u64;
        bins[(place >> PLACE_BITS) as usize].add(place % (1 << PLACE_BITS));
    };
    let bins = p.tally(|| vec![Bin::default(); BINS], add, |bins, other| Bin::merge(bins, &other));
    let edge = |i: usize| i as f64 / BINS as f64;
    let nodes = bins.iter().enumerate().flat_map(|(i, bin)| bin.nodes(edge(i), edge(i + 1)));
    nodes.map(|(at, count)| Node::new(at, count / p.tested() as f64)).collect()
}

/// The gradient of the mean log-likelihood in the weights, and its Hessian with the sign changed.
fn derivatives(
    nodes: &[Node],
    heights: &Array1<f64>,
    components: &Array2<f64>,
) -> (Array1<f64>, Array2<f64>) {
    // In the heights the Hessian is tridiagonal.
    let mut gradient = Array1::<f64>::zeros(KNOTS + 1);
    let mut diagonal = gradient.clone();
    let mut beside = [0.0; KNOTS];
    for node in nodes {
        let density = node.density(heights);
        let (left, right) = ((1.0 - node.along) / density, node.along / density);
        gradient[node.cell] += node.share * left;
        gradient[node.cell + 1] += node.share * right;
        diagonal[node.cell] += node.share * left * left;
        diagonal[node.cell + 1] += node.share * right * right;
        beside[node.cell] += node.share * left * right;
    }
    let mut product = components * &diagonal;
    for (mut product, component) in product.rows_mut().into_iter().zip(components.rows()) {
        for (cell, beside) in beside.iter().enumerate() {
            product[cell] += beside * component[cell + 1];
            product[cell + 1] += beside * component[cell];
        }
    }
    (components.dot(&gradient), product.dot(&components.t()))
}
