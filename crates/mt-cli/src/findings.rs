//! The checks whose findings belong in every summary.

use anyhow::Result;
use mt_core::{Correction, PValues};
use pi0::diagnose::{Finding, NoDiscoveries, Shape};

use crate::family::Family;
use crate::summary::{Summary, sentence};

impl Family {
    pub fn shape(&self) -> Result<Shape> {
        Ok(match self.z() {
            Some(z) => Shape::with_z(&self.p, &z)?,
            None => Shape::of(&self.p),
        })
    }

    /// Adds what is amiss with the histogram to the summary. A cut-off list is
    /// left to the procedure, which knows whether it matters.
    pub fn review(&self, summary: &mut Summary) -> Result<Shape> {
        let shape = self.shape()?;
        for finding in
            shape.findings.iter().filter(|finding| !matches!(finding, Finding::CutOff(_)))
        {
            let text = sentence(format_args!("{finding}; {}", finding.consequence()));
            if finding.threatens_fdr() { summary.warn(text) } else { summary.note(text) }
        }
        Ok(shape)
    }

    /// Says why a run made no discoveries.
    pub fn explain_none(&self, shape: &Shape, total: Option<u64>, summary: &mut Summary) {
        let reason = NoDiscoveries::explain(&self.p, shape, summary.alpha(), total);
        summary.paragraph(format!("No discoveries at {}: {reason}.", summary.alpha()));
        summary.set("no_discoveries", sentence(reason));
    }
}

/// BH's number of rejections at each level. P-values above the highest level play no part, and are not sorted.
pub fn bh_counts(p: &PValues, total: Option<u64>, levels: &[f64]) -> Result<Vec<usize>> {
    let highest = levels.iter().copied().fold(0.0, f64::max);
    let candidates = p.subset(|_, p| p.is_some_and(|p| p.value() <= highest));
    let q = Correction::Bh.out_of(total.unwrap_or(p.tested() as u64)).adjust(&candidates)?;
    Ok(levels.iter().map(|&level| q.count(level)).collect())
}

impl Summary {
    /// For a command that rejects nothing itself: the JSON object gives BH's rejections.
    pub fn bh_only(&mut self, p: &PValues) -> Result<()> {
        self.set("rejections", bh_counts(p, None, &[self.alpha()])?[0]);
        Ok(())
    }
}
