//! The moments of a run that the slider stops at.

use adapt::{Fit, Step};

/// About how many frames there are.
const FRAMES: usize = 20;

/// A moment of the run.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The step of the path at or just before it.
    pub step: usize,
    pub red: usize,
    pub blue: usize,
    pub fdp: f64,
}

impl Frame {
    fn at(fit: &Fit, step: usize) -> Self {
        let at = fit.path()[step];
        Self { step, red: at.red, blue: at.blue, fdp: at.fdp }
    }

    pub fn hidden(self) -> usize {
        self.red + self.blue
    }
}

/// Frames whose hidden sets shrink by equal factors, and which of them ends the run at `alpha`.
/// With no discoveries, that is the one with the least estimate.
pub fn frames(fit: &Fit, alpha: f64) -> (Vec<Frame>, usize) {
    let path = fit.path();
    let hidden = |step: usize| (path[step].red + path[step].blue).max(1) as f64;
    let factor = (hidden(path.len() - 1) / hidden(0)).powf(1.0 / FRAMES as f64);
    let mut frames = vec![Frame::at(fit, 0)];
    for step in 1..path.len() {
        if hidden(step) <= factor * frames[frames.len() - 1].hidden() as f64 {
            frames.push(Frame::at(fit, step));
        }
    }
    let least = (0..path.len()).min_by(|&a, &b| path[a].fdp.total_cmp(&path[b].fdp));
    let end = stop(fit, alpha).unwrap_or_else(|| Frame::at(fit, least.unwrap_or(0)));
    frames.retain(|frame| frame.hidden() != end.hidden());
    let at = frames.partition_point(|frame| frame.hidden() > end.hidden());
    frames.insert(at, end);
    (frames, at)
}

/// The moment whose red rows are the discoveries. The path may pass over it.
fn stop(fit: &Fit, alpha: f64) -> Option<Frame> {
    let Step { red, blue, fdp, .. } = fit.stop(alpha)?;
    let step =
        fit.path().partition_point(|step| step.red + step.blue >= red + blue).saturating_sub(1);
    Some(Frame { step, red, blue, fdp })
}

/// Whether a masked row lies in the red interval.
pub fn is_red(fit: &Fit, rank: usize) -> bool {
    fit.masked_row(rank).1 as f32 <= fit.mask().red_limit() as f32
}

/// The value that a masked row showed.
pub fn masked(fit: &Fit, rank: usize) -> f64 {
    // Single precision may have moved the p-value just outside its interval.
    fit.mask().fold(fit.masked_row(rank).1).unwrap_or(fit.mask().red_limit())
}

/// Whether the thresholds account for most of the rows revealed.
pub fn follows_a_threshold(fit: &Fit) -> bool {
    let (path, last) = (fit.path(), fit.path().len() - 1);
    let revealed = path[last].red + path[last].blue..path[0].red + path[0].blue;
    let ranks = revealed.clone().step_by(revealed.len().div_ceil(50).max(1));
    let above =
        ranks.clone().filter(|&rank| masked(fit, rank) >= 0.999 * fit.masked_threshold(rank, last));
    2 * above.count() >= ranks.len()
}
