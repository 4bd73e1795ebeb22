//! Predicts a run's true discoveries from a fitted model.

use crate::auto::components::{
    MODERATE, STRONG, UNIFORM, WEAK, Weights, between, cdf, dot, nulls, signals, times,
};
use crate::auto::{Model, Observations};
use crate::guarantee::BLUE_LENGTH;
use crate::shared_noise::MOST_THINNING;

/// The strata along the model's line, each with a threshold of its own.
const STRATA: usize = 20;
/// Beside the second count, a chance excess of blue rows costs discoveries and a chance lack of them
/// gains none. The loss is about that of this many standard deviations more blue rows. Without it
/// the stretch is too small, and the designs lose 6% of their power at 0.01.
const BLUE_DEVIATIONS: f64 = 0.8;
/// A run cannot stop unless it may leave one blue row, the added one. If it may leave `b` on average,
/// it stops with odds of about `b^3` over this. Without it, lists of 100 lose up to 5% of their power.
const FEW_BLUES: f64 = 0.8;
/// The fold says little about how strong the signals are. A second forecast moves this share of the
/// weak and of the moderate ones up a component, or `rank-sum` would lose 5% of its power.
const UPGRADED: f64 = 0.5;
/// It also counts the signals only to within about `sqrt(n)`. That forecast takes so many nulls for
/// strong signals, up to this share.
const MOST_MISCOUNTED: f64 = 0.25;
/// And it blurs where they lie. A third forecast sharpens the contrast in the strata's shares of
/// nulls by this power, or the estrogen and DTI cases would lose up to a third of their discoveries.
const SHARPENING: i32 = 6;

/// Makes forecasts from a model of the finest fold.
pub(super) struct Forecaster<'a> {
    model: &'a Model,
    /// The edges of the classes, over the widest red interval, and each component's distribution function there.
    edges: Vec<f64>,
    cdfs: Vec<Weights>,
    blue_deviations: f64,
}

impl<'a> Forecaster<'a> {
    pub fn new(model: &'a Model, seen: &Observations) -> Self {
        let edges = &model.classes.edges;
        let covering = edges.partition_point(|&edge| f64::from(edge) < BLUE_LENGTH) + 1;
        let edges: Vec<f64> = edges[..covering].iter().map(|&edge| edge.into()).collect();
        let cdfs = edges.iter().map(|&p| cdf(seen.mask, p)).collect();
        let blue_deviations = if seen.assume_independent { 0.0 } else { BLUE_DEVIATIONS };
        Self { model, edges, cdfs, blue_deviations }
    }

    /// The forecast of the fit, and then of two others that the finest fold can hardly tell from it.
    pub fn plausible(&self) -> [Forecast; 3] {
        let fitted = self.strata(STRATA);
        [&fitted, &stronger(&fitted), &sharper(&fitted)].map(|strata| self.forecast(strata))
    }

    pub fn without_covariates(&self) -> Forecast {
        self.forecast(&self.strata(1))
    }

    /// The expected rows of each component in each stratum, less the weak signals that the second
    /// count will doubt. With them, the designs lose 9% of their power at 0.01.
    fn strata(&self, most: usize) -> Vec<Weights> {
        self.model.strata(most, MOST_THINNING)
    }

    fn forecast(&self, strata: &[Weights]) -> Forecast {
        let blue_density = &self.model.classes.blue[0];
        let intervals = || self.edges.array_windows().zip(self.cdfs.array_windows());
        let mut pieces = Vec::new();
        for expected in strata {
            for (&[from, to], [below_from, below_to]) in intervals() {
                let rows = times(expected, &between(below_from, below_to));
                pieces.push(Piece {
                    from,
                    to,
                    rows: rows.iter().sum(),
                    signals: signals(&rows),
                    counted_false: dot(expected, blue_density) * (to - from),
                });
            }
        }
        let fdp = |piece: &Piece| piece.counted_false / piece.rows;
        pieces.sort_by(|a, b| fdp(a).total_cmp(&fdp(b)));
        Forecast { pieces, blue_deviations: self.blue_deviations }
    }
}

fn stronger(strata: &[Weights]) -> Vec<Weights> {
    let rows: f64 = strata.iter().flatten().sum();
    let miscounted = rows.sqrt().recip().min(MOST_MISCOUNTED);
    let strengthen = |&(mut expected): &Weights| {
        shift(&mut expected, MODERATE, STRONG, UPGRADED);
        shift(&mut expected, WEAK, MODERATE, UPGRADED);
        shift(&mut expected, UNIFORM, STRONG, miscounted);
        expected
    };
    strata.iter().map(strengthen).collect()
}

fn sharper(strata: &[Weights]) -> Vec<Weights> {
    let null_share = |expected: &Weights| nulls(expected) / expected.iter().sum::<f64>();
    let highest = strata.iter().map(null_share).fold(0.0, f64::max);
    let sharpen = |&(mut expected): &Weights| {
        let kept = (null_share(&expected) / highest).powi(SHARPENING);
        expected[..WEAK].iter_mut().for_each(|nulls| *nulls *= kept);
        shift(&mut expected, WEAK, MODERATE, UPGRADED);
        expected
    };
    strata.iter().map(sharpen).collect()
}

/// Moves a share of one component's rows to another.
fn shift(expected: &mut Weights, from: usize, to: usize, share: f64) {
    let moved = share * expected[from];
    expected[from] -= moved;
    expected[to] += moved;
}

/// The rows of one stratum that are expected in one interval of p.
struct Piece {
    from: f64,
    to: f64,
    rows: f64,
    signals: f64,
    /// The false discoveries that the blue count will put down to it.
    counted_false: f64,
}

/// The expected rows under some thresholds.
#[derive(Default)]
struct Rejected {
    rows: f64,
    signals: f64,
}

pub(super) struct Forecast {
    /// In the order in which the best thresholds take them in.
    pieces: Vec<Piece>,
    blue_deviations: f64,
}

impl Forecast {
    /// The true discoveries at a level if FDP were estimated exactly, under the widest red interval.
    pub fn ideal(&self, alpha: f64) -> f64 {
        self.rejected(BLUE_LENGTH, alpha).signals
    }

    /// The true discoveries expected at a level, with `zeta` blue rows for each false one.
    pub fn true_discoveries(&self, zeta: u8, alpha: f64) -> f64 {
        let zeta = f64::from(zeta);
        let red_limit = BLUE_LENGTH / zeta;
        // The blue rows that the run may leave. The added one and chance take their part of the level.
        let blues = alpha * zeta * self.rejected(red_limit, alpha).rows;
        let usable = blues / (blues + 1.0 + self.blue_deviations * blues.sqrt());
        let chance_to_stop = 1.0 / (1.0 + FEW_BLUES / blues.powi(3));
        chance_to_stop * self.rejected(red_limit, usable * alpha).signals
    }

    /// Under the best thresholds up to `red_limit` whose expected FDP is `alpha`.
    fn rejected(&self, red_limit: f64, alpha: f64) -> Rejected {
        let mut rejected = Rejected::default();
        // The false discoveries that the level still allows.
        let mut slack = 0.0;
        for piece in self.pieces.iter().filter(|piece| piece.from < red_limit) {
            let inside = ((red_limit - piece.from) / (piece.to - piece.from)).min(1.0);
            let cost = piece.counted_false - alpha * piece.rows;
            let share = if cost * inside > slack { slack / cost } else { inside };
            rejected.rows += share * piece.rows;
            rejected.signals += share * piece.signals;
            slack -= share * cost;
            if share < inside {
                break;
            }
        }
        rejected
    }
}
