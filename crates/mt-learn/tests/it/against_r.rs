//! Fitted means against those of R's glm, mgcv and glmnet.

use linfa::prelude::*;
use mt_learn::{ElasticNet, Gam, Glm, Loss, Stop, Term};

use super::{LOSSES, assert_close, column, fixture};

#[test]
fn the_glm_matches_glm() {
    for (loss, name) in LOSSES.into_iter().chain([(Loss::GammaInverse, "inverse")]) {
        let data = fixture(name);
        let model = Glm::new(loss).fit(&data).unwrap();
        assert_eq!(model.stop(), Stop::Converged);
        assert_close(&model.predict(&data.records), &column(&format!("glm_{name}")), 1e-7, name);
    }
}

#[test]
fn the_gam_matches_mgcv_at_fixed_penalties() {
    let additive = [
        Term::Smooth { column: 0, size: 10 },
        Term::Smooth { column: 1, size: 6 },
        Term::Factor { column: 3 },
    ];
    let tensor = Term::Tensor { columns: [0, 1], size: 5 };
    for (loss, name) in LOSSES {
        let data = fixture(name);
        for (kind, gam) in [
            ("gam", Gam::new(loss).terms(additive).penalties([0.5, 20.0, 3.0])),
            ("tensor", Gam::new(loss).terms([tensor]).penalties([0.1, 4.0])),
        ] {
            let case = format!("{kind}_{name}");
            let means = gam.fit(&data).unwrap().predict(&data.records);
            assert_close(&means, &column(&case), 1e-6, &case);
        }
    }
}

/// The Fellner-Schall update ignores how the weights move with the penalties, so it ends near the optimum.
#[test]
fn automatic_smoothness_is_close_to_reml() {
    let data = fixture("poisson");
    let terms = (0..3).map(|column| Term::Smooth { column, size: 10 });
    let model = Gam::new(Loss::Poisson).terms(terms).fit(&data).unwrap();
    assert_eq!(model.stop(), Stop::Converged);
    assert_close(&model.predict(&data.records), &column("reml_poisson"), 0.02, "REML");
}

#[test]
fn the_lasso_and_the_elastic_net_match_glmnet() {
    for (loss, name) in LOSSES {
        let data = fixture(name);
        for (kind, ratio) in [("lasso", 1.0), ("net", 0.5)] {
            let case = format!("{kind}_{name}");
            let net = ElasticNet::lasso(loss).l1_ratio(ratio).tolerance(1e-14);
            let path = net.path(&data, &[0.3, 0.1, 0.03]).unwrap();
            for model in [&net.penalty(0.03).fit(&data).unwrap(), &path[2]] {
                assert_close(&model.predict(&data.records), &column(&case), 1e-5, &case);
            }
        }
    }
}
