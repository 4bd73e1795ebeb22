//! One test of what a weight means, for every learner.

use linfa::prelude::*;
use linfa::traits::PredictInplace;
use mt_learn::{Boost, ElasticNet, Error, Gam, Glm, Term, Weighted};
use ndarray::{Array1, Array2, Axis};

use super::{LOSSES, Table, assert_close, fixture, table};

/// Ones equal no weights, zero equals deletion, two equals duplication, and bad weights are refused.
fn weights_are_frequencies<L, M>(learner: &L, target: &str)
where
    L: Fit<Array2<f64>, Weighted, Error, Object = M>,
    L: Fit<Array2<f64>, Array1<f64>, Error, Object = M> + std::fmt::Debug,
    M: PredictInplace<Array2<f64>, Array1<f64>>,
{
    let Table { records: x, targets: Weighted { values: y, .. }, .. } = fixture(target);
    let weighted = |weights| learner.fit(&table(x.clone(), y.clone(), weights));
    for cycle in [&[1][..], &[1, 0, 1], &[2, 1], &[0, 3, 1, 2]] {
        let case = format!("{learner:?} with weights {cycle:?}");
        let count = |row: usize| cycle[row % cycle.len()];
        let rows: Vec<usize> = (0..y.len()).flat_map(|row| vec![row; count(row)]).collect();
        let repeated = Dataset::new(x.select(Axis(0), &rows), y.select(Axis(0), &rows));
        let expected = learner.fit(&repeated).unwrap().predict(&x);

        let weights: Array1<f64> = (0..y.len()).map(|row| count(row) as f64).collect();
        let single = Dataset::new(x.clone(), y.clone()).with_weights(weights.mapv(|w| w as f32));
        assert_close(&weighted(weights).unwrap().predict(&x), &expected, 1e-6, &case);
        assert_close(&learner.fit(&single).unwrap().predict(&x), &expected, 1e-6, &case);
    }
    let all = |weight| weighted(Array1::from_elem(y.len(), weight));
    assert!(matches!(all(0.0), Err(Error::Empty)));
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(all(weight), Err(Error::Weight { row: 0, .. })));
    }
    assert!(matches!(weighted(Array1::ones(3)), Err(Error::Length { found: 3, .. })));
}

#[test]
fn every_learner_reads_weights_as_frequencies() {
    for (loss, target) in LOSSES {
        weights_are_frequencies(&Glm::new(loss).ridge(2.0), target);
        weights_are_frequencies(&ElasticNet::lasso(loss), target);
        weights_are_frequencies(&ElasticNet::lasso(loss).l1_ratio(0.5).penalty(0.02), target);
        weights_are_frequencies(&Boost::new(loss).trees(10).categorical([3]), target);
        let terms = [Term::Tensor { columns: [0, 1], size: 4 }, Term::Factor { column: 3 }];
        weights_are_frequencies(&Gam::new(loss).terms(terms), target);
    }
    #[cfg(feature = "forest")]
    weights_are_frequencies(&mt_learn::Forest::default().trees(5), "squared");
}

#[test]
fn a_warm_start_ends_where_a_cold_one_does() {
    for (loss, target) in LOSSES {
        let data = fixture(target);
        let mut other = data.clone();
        other.targets.values.invert_axis(Axis(0));
        macro_rules! compare {
            ($warm:expr, $cold:expr) => {{
                let (warm, cold) = ($warm.unwrap(), $cold.fit(&data).unwrap());
                let means = (warm.predict(&data.records), cold.predict(&data.records));
                assert_close(&means.0, &means.1, 1e-5, target);
            }};
        }
        let glm = Glm::new(loss);
        compare!(glm.fit_with(glm.fit(&other).ok(), &data), glm);
        let net = ElasticNet::lasso(loss).penalty(0.02).tolerance(1e-14);
        compare!(net.fit_with(net.fit(&other).ok(), &data), net);
        let gam = Gam::new(loss).penalties([1.0; 4]);
        compare!(gam.fit_with(gam.fit(&other).ok(), &data), gam);
        let half = Boost::new(loss).trees(4);
        compare!(half.fit_with(half.fit(&data).ok(), &data), Boost::new(loss).trees(8));
    }
}
