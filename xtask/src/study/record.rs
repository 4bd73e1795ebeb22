//! What one method did on one replicate.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, ensure};
use mt_core::Outcome;
use mt_sim::Sample;
use serde::{Deserialize, Serialize};

use crate::methods::{Method, Pi0};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub replicate: usize,
    pub tests: usize,
    pub non_nulls: usize,
    /// The false and the true discoveries at each level. Zeros after a refusal.
    pub found: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pi0: Option<Pi0>,
    /// Why the method gave no answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
}

impl Record {
    /// Runs a method and scores it. A refusal is a result; a panic or a malformed answer is an error.
    pub fn new(
        method: &Method,
        sample: &Sample,
        levels: &[f64],
        (replicate, seed): (usize, u64),
    ) -> Result<Self> {
        let answer = catch_unwind(AssertUnwindSafe(|| method.apply(sample, levels, seed)))
            .map_err(|_| anyhow!("it panicked"))?;
        let mut record = Self {
            replicate,
            tests: sample.p.len(),
            non_nulls: sample.non_null.iter().filter(|&&non_null| non_null).count(),
            found: vec![[0, 0]; levels.len()],
            pi0: None,
            refused: None,
        };
        match answer {
            Err(reason) => record.refused = Some(format!("{reason:#}")),
            Ok(answer) => {
                ensure!(answer.rejected.len() == levels.len(), "it must answer for each level");
                for (found, rejected) in record.found.iter_mut().zip(&answer.rejected) {
                    let outcome = Outcome::new(rejected, &sample.non_null)?;
                    *found = [outcome.false_discoveries, outcome.true_discoveries];
                }
                // JSON has no NaN.
                record.pi0 = answer.pi0.filter(|pi0| pi0.estimate.is_finite()).map(|pi0| Pi0 {
                    interval: pi0.interval.filter(|ends| ends.iter().all(|end| end.is_finite())),
                    ..pi0
                });
            }
        }
        Ok(record)
    }

    /// The result at the level with this position.
    pub fn outcome(&self, level: usize) -> Outcome {
        let [false_discoveries, true_discoveries] = self.found[level];
        Outcome { false_discoveries, true_discoveries, non_nulls: self.non_nulls }
    }

    /// The share of non-nulls found, or `None` if the sample has none.
    pub fn power(&self, level: usize) -> Option<f64> {
        (self.non_nulls > 0).then(|| self.outcome(level).power())
    }

    /// The share of nulls in the sample.
    pub fn true_pi0(&self) -> f64 {
        (self.tests - self.non_nulls) as f64 / self.tests as f64
    }
}
