//! The criterion `D(g)`: how far `y = F - (1 - g) u` is from rising within `[0, g]`.
//!
//! Points that PAVA pools at one `g` stay pooled at every smaller `g`, as that subtracts more of
//! the increasing `u`. So the sample is pooled once, at a `g` just above the root, and the search
//! runs on the far fewer blocks with no loss of accuracy.

use isotonic::{Block, Isotonic, Workspace};
use rayon::prelude::*;

/// Points pooled at a time. It is fixed, so that results cannot depend on the thread count.
const CHUNK: usize = 4096;
/// Points of the rough copy that says where to pool.
const ROUGH: usize = 256;
const MOST_STEPS: usize = 100;

/// `D` for a sample or for blocks of it.
#[derive(Debug, Clone, Default)]
pub(super) struct Criterion {
    /// For each point, its value under the null's distribution function.
    pub(super) u: Vec<f64>,
    /// For each point, the empirical distribution function.
    cdf: Vec<f64>,
    /// For each point, its share of the sample.
    pub(super) weights: Vec<f64>,
    /// The `g` at which the points were pooled into blocks.
    pooled_at: f64,
    /// The weighted sums of `r r`, `r u` and `u u` about the blocks' means, `r` being `y` there.
    scatter: [f64; 3],
    y: Vec<f64>,
    workspace: Workspace,
}

impl Criterion {
    /// The ascending sample itself or, if it is longer than `most`, that many quantiles of it.
    pub(super) fn thinned(sorted: &[f64], most: usize) -> Self {
        let (n, points) = (sorted.len(), sorted.len().min(most));
        let mut this = Self::default();
        for k in 0..points {
            let (start, end) = (k * n / points, (k + 1) * n / points);
            let middle = start.midpoint(end);
            this.u.push(sorted[middle]);
            this.cdf.push(rank(sorted, middle) as f64 / n as f64);
            this.weights.push((end - start) as f64 / n as f64);
        }
        this
    }

    /// The whole ascending sample, pooled so that `D` is exact up to a `g` where it is at most
    /// `target`. Returns a guess at the root too.
    pub(super) fn exact_to(sorted: &[f64], target: f64) -> (Self, f64) {
        let mut rough = Self::thinned(sorted, ROUGH);
        let guess = rough.root(target, 0.0);
        let safe = rough.root(0.5 * target, guess);
        let mut margin = 0.01;
        loop {
            let g = (safe + margin * (1.0 - safe)).min(1.0);
            let mut pooled = Self::pooled(sorted, g);
            if g == 1.0 || pooled.distance(g) <= target {
                return (pooled, guess);
            }
            margin *= 6.0;
        }
    }

    fn pooled(sorted: &[f64], g: f64) -> Self {
        let starts = (0..sorted.len()).into_par_iter().step_by(CHUNK).with_min_len(8);
        let pool = |scratch: &mut Self, start| scratch.pool_chunk(sorted, start, g);
        let chunks: Vec<Self> = starts.map_init(Self::default, pool).collect();
        let mut all = Self { pooled_at: g, ..Self::default() };
        for chunk in chunks {
            all.u.extend(chunk.u);
            all.cdf.extend(chunk.cdf);
            all.weights.extend(chunk.weights);
            all.scatter.iter_mut().zip(chunk.scatter).for_each(|(sum, part)| *sum += part);
        }
        all
    }

