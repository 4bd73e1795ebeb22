//! What each learner can learn, and what it refuses.

use approx::assert_relative_eq;
use linfa::prelude::*;
use mt_learn::{Boost, ElasticNet, Error, Gam, Glm, Loss, NaturalSpline, Term};
use ndarray::{Array1, Array2, ArrayView1, array};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{LOSSES, assert_close, fixture};

/// Uniform features, the true means, and targets with uniform noise of width 1.
fn noisy(
    shape: (usize, usize),
    truth: impl Fn(ArrayView1<f64>) -> f64,
) -> (Dataset<f64, f64, ndarray::Ix1>, Array1<f64>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let x = Array2::from_shape_simple_fn(shape, || rng.random::<f64>());
    let means: Array1<f64> = x.rows().into_iter().map(truth).collect();
    (Dataset::new(x, means.mapv(|mean| mean + rng.random_range(-0.5..0.5))), means)
}

fn root_mean_square(errors: Array1<f64>) -> f64 {
    errors.pow2().mean().unwrap().sqrt()
}

#[test]
fn derivatives_match_finite_differences() {
    let step = 1e-5;
    for loss in LOSSES.map(|(loss, _)| loss).into_iter().chain([Loss::GammaInverse]) {
        for (y, eta) in [(0.2, 0.3), (0.9, 1.7), (0.05, 4.0)] {
            let slope = |f: &dyn Fn(f64) -> f64| (f(eta + step) - f(eta - step)) / (2.0 * step);
            let (gradient, hessian) = loss.derivatives(y, eta);
            assert_relative_eq!(gradient, slope(&|eta| loss.value(y, eta)), max_relative = 1e-6);
            let first = |eta| loss.derivatives(y, eta).0;
            assert_relative_eq!(hessian, slope(&first), max_relative = 1e-6);
            assert_relative_eq!(loss.link(loss.mean(eta)), eta, max_relative = 1e-12);
        }
    }
}

#[test]
fn the_lasso_picks_two_columns_out_of_sixty() {
    let (data, _) = noisy((400, 60), |x| x[7] - x[31]);
    let model = ElasticNet::lasso(Loss::Squared).fit(&data).unwrap();
    let large: Vec<usize> = (0..60).filter(|&j| model.coefficients()[j].abs() > 0.1).collect();
    assert_eq!(large, [7, 31]);
}

#[test]
fn the_gam_follows_a_surface_and_drops_a_useless_column() {
    let (data, truth) = noisy((2000, 3), |x| (4.0 * x[0] * x[1]).sin());
    let terms = [Term::Tensor { columns: [0, 1], size: 6 }, Term::Smooth { column: 2, size: 10 }];
    let model = Gam::new(Loss::Squared).terms(terms).fit(&data).unwrap();
    assert!(root_mean_square(model.predict(&data.records) - truth) < 0.04);
    assert!(model.importance()[2] < 0.01 * model.importance()[0]);
}

#[test]
fn trees_find_an_interaction() {
    let (data, truth) = noisy((1500, 3), |x| f64::from(x[0] > 0.6 && x[2] < 0.5));
    let model = Boost::new(Loss::Squared).max_leaves(4).trees(40).fit(&data).unwrap();
    assert!(root_mean_square(model.predict(&data.records) - &truth) < 0.08);
    assert!(model.importance()[1] < 0.1 * model.importance()[0]);
    #[cfg(feature = "forest")]
    {
        let forest = mt_learn::Forest::default().trees(20).min_leaf_rows(20);
        assert!(root_mean_square(forest.fit(&data).unwrap().predict(&data.records) - truth) < 0.12);
    }
}

#[test]
fn levels_and_missing_values_get_their_own_means() {
    let (x, y) = (array![[0.0], [1.0], [2.0], [f64::NAN]], array![0.7, 0.1, 0.6, 0.3]);
    let data = Dataset::new(x.clone(), y.clone()).with_weights(Array1::from_elem(4, 1e5));
    let boost = Boost::new(Loss::Logistic).categorical([0]);
    assert_close(&boost.fit(&data).unwrap().predict(&x), &y, 1e-3, "boost");
    let gam = Gam::new(Loss::Logistic).terms([Term::Factor { column: 0 }]);
    assert_close(&gam.fit(&data).unwrap().predict(&x), &y, 1e-3, "gam");
}

