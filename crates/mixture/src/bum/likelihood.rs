//! The likelihood of `f(p) = w + (1 - w) a p^(a - 1)`, in terms of `x = -ln p`.

use std::f64::consts::LN_2;

use mt_core::{PValues, Prob};

use crate::quadrature::{Bin, PLACE_BITS};

/// An `f64`'s bits from here up number its bin, which makes eight bins to a factor of two.
const SHIFT: u32 = 49;
/// Each table covers this many bins, or 40 factors of two.
const BINS: usize = 320;
/// P-values from here up are binned as they are, and smaller ones on `x`.
const SMALL: f64 = 1.0 / (1_u64 << 39) as f64;
/// The second table starts at the power of two below `-ln SMALL`, and ends within its 40 factors.
const LEAST_X: f64 = 16.0;
const MOST_X: f64 = 1e13;
/// The search for the best weight ends when a Newton step would add less than this to twice the
/// log-likelihood, or after as many steps as bisection could use.
const WEIGHT_TOLERANCE: f64 = 1e-8;
const MOST_WEIGHT_STEPS: usize = 50;

/// Bins of equal relative width, read off the bits of a number.
struct Table {
    origin: u64,
    bins: Vec<Bin>,
}

impl Table {
    fn starting_at(low: f64) -> Self {
        Self { origin: low.to_bits(), bins: vec![Bin::default(); BINS] }
    }

    #[inline]
    fn add(&mut self, value: f64) {
        let bits = value.to_bits() - self.origin;
        self.bins[(bits >> SHIFT) as usize].add((bits >> (SHIFT - PLACE_BITS)) % (1 << PLACE_BITS));
    }

    fn nodes(&self) -> impl Iterator<Item = (f64, f64)> {
        let edge = |i: u64| f64::from_bits(self.origin + (i << SHIFT));
        self.bins.iter().zip(0..).flat_map(move |(bin, i)| bin.nodes(edge(i), edge(i + 1)))
    }
}

/// The two components' densities at one point, both divided by `exp(ln_scale)` against overflow.
#[derive(Clone, Copy)]
pub(super) struct Components {
    pub(super) uniform: f64,
    pub(super) beta: f64,
    pub(super) ln_scale: f64,
}

impl Components {
    #[inline]
    pub(super) fn at(x: f64, a: f64) -> Self {
        let ln_scale = (1.0 - a) * x;
        Self { uniform: (-ln_scale).exp(), beta: a, ln_scale }
    }

    #[inline]
    pub(super) fn mixed(self, w: f64) -> f64 {
        w * self.uniform + (1.0 - w) * self.beta
    }
}

/// The derivatives of the log-likelihood in `w` and `a`.
#[derive(Default)]
pub(super) struct Derivatives {
    pub score_w: f64,
    pub score_a: f64,
    /// The observed information.
    pub ww: f64,
    pub wa: f64,
    pub aa: f64,
}

/// The p-values counted in bins.
struct Tally {
    /// Those from [`SMALL`] up.
    plain: Table,
    /// The `x` of smaller ones.
    logs: Table,
    zeros: usize,
}

/// A sample, reduced to a few hundred weighted values of `x`.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Likelihood {
    /// Each `x`, and how many p-values it stands for.
    nodes: Vec<(f64, f64)>,
    pub(super) n: f64,
    pub(super) zeros: usize,
}

