//! A fit that has not reached its optimum must not say that it has.

use linfa::prelude::*;
use mt_learn::{ElasticNet, Gam, Glm, Loss, Stop, Term, weighted};
use ndarray::array;

use super::assert_close;

/// From the constant model, the light row's Newton step is 1e13, and 2^-30 of that still overflows.
#[test]
fn a_step_that_no_halving_saves_is_a_stall() {
    let data = weighted(array![[0.0], [1.0]], vec![0.0, 10.0], vec![1e13, 1.0]);
    assert_eq!(Glm::new(Loss::Poisson).fit(&data).unwrap().stop(), Stop::Stalled);
    let net = ElasticNet::lasso(Loss::Poisson).penalty(0.0).tolerance(1e-20);
    assert_eq!(net.fit(&data).unwrap().stop(), Stop::Stalled);
    let gam = Gam::new(Loss::Poisson).terms([Term::Factor { column: 0 }]).penalties([0.0]);
    assert_eq!(gam.fit(&data).unwrap().stop(), Stop::Stalled);
}

/// A start with means of 1e-15 has so little curvature that the first step is some 1e14 too long.
#[test]
fn a_warm_start_in_the_flat_tail_of_the_loss_still_ends_at_the_optimum() {
    let x = array![[0.0], [1.0]];
    let far = Dataset::new(x.clone(), array![1e-15, 1e-15]);
    let data = Dataset::new(x.clone(), array![0.25, 0.75]);
    for loss in [Loss::Logistic, Loss::Poisson] {
        let glm = Glm::new(loss);
        let net = ElasticNet::lasso(loss).penalty(0.0).tolerance(1e-14);
        let start = glm.fit(&far).ok();
        for model in [glm.fit_with(start.clone(), &data), net.fit_with(start, &data)] {
            let model = model.unwrap();
            assert_eq!(model.stop(), Stop::Converged);
            assert_close(&model.predict(&x), &data.targets, 1e-6, &format!("{loss:?}"));
        }
    }
}

#[test]
fn running_out_of_iterations_is_reported() {
    let data = Dataset::new(array![[0.0], [1.0]], array![0.01, 0.75]);
    let model = Glm::new(Loss::Logistic).max_iterations(1).fit(&data).unwrap();
    assert_eq!(model.stop(), Stop::IterationLimit);
}
