//! No mask or model may lose a p-value that BH rejects with room to spare.

use adapt::{Adapt, Covariates, Learner, Mask, PValues};

use crate::support::{covariates, draw};

#[test]
fn every_row_that_bh_rejects_at_a_fiftieth_of_the_level_is_a_discovery() {
    for design in ["very-sparse", "dense", "fisher", "tiny", "smooth-field", "conservative"] {
        for seed in 0..5 {
            let sample = draw(design, seed);
            let (p, x) = (sample.p_values(), covariates(&sample));
            let bh = mt_core::bh(&p).to_vec();
            for settings in [
                Adapt::new(),
                Adapt::new().assume_independent(true),
                Adapt::new().learner(Learner::Glm),
            ] {
                let fit = settings.run(&p, &x).unwrap();
                let kept = |(q, bh): (&f64, &f64)| *q <= 50.0 * bh * (1.0 + 1e-12);
                assert!(fit.q_values().iter().zip(&bh).all(kept), "{design}");
            }
        }
    }
}

/// The classic mask can give no answer of under 20 rows at 0.05.
#[test]
fn a_few_overwhelming_rows_get_q_values_of_their_own() {
    let mut p = draw("all-null:n=1000", 0).p;
    p[..3].copy_from_slice(&[1e-300, 1e-14, 1e-9]);
    let fit = Adapt::new()
        .mask(Mask::Classic)
        .run(&PValues::new(&p[..]).unwrap(), &Covariates::new())
        .unwrap();
    // BH gives n p / rank, and its share is a fiftieth.
    let expected = [5e4 * 1e-300, 5e4 * 1e-14 / 2.0, 5e4 * 1e-9 / 3.0];
    approx::assert_relative_eq!(
        fit.q_values()[..3],
        expected[..],
        max_relative = 1e-12,
        epsilon = 0.0
    );
    assert_eq!(fit.discoveries(0.05), [0, 1, 2]);
    assert!(p.iter().zip(fit.thresholds(0.05)).map(|(&p, s)| p <= s).eq(fit.rejected(0.05)));
}