impl Likelihood {
    /// A zero would make the likelihood infinite, so it counts as half the least of `1 / n` and
    /// the other values.
    pub(super) fn new(p: &PValues) -> Self {
        let Tally { plain, logs, zeros } = p.tally(
            || Tally {
                plain: Table::starting_at(SMALL),
                logs: Table::starting_at(LEAST_X),
                zeros: 0,
            },
            |tally, _, p| match p.value() {
                value if value >= SMALL => tally.plain.add(value),
                _ if p == Prob::ZERO => tally.zeros += 1,
                _ => tally.logs.add((-p.ln()).min(MOST_X)),
            },
            |tally, other| {
                Bin::merge(&mut tally.plain.bins, &other.plain.bins);
                Bin::merge(&mut tally.logs.bins, &other.logs.bins);
                tally.zeros += other.zeros;
            },
        );
        let n = p.tested() as f64;
        let nodes = plain.nodes().map(|(p, count)| (-p.ln(), count)).chain(logs.nodes()).collect();
        let mut this = Self { nodes, n, zeros };
        if zeros > 0 {
            this.nodes.push((this.largest().max(n.ln()) + LN_2, zeros as f64));
        }
        this
    }

    /// The largest `x`, but at least `ln 2`.
    pub(super) fn largest(&self) -> f64 {
        self.nodes.iter().fold(LN_2, |most, &(x, _)| x.max(most))
    }

    /// The best `a` when `w = 0`.
    pub(super) fn pure_beta(&self) -> f64 {
        self.n / self.nodes.iter().map(|(x, count)| count * x).sum::<f64>().abs()
    }

    /// The log-likelihood, which is 0 for the uniform.
    pub(super) fn ln(&self, w: f64, a: f64) -> f64 {
        if w >= 1.0 {
            return 0.0;
        }
        let term = |&(x, count): &(f64, f64)| {
            let at = Components::at(x, a);
            count * (at.ln_scale + at.mixed(w).ln())
        };
        self.nodes.iter().map(term).sum()
    }

    pub(super) fn derivatives(&self, w: f64, a: f64) -> Derivatives {
        let mut sums = Derivatives::default();
        for &(x, count) in &self.nodes {
            let at = Components::at(x, a);
            let f = at.mixed(w);
            let beta = at.beta / f;
            let beta_score = 1.0 / a - x;
            let dw = at.uniform / f - beta;
            let da = (1.0 - w) * beta * beta_score;
            let daa = (1.0 - w) * beta * (beta_score * beta_score - 1.0 / (a * a));
            sums.score_w += count * dw;
            sums.score_a += count * da;
            sums.ww += count * dw * dw;
            sums.wa += count * (dw * da + beta * beta_score);
            sums.aa += count * (da * da - daa);
        }
        sums
    }

    /// The next `(w, a)` of the EM algorithm.
    pub(super) fn em_step(&self, w: f64, a: f64) -> (f64, f64) {
        let (mut signal, mut signal_x) = (0.0, 0.0);
        for &(x, count) in &self.nodes {
            let at = Components::at(x, a);
            let r = count * (1.0 - w) * at.beta / at.mixed(w);
            signal += r;
            signal_x += r * x;
        }
        (1.0 - signal / self.n, (signal / signal_x).min(1.0))
    }

    /// The best `w` in [0, 1] for one `a`, to a few digits. The log-likelihood is concave in it.
    pub(super) fn best_weight(&self, a: f64) -> f64 {
        let nodes: Vec<_> =
            self.nodes.iter().map(|&(x, count)| (Components::at(x, a), count)).collect();
        let score_and_information = |w: f64| {
            nodes.iter().fold((0.0, 0.0), |(score, information), (at, count)| {
                let dw = (at.uniform - at.beta) / at.mixed(w);
                (score + count * dw, information + count * dw * dw)
            })
        };
        if score_and_information(1.0).0 >= 0.0 {
            return 1.0;
        } else if score_and_information(0.0).0 <= 0.0 {
            return 0.0;
        }
        // Newton's method, with bisection wherever that would leave the bracket.
        let (mut low, mut high) = (0.0, 1.0);
        let mut w = 0.5;
        for _ in 0..MOST_WEIGHT_STEPS {
            let (score, information) = score_and_information(w);
            if score * score < WEIGHT_TOLERANCE * information {
                break;
            }
            if score > 0.0 {
                low = w;
            } else {
                high = w;
            }
            let newton = w + score / information;
            w = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        w
    }
}
