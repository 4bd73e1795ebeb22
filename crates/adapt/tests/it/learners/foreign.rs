//! Regressors from outside the crate: linfa's, a user's own, and broken ones.

use std::sync::{Arc, Mutex};

use adapt::learners::{Glm, Loss};
use adapt::models::{Problem, Regression, Regressor, TwoGroups};
use adapt::{Adapt, Fit, RuleError};
use linfa_linear::LinearRegression;
use mt_sim::Sample;
use ndarray::{Array1, ArrayView2};

use super::control::assert_controls_fdr;
use crate::leak::leaks;
use crate::support::{covariates, draw};

fn run(regression: Regression, sample: &Sample) -> Fit {
    let mut rule = TwoGroups::new(regression);
    Adapt::new().run_with(&sample.p_values(), &covariates(sample), &mut rule).unwrap()
}

fn least_squares() -> Regression {
    Regression::linfa(LinearRegression::new())
}

/// Our GLM heeds weights and linfa-linear ignores them. The adapter must make them agree.
#[test]
fn a_regressor_that_ignores_weights_gets_them_all_the_same() {
    let sample = draw("hundred-covariates:covariates=2:n=3000", 0);
    let [resampled, weighted] = [least_squares(), Regression::linfa(Glm::new(Loss::Squared))]
        .map(|regression| Array1::from(run(regression.folds(1), &sample).lfdr()));
    let largest_gap = (resampled - weighted).fold(0.0, |largest, gap| gap.abs().max(largest));
    assert!(largest_gap <= 0.03, "the local fdr is off by {largest_gap}");
}

#[test]
fn a_linfa_regressor_is_blind_to_colours_and_holds_fdr() {
    let rule = |_: &Sample| Box::new(TwoGroups::new(least_squares())) as _;
    assert!(!leaks(Adapt::new(), &draw("dense:n=600", 0), 2, rule));
    assert_controls_fdr("linfa", "dense:n=300", 0.2, |sample| run(least_squares(), sample));
}

/// Predicts the target of the nearest row, which overfits as much as anything can.
#[derive(Default)]
struct Nearest(Vec<(Array1<f64>, f64)>);

impl Regressor for Nearest {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        self.0 =
            problem.x.rows().into_iter().map(|x| x.to_owned()).zip(problem.y.to_vec()).collect();
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        let nearest = |x: ndarray::ArrayView1<f64>| {
            let distance = |row: &Array1<f64>| (row[0] - x[0]).abs() + (row[1] - x[1]).abs();
            self.0
                .iter()
                .map(|(row, y)| (distance(row), *y))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap()
                .1
        };
        Ok(x.rows().into_iter().map(nearest).collect())
    }
}

#[test]
fn cross_fitting_keeps_a_regressor_from_learning_the_noise() {
    let sample = draw("interaction:n=500:covariates=2:product=0:share=0.3", 0);
    let spread = |folds| {
        let fit = run(Regression::new("nearest", Nearest::default).folds(folds), &sample);
        Array1::from(fit.non_null_share()).std(0.0)
    };
    assert!(spread(4) < 0.3 * spread(1));
}

/// Works until it has been fitted `sound` times, and then answers as told.
#[derive(Clone)]
struct Faulty {
    sound: usize,
    answer: fn(usize) -> Result<Vec<f64>, RuleError>,
}

impl Regressor for Faulty {
    fn fit(&mut self, _: &Problem) -> Result<(), RuleError> {
        self.sound = self.sound.saturating_sub(1);
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        if self.sound > 0 { Ok(vec![0.5; x.nrows()]) } else { (self.answer)(x.nrows()) }
    }
}

#[test]
fn a_failing_learner_is_reported_and_the_run_goes_on() {
    let sample = draw("dense:n=600", 0);
    let default = Adapt::new().run(&sample.p_values(), &covariates(&sample)).unwrap();
    for (answer, cause) in [
        ((|_| Err("out of coffee".into())) as fn(usize) -> _, "out of coffee"),
        (|rows| Ok(vec![f64::NAN; rows]), "a prediction is NaN"),
        (|rows| Ok(vec![0.5; rows + 1]), "predictions for"),
    ] {
        for sound in [0, 6] {
            let fit = run(Regression::new("faulty", move || Faulty { sound, answer }), &sample);
            let [warning] = &fit.warnings()[..] else { panic!("{:?}", fit.warnings()) };
            assert!(warning.contains("faulty") && warning.contains(cause), "{warning}");
            assert!(10 * fit.count(0.1) >= 8 * default.count(0.1));
            assert!(sound > 0 || fit.q_values() == default.q_values());
        }
    }
}

/// Notes the rows and total weight of each logistic problem.
struct Spy(Arc<Mutex<Vec<(usize, f64)>>>);

impl Regressor for Spy {
    fn fit(&mut self, problem: &Problem) -> Result<(), RuleError> {
        let seen = (problem.y.len(), problem.weights.iter().sum());
        self.0.lock().unwrap().extend((problem.loss == Loss::Logistic).then_some(seen));
        Ok(())
    }

    fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<f64>, RuleError> {
        Ok(x.column(0).to_vec())
    }
}

#[test]
fn a_long_input_is_fitted_to_a_weighted_sample() {
    let (sample, seen) = (draw("dense:n=30000", 0), Arc::<Mutex<Vec<_>>>::default());
    let log = Arc::clone(&seen);
    run(Regression::new("spy", move || Spy(log.clone())).folds(1).max_rows(2000), &sample);
    let (rows, weight) = seen.lock().unwrap()[0];
    assert!((1500..2500).contains(&rows));
    approx::assert_relative_eq!(weight, 30_000.0, max_relative = 2e-3);

    let [few, all] =
        [2000, 30_000].map(|rows| run(Regression::gam().max_rows(rows), &sample).count(0.1));
    assert!(100 * few >= 97 * all, "{few} against {all}");
}