#[test]
fn boosting_is_the_same_on_any_number_of_threads() {
    let (data, _) = noisy((70_000, 3), |x| x[0] * x[1]);
    let means = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Boost::new(Loss::Squared).trees(3).fit(&data).unwrap().predict(&data.records)
        })
    };
    assert_eq!(means(1), means(3));
}

#[test]
fn aliased_constant_and_separating_columns_still_fit() {
    let x = array![[0.0, 0.0, 5.0], [1.0, 2.0, 5.0], [2.0, 4.0, 5.0], [3.0, 6.0, 5.0]];
    for (loss, y) in [
        (Loss::Squared, array![1.0, 3.0, 5.0, 7.0]),
        (Loss::Logistic, array![0.0, 0.0, 1.0, 1.0]),
        (Loss::Poisson, array![2.0, 2.0, 2.0, 2.0]),
    ] {
        let model = Glm::new(loss).fit(&Dataset::new(x.clone(), y.clone())).unwrap();
        assert_close(&model.predict(&x), &y, 1e-6, &format!("{loss:?}"));
        assert_eq!(model.coefficients()[2], 0.0);
    }
}

/// The natural cubic spline through (0, 0), (1, 1) and (2, 0) is `(3 x - x^3) / 2` up to 1, is
/// symmetric about 1, and goes on straight with the slope 3 / 2 that it has at each end.
#[test]
fn a_natural_spline_interpolates_as_derived() {
    let spline = NaturalSpline::new([0.0, 1.0, 2.0]).unwrap();
    let data = Dataset::new(spline.basis(array![0.0, 1.0, 2.0].view()), array![0.0, 1.0, 0.0]);
    let model = Glm::new(Loss::Squared).fit(&data).unwrap();
    let found = model.predict(&spline.basis(array![-1.0, 0.5, 1.5, 4.0].view()));
    assert_close(&found, &array![-1.5, 0.6875, 0.6875, -3.0], 1e-9, "spline");
}

#[test]
#[should_panic(expected = "x has 5 columns, but the model has 4")]
fn a_prediction_needs_the_columns_of_the_fit() {
    let model = Gam::new(Loss::Squared).penalties([1.0; 4]).fit(&fixture("squared")).unwrap();
    model.predict(&Array2::<f64>::zeros((1, 5)));
}

#[test]
fn bad_data_and_settings_are_named() {
    let mut data = fixture("poisson");
    assert!(matches!(Glm::new(Loss::Logistic).fit(&data), Err(Error::Target { .. })));
    assert!(matches!(Glm::new(Loss::Poisson).ridge(-1.0).fit(&data), Err(Error::Setting { .. })));
    let beyond = Gam::new(Loss::Poisson).terms([Term::Smooth { column: 9, size: 5 }]);
    assert!(matches!(beyond.fit(&data), Err(Error::Setting { value: 9.0, .. })));
    let fractions = Boost::new(Loss::Poisson).categorical([0]);
    assert!(matches!(fractions.fit(&data), Err(Error::Feature { column: 0, .. })));
    assert!(matches!(Gam::new(Loss::Poisson).observed(0.0).fit(&data), Err(Error::Setting { .. })));
    assert!(matches!(Boost::new(Loss::GammaInverse).fit(&data), Err(Error::Loss(_))));
    for knots in [&[1.0][..], &[0.0, 1.0, 1.0], &[0.0, f64::NAN]] {
        assert!(matches!(NaturalSpline::new(knots.to_vec()), Err(Error::Setting { .. })));
    }
    let other_loss = Glm::new(Loss::Squared).fit(&data).ok();
    assert!(matches!(Glm::new(Loss::Poisson).fit_with(other_loss, &data), Err(Error::Start)));

    data.records[[4, 2]] = f64::NAN;
    let error = ElasticNet::lasso(Loss::Poisson).fit(&data).unwrap_err();
    assert_eq!(error.to_string(), "row 4, column 2 is NaN, but this learner needs finite numbers");
}
