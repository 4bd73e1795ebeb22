//! Means over replicates, with their Monte Carlo standard errors.

use super::{Cell, Record};

/// A mean and its standard error. NaN stands for what too few replicates leave unknown.
#[derive(Debug, Clone, Copy)]
pub struct Mean {
    pub value: f64,
    pub se: f64,
}

impl Mean {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let n = values.clone().count() as f64;
        let value = values.clone().sum::<f64>() / n;
        let squares: f64 = values.map(|x| (x - value).powi(2)).sum();
        Self { value, se: (squares / (n * (n - 1.0))).sqrt() }
    }

    /// Whether it is more than three standard errors above `limit`.
    pub fn exceeds(self, limit: f64) -> bool {
        self.value > limit + 3.0 * self.se
    }

    /// Whether it is more than three standard errors below `limit`.
    pub fn falls_short(self, limit: f64) -> bool {
        self.value < limit - 3.0 * self.se
    }
}

/// A method's performance at one level. A refusal counts as no discoveries.
pub struct Summary {
    pub fdr: Mean,
    /// Over the replicates that have a non-null.
    pub power: Mean,
    pub discoveries: Mean,
}

/// An estimator's performance, against each sample's own share of nulls.
pub struct Pi0Summary {
    pub reps: usize,
    pub truth: f64,
    pub bias: Mean,
    pub rmse: Mean,
    /// How often the interval holds the truth.
    pub coverage: Mean,
    /// How often its upper end is no less than the truth, which is all that FDR control asks.
    pub upper_coverage: Mean,
}

impl Cell<'_> {
    /// The summary at the level with this position.
    pub fn summary(&self, level: usize) -> Summary {
        let records = self.records.iter();
        let discoveries = |record: &&Record| record.found[level].iter().sum::<usize>() as f64;
        Summary {
            fdr: Mean::of(records.clone().map(|record| record.outcome(level).fdp())),
            power: Mean::of(records.clone().filter_map(|record| record.power(level))),
            discoveries: Mean::of(records.map(discoveries)),
        }
    }

    /// `None` unless the method estimates the null share.
    pub fn pi0(&self) -> Option<Pi0Summary> {
        let pairs = self.records.iter().filter_map(|record| Some((record.pi0?, record.true_pi0())));
        let errors = pairs.clone().map(|(pi0, truth)| pi0.estimate - truth);
        let intervals = pairs.clone().filter_map(|(pi0, truth)| Some((pi0.interval?, truth)));
        let squared = Mean::of(errors.clone().map(|error| error * error));
        let rmse = squared.value.sqrt();
        let covers =
            |([low, high], truth): ([f64; 2], f64)| f64::from(low <= truth && truth <= high);
        let summary = Pi0Summary {
            reps: pairs.clone().count(),
            truth: Mean::of(pairs.map(|(_, truth)| truth)).value,
            bias: Mean::of(errors),
            // The delta method.
            rmse: Mean { value: rmse, se: squared.se / (2.0 * rmse).max(f64::MIN_POSITIVE) },
            coverage: Mean::of(intervals.clone().map(covers)),
            upper_coverage: Mean::of(intervals.map(|([_, high], truth)| f64::from(truth <= high))),
        };
        (summary.reps > 0).then_some(summary)
    }

    /// The reasons of the replicates on which the method gave no answer.
    pub fn refusals(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter_map(|record| record.refused.as_deref())
    }

    /// Whether the method answered at least once.
    pub fn applies(&self) -> bool {
        self.records.iter().any(|record| record.refused.is_none())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::methods::{self, Pi0};
    use crate::study::Design;

    #[test]
    fn summaries_match_a_calculation_on_paper() {
        // Ten tests each: non-nulls, [false, true] discoveries, and the estimate with its interval.
        let rows = [
            (4, [1, 3], 0.7, [0.5, 0.9]),
            (2, [1, 1], 1.0, [0.9, 1.0]),
            (0, [0, 0], 0.7, [0.6, 0.8]),
        ];
        let records = rows.map(|(non_nulls, found, estimate, interval)| Record {
            replicate: 0,
            tests: 10,
            non_nulls,
            found: vec![found],
            pi0: Some(Pi0 { estimate, interval: Some(interval) }),
            refused: None,
        });
        let design = &Design::Simulated(mt_sim::design("tiny").unwrap());
        let method = &methods::all()[0];
        let cell = Cell { design, method, wanted: 3, records: records.iter().collect() };

        // The FDPs are 1/4, 1/2 and 0, and the powers 3/4 and 1/2.
        let Summary { fdr, power, discoveries } = cell.summary(0);
        assert_relative_eq!(fdr.value, 0.25);
        assert_relative_eq!(fdr.se, 0.25 / 3f64.sqrt());
        assert_eq!((power.value, power.se, discoveries.value), (0.625, 0.125, 2.0));

        // The errors are 0.1, 0.2 and -0.3.
        let pi0 = cell.pi0().unwrap();
        assert!(pi0.bias.value.abs() < 1e-12);
        assert_relative_eq!(pi0.rmse.value, (0.14f64 / 3.0).sqrt(), max_relative = 1e-12);
        assert_eq!((pi0.coverage.value, pi0.upper_coverage.value), (1.0 / 3.0, 2.0 / 3.0));
    }
}
