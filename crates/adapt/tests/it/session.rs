//! Stepping by hand, checked against the definition of the procedure.

use adapt::{Adapt, Covariates, Error, Finding, Mask, Observed, PValues, View};
use approx::assert_relative_eq;

use crate::support::{covariates, draw};

/// With the classic mask and the largest masked value first, AdaPT is Barber and Candes's procedure.
#[test]
fn revealing_by_masked_value_is_the_barber_candes_procedure() {
    let p = draw("dense:n=400", 0).p;
    let estimate = |t: f64| {
        let count = |keep: &dyn Fn(f64) -> bool| p.iter().filter(|&&p| keep(p)).count() as f64;
        (1.0 + count(&|p| 1.0 - p <= t)) / count(&|p| p <= t).max(1.0)
    };
    let cuts: Vec<f64> = p.iter().map(|p| p.min(1.0 - p)).filter(|&t| t <= 0.45).collect();
    let fit = Adapt::new()
        .assume_independent(true)
        .mask(Mask::Classic)
        .run_with(&PValues::new(&p[..]).unwrap(), &Covariates::new(), &mut |view: &View| {
            view.masked()
        })
        .unwrap();
    for (&p, &q) in p.iter().zip(fit.q_values()) {
        let least = cuts.iter().filter(|&&t| t >= p).map(|&t| estimate(t)).fold(1.0, f64::min);
        assert_relative_eq!(q, least, max_relative = 1e-12);
    }
}

#[test]
fn rows_and_thresholds_reveal_what_they_name() {
    let p = PValues::new(vec![0.01, 0.02, 0.2, 0.3, 0.5, 0.75, 0.96]).unwrap();
    let x = Covariates::new();
    let mut session =
        Adapt::new().assume_independent(true).mask(Mask::Classic).start(&p, &x).unwrap();
    // The view's rows are 0.01, 0.02, 0.96, 0.2, 0.75 and 0.3, by masked value, then 0.5.
    let counts = |view: &View| (view.red(), view.blue(), view.fdp());
    assert_eq!(counts(session.view()), (4, 2, 0.75));

    session.reveal(&[2, 6, 2]).unwrap();
    assert_eq!(counts(session.view()), (4, 1, 0.5));
    let Observed::Revealed { p } = session.view().observed(2) else { panic!("still hidden") };
    assert_relative_eq!(p, 0.96, max_relative = 1e-6);

    session.lower_threshold(&[0.22; 7]).unwrap();
    assert_eq!(session.view().hidden(), [0, 1, 3]);
    session.lower_threshold(&[0.4; 7]).unwrap();
    assert_eq!(session.view().hidden(), [0, 1, 3]);

    assert!(matches!(session.reveal(&[0, 7]), Err(Error::NoSuchRow { row: 7, rows: 7 })));
    assert!(matches!(session.lower_threshold(&[f64::NAN; 7]), Err(Error::Threshold { .. })));
    assert!(matches!(session.lower_threshold(&[0.1]), Err(Error::Length { .. })));
    let fit = session.finish(&mut |view: &View| view.masked());
    assert_eq!(fit.q_values(), [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.5, 1.0, 1.0, 1.0]);
}

#[test]
fn rows_that_look_alike_are_revealed_together() {
    let (p, x) = (PValues::new(vec![0.125, 0.25, 0.75, 0.25, 0.5]).unwrap(), Covariates::new());
    let mut session = Adapt::new().mask(Mask::Classic).start(&p, &x).unwrap();
    session.reveal(&[2]).unwrap();
    assert_eq!(session.view().hidden(), [0]);
}

#[test]
fn choosing_tied_rows_by_hand_is_told_that_it_has_no_guarantee() {
    let sample = draw("permutation-99", 0);
    let (p, x) = (sample.p_values(), covariates(&sample));
    let mut session = Adapt::new().start(&p, &x).unwrap();
    assert_eq!(session.view().mask().floor(), 0.01);
    session.reveal(&[0]).unwrap();
    assert!(session.findings().contains(&Finding::TiedRowsRanked));
    assert_eq!(session.warnings(), [Finding::TiedRowsRanked.to_string()]);
}
