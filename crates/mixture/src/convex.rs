//! The convex decreasing density, by Newton's method on an active set.

use linfa_linalg::cholesky::SolveCInplace;
use mt_core::{PValues, Prob};
use ndarray::{Array1, Array2, Axis};

use crate::quadrature::{Bin, PLACE_BITS};
use crate::{Error, Stop};

/// The triangles end at 1/100, 2/100, ..., 1.
const KNOTS: usize = 100;
/// Bins of data between two knots.
const BINS_PER_CELL: usize = 8;
const MOST_STEPS: usize = 200;
/// A component joins the fit if it would raise the mean log-likelihood faster than this.
const WORTHWHILE: f64 = 1e-9;

/// The density of highest likelihood among mixtures of the uniform and the triangles
/// `2 max(t - p, 0) / t^2`, t = 0.01, ..., 1 (Langaas, Lindqvist and Ferkingstad 2005).
#[derive(Debug, Clone)]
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
            let (pull, hessian) = derivatives(&nodes, &weights.dot(&components), &components);
            if pull.iter().all(|&pull| pull < 1.0 + 100.0 * WORTHWHILE) {
                stop = Stop::Converged;
                break;
            }
            let step = least_positive(&hessian, &(2.0 * pull - 1.0), weights.clone()) - &weights;
            let before = loss(&weights);
            let mut trials = (0..30).map(|halvings| &weights + &step * 0.5_f64.powi(halvings));
            let Some(better) = trials.find(|trial| loss(trial) <= before + 1e-15) else {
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
    let (mut diagonal, mut beside) = (gradient.clone(), [0.0; KNOTS]);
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

/// Minimises `x' H x / 2 - b' x` over `x >= 0`, from a feasible `x` (Lawson and Hanson 1974).
fn least_positive(hessian: &Array2<f64>, b: &Array1<f64>, mut x: Array1<f64>) -> Array1<f64> {
    let mut active: Vec<usize> = (0..x.len()).filter(|&k| x[k] > 0.0).collect();
    for _ in 0..4 * KNOTS {
        // The ridge is for samples with fewer distinct values than components.
        let mut system = hessian.select(Axis(0), &active).select(Axis(1), &active);
        system.diag_mut().mapv_inplace(|h| h * (1.0 + 1e-11) + 1e-14);
        let right = b.select(Axis(0), &active).insert_axis(Axis(1));
        let Ok(solution) = system.solvec_into(right) else { break };
        let blocking = active.iter().zip(&solution).filter(|&(_, &to)| to <= 0.0);
        let blocked =
            blocking.map(|(&k, to)| (x[k] / (x[k] - to), k)).min_by(|a, b| a.0.total_cmp(&b.0));
        let reach = blocked.map_or(1.0, |(reach, _)| reach.max(0.0));
        active
            .iter()
            .zip(&solution)
            .for_each(|(&k, to)| x[k] = (x[k] + reach * (to - x[k])).max(0.0));
        if let Some((_, k)) = blocked {
            x[k] = 0.0;
            active.retain(|&other| other != k);
            continue;
        }
        let mut gain = b.clone();
        active.iter().for_each(|&k| gain.scaled_add(-x[k], &hessian.row(k)));
        match (0..x.len()).filter(|&k| x[k] == 0.0).max_by(|&j, &k| gain[j].total_cmp(&gain[k])) {
            Some(k) if gain[k] > WORTHWHILE => active.push(k),
            _ => break,
        }
    }
    x
}