    /// The blocks of one chunk. `self` only lends its buffers.
    fn pool_chunk(&mut self, sorted: &[f64], start: usize, g: f64) -> Self {
        let u = &sorted[start..sorted.len().min(start + CHUNK)];
        let weight = 1.0 / sorted.len() as f64;
        self.y.resize(u.len(), 0.0);
        let (mut next, mut end) = (u[u.len() - 1], rank(sorted, start + u.len() - 1));
        for (i, (y, &u)) in self.y.iter_mut().zip(u).enumerate().rev() {
            end = if u == next { end } else { start + i + 1 };
            (*y, next) = (end as i64 as f64 * weight - (1.0 - g) * u, u);
        }
        let (mut chunk, mut from) = (Self::default(), 0);
        let [mut rr, mut ru, mut uu] = [0.0; 3];
        for block in increasing(&self.y, None, &mut self.workspace) {
            let (y, u) = (&self.y[from..block.end], &u[from..block.end]);
            let mean = u.iter().sum::<f64>() / block.weight;
            for (y, u) in y.iter().zip(u) {
                let (r, u) = (y - block.value, u - mean);
                (rr, ru, uu) = (rr + r * r, ru + r * u, uu + u * u);
            }
            chunk.u.push(mean);
            chunk.cdf.push(block.value + (1.0 - g) * mean);
            chunk.weights.push(block.weight * weight);
            from = block.end;
        }
        Self { scatter: [rr, ru, uu].map(|sum| sum * weight), ..chunk }
    }

    /// `y` at each point.
    pub(super) fn excess(&self, g: f64) -> impl Iterator<Item = f64> {
        self.cdf.iter().zip(&self.u).map(move |(cdf, u)| cdf - (1.0 - g) * u)
    }

    /// The rising sequence within `[0, g]` that is nearest to `y`.
    pub(super) fn projection(&mut self, g: f64) -> Vec<f64> {
        let (y, mut fit): (Vec<f64>, _) = (self.excess(g).collect(), Vec::new());
        for block in increasing(&y, Some(&self.weights), &mut self.workspace) {
            fit.resize(block.end, block.value.clamp(0.0, g));
        }
        fit
    }

    /// `D(g)`.
    pub(super) fn distance(&mut self, g: f64) -> f64 {
        self.distance_and_slope(g).0
    }

    fn distance_and_slope(&mut self, g: f64) -> (f64, f64) {
        let ([rr, ru, uu], shift) = (self.scatter, g - self.pooled_at);
        let (mut square, mut half_slope) = (rr + shift * (2.0 * ru + shift * uu), ru + shift * uu);
        let mut y = std::mem::take(&mut self.y);
        y.clear();
        y.extend(self.excess(g));
        self.y = y;
        let mut from = 0;
        for block in increasing(&self.y, Some(&self.weights), &mut self.workspace) {
            // A fit that is held at the upper bound moves with `g`.
            let (fit, held) = (block.value.clamp(0.0, g), f64::from(block.value > g));
            for point in from..block.end {
                let residual = self.y[point] - fit;
                square += self.weights[point] * residual * residual;
                half_slope += self.weights[point] * residual * (self.u[point] - held);
            }
            from = block.end;
        }
        let distance = square.max(0.0).sqrt();
        (distance, half_slope / distance)
    }

    /// The least `g` with `D(g) <= target`, by Newton's method from `start`.
    ///
    /// `D` is convex and falls, so one step lands at or below the root and the rest climb to it.
    pub(super) fn root(&mut self, target: f64, start: f64) -> f64 {
        let mut g = start;
        for _ in 0..MOST_STEPS {
            let (distance, slope) = self.distance_and_slope(g);
            let next = if slope < 0.0 { g + (target - distance) / slope } else { 0.0 };
            let next = next.clamp(0.0, 1.0);
            // The error is about squared at each step, so the next would be negligible.
            if next == g || (distance - target).abs() <= 1e-5 * target {
                return next;
            }
            g = next;
        }
        g
    }
}

/// How many of the ascending values are at most the one at `index`.
fn rank(sorted: &[f64], index: usize) -> usize {
    match sorted.get(index + 1) {
        Some(&next) if next == sorted[index] => sorted.partition_point(|&u| u <= next),
        _ => index + 1,
    }
}

fn increasing<'a>(y: &[f64], weights: Option<&[f64]>, workspace: &'a mut Workspace) -> &'a [Block] {
    let blocks = Isotonic::increasing().blocks(y, weights, workspace);
    blocks.expect("differences of probabilities are finite, and the weights positive")
}
