//! A second count of the false discoveries, which noise that all rows share cannot lower.
//!
//! Shared noise widens or narrows all the nulls of one experiment together. Wide nulls leave few
//! blue rows, which the textbook estimate reads as few nulls just when most of them are red. So this
//! count starts, as BH does, from the sum of every row's threshold, and believes in signals only
//! as far as very small p-values vouch for them. Wide nulls give few of those.

use super::probes::{Probe, probes};
use super::vouching::{null_share, signals_per_strong};
use crate::View;
use crate::guarantee::{Batch, Guard};
use crate::ranking::Round;
use crate::shared_noise::{MOST_THINNING, strong_limit};

/// The count is worked out at enough steps that it falls by no more than this factor between them.
const KNOT_RATIO: f64 = 2.0;

pub(super) struct SecondCount {
    rows: Vec<u32>,
    /// The nulls that each of those rows stands for, and its threshold.
    nulls: Vec<f64>,
    thresholds: Vec<f32>,
    /// The least count that the textbook estimate can give.
    negligible: f64,
    /// The factor by which this count exceeds the textbook's under one threshold for all.
    overall: f64,
    /// The greatest factor by which it may.
    cap: f64,
}

/// The guard for one batch.
pub(crate) struct Plan {
    pub guard: Guard,
    /// The score down to which each step lowers the thresholds.
    cuts: Vec<f32>,
    /// The thresholds after the last step.
    last: Vec<f32>,
}

impl Plan {
    pub(super) fn none() -> Self {
        Self { guard: Guard::NONE, cuts: Vec::new(), last: Vec::new() }
    }
}

impl SecondCount {
    /// From the first view of a run.
    pub fn new(view: &View) -> Self {
        let (zeta, red_limit) = (view.mask().zeta(), view.mask().red_limit());
        let by_blues = (1 + view.blue()) as f64 / (zeta * red_limit);
        let [least_by_top, most_by_top] = nulls_by_top(view);
        // Signal would thin out the p-values above the blue interval too. If it is hollow below
        // them, the blue rows prove nothing and check nothing, so this count must stand alone.
        let is_hollow = least_by_top > MOST_THINNING * by_blues;
        let vouches = if is_hollow { 1.0 } else { signals_per_strong(view) };
        let strong = strong_limit(view.mask());
        let probes = probes(view, strong as f32);
        let signals = |probe: &Probe| {
            f64::from(probe.small) - f64::from(probe.rows) * null_share(view, strong)
        };
        let nulls: Vec<f64> =
            probes.iter().map(|probe| f64::from(probe.rows) - vouches * signals(probe)).collect();

        let rows: f64 = probes.iter().map(|probe| f64::from(probe.rows)).sum();
        // One-sided nulls that share a shift leave the very largest p-values first.
        let scarcity = (rows / by_blues.min(most_by_top)).max(1.0);
        Self {
            rows: probes.iter().map(|probe| probe.row).collect(),
            thresholds: vec![red_limit as f32; probes.len()],
            negligible: zeta.recip(),
            overall: nulls.iter().sum::<f64>().min(rows) / by_blues,
            cap: if is_hollow { f64::INFINITY } else { MOST_THINNING * scarcity },
            nulls,
        }
    }

    /// Among correlated neighbours a whole patch can be red, so no lack of blues proves signal.
    pub fn lift_cap(&mut self) {
        self.cap = f64::INFINITY;
    }

    /// The guard where no row has a threshold of its own.
    pub fn first(&self) -> Guard {
        Guard { least: self.overall, ..Guard::NONE }
    }

    pub fn plan(&self, round: &Round, batch: &Batch) -> Plan {
        if matches!(round, Round::ByRow) || batch.scores.is_empty() {
            return Plan { guard: self.first(), ..Plan::none() };
        }
        // After a step the thresholds could fall to the next row's score without revealing it.
        let cuts: Vec<f32> = batch.scores[1..].iter().copied().chain([batch.next]).collect();
        let end = cuts.len() - 1;
        let last = self.lowered(round, cuts[end]);
        let mut counts = vec![0.0; cuts.len()];
        counts[end] = self.count(&last);
        if end > 0 {
            counts[0] = self.count(&self.lowered(round, cuts[0]));
            self.fill(round, &cuts, &mut counts);
        }
        Plan { guard: Guard { counts, least: 1.0, most: self.cap }, cuts, last }
    }

    /// Lowers the thresholds to where so many steps of a plan have left them.
    pub fn advance(&mut self, round: &Round, plan: Plan, steps: usize) {
        match plan.cuts[..steps.min(plan.cuts.len())].last() {
            None => {}
            Some(_) if steps == plan.cuts.len() => self.thresholds = plan.last,
            Some(&cut) => self.thresholds = self.lowered(round, cut),
        }
    }

    /// The counts between the first and the last, which are given. Their log is nearly linear in the score.
    fn fill(&self, round: &Round, cuts: &[f32], counts: &mut [f64]) {
        let end = cuts.len() - 1;
        let [high, low] = [counts[0], counts[end]].map(|count| count.max(self.negligible));
        let span = cuts[0] - cuts[end];
        if end > 1 && high > KNOT_RATIO * low {
            let middle = cuts.partition_point(|&cut| cut > cuts[0] - 0.5 * span).clamp(1, end - 1);
            counts[middle] = self.count(&self.lowered(round, cuts[middle]));
            self.fill(round, &cuts[..=middle], &mut counts[..=middle]);
            return self.fill(round, &cuts[middle..], &mut counts[middle..]);
        }
        let fall = (low / high).ln();
        for step in 1..end {
            let along = if span.is_normal() { (cuts[0] - cuts[step]) / span } else { 0.0 };
            counts[step] = high * (fall * f64::from(along)).exp();
        }
    }

    fn lowered(&self, round: &Round, cut: f32) -> Vec<f32> {
        let lower = |(&row, &limit): (&u32, &f32)| round.threshold(row as usize, cut, limit);
        self.rows.iter().zip(&self.thresholds).map(lower).collect()
    }

    /// The expected number of nulls under the thresholds.
    fn count(&self, thresholds: &[f32]) -> f64 {
        self.nulls.iter().zip(thresholds).map(|(nulls, &s)| nulls * f64::from(s)).sum()
    }
}

/// The number of nulls, as the p-values above the blue interval give it: two standard errors down and up.
fn nulls_by_top(view: &View) -> [f64; 2] {
    let top = view.mask().blue_interval().1;
    let above = view.shown().iter().filter(|&&shown| f64::from(shown) > top).count() as f64;
    [-1.0, 1.0].map(|by| (above.sqrt() + by).max(0.0).powi(2) / (1.0 - top))
}
