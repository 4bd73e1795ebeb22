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
/// The first and last `x` of the second table.
const X_RANGE: (f64, f64) = (16.0, 1e13);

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

/// A sample, reduced to a few hundred weighted values of `x`.
#[derive(Debug, Clone)]
pub(super) struct Likelihood {
    nodes: Vec<(f64, f64)>,
    pub(super) n: f64,
    pub(super) zeros: usize,
}

impl Likelihood {
    /// A zero would make the likelihood infinite, so it counts as half the least of `1 / n` and
    /// the other values.
    pub(super) fn new(p: &PValues) -> Self {
        let (plain, logs, zeros) = p.tally(
            || (Table::starting_at(SMALL), Table::starting_at(X_RANGE.0), 0),
            |(plain, logs, zeros), _, p| match p.value() {
                value if value >= SMALL => plain.add(value),
                _ if p == Prob::ZERO => *zeros += 1,
                _ => logs.add((-p.ln()).min(X_RANGE.1)),
            },
            |(plain, logs, zeros), other| {
                Bin::merge(&mut plain.bins, &other.0.bins);
                Bin::merge(&mut logs.bins, &other.1.bins);
                *zeros += other.2;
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
        self.nodes.iter().fold(LN_2, |most, node| node.0.max(most))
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

    /// The gradient in `(w, a)`, and the observed information `[ww, wa, aa]`.
    pub(super) fn derivatives(&self, w: f64, a: f64) -> ([f64; 2], [f64; 3]) {
        let (mut gradient, mut information) = ([0.0; 2], [0.0; 3]);
        for &(x, count) in &self.nodes {
            let at = Components::at(x, a);
            let f = at.mixed(w);
            let (beta, score) = (at.beta / f, 1.0 / a - x);
            let (dw, da) = (at.uniform / f - beta, (1.0 - w) * beta * score);
            gradient[0] += count * dw;
            gradient[1] += count * da;
            information[0] += count * dw * dw;
            information[1] += count * (dw * da + beta * score);
            information[2] +=
                count * (da * da - (1.0 - w) * beta * (score * score - 1.0 / (a * a)));
        }
        (gradient, information)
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
        let slope_and_bend = |w: f64| {
            nodes.iter().fold((0.0, 0.0), |(slope, bend), (at, count)| {
                let dw = (at.uniform - at.beta) / at.mixed(w);
                (slope + count * dw, bend + count * dw * dw)
            })
        };
        if slope_and_bend(1.0).0 >= 0.0 {
            return 1.0;
        } else if slope_and_bend(0.0).0 <= 0.0 {
            return 0.0;
        }
        let (mut low, mut w, mut high) = (0.0, 0.5, 1.0);
        for _ in 0..50 {
            let (slope, bend) = slope_and_bend(w);
            if slope * slope < 1e-8 * bend {
                break;
            }
            *(if slope > 0.0 { &mut low } else { &mut high }) = w;
            let newton = w + slope / bend;
            w = if low < newton && newton < high { newton } else { 0.5 * (low + high) };
        }
        w
    }
}
