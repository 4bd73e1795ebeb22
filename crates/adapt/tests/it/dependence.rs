//! FDR where the nulls are correlated, or their density falls.

use adapt::{Adapt, Covariates, Dependence, Error, Finding, Fit, Learner, PValues, View};
use mt_sim::Sample;

use crate::support::{assert_fdr_holds, by_p, covariates, draw, fdr, reordered};

fn run(settings: Adapt, sample: &Sample) -> Fit {
    settings.run(&sample.p_values(), &covariates(sample)).unwrap()
}

/// The textbook procedure must fail on each design, or the design would show nothing.
#[test]
fn the_default_holds_its_level_where_the_textbook_procedure_does_not() {
    let designs = [
        ("shared-factors:n=2000:share=0.2:strength=0.45", 400),
        ("clusters:n=2000", 100),
        ("hollow:n=1500", 60),
        ("hollow:n=1500:share=0.3:effect=4", 20),
        ("block-correlated:n=2000:covariate=position:block=50:rho=0.8", 100),
        ("autocorrelated:n=2000:covariate=position:share=0", 100),
        ("smooth-field:n=1600:sides=one", 100),
    ];
    for (design, replicates) in designs {
        assert_fdr_holds(design, replicates, 0.1, |sample| run(Adapt::new(), sample));
        let textbook = |sample: &Sample| run(Adapt::new().assume_independent(true), sample);
        let (fdr, _) = fdr(design, replicates, 0.1, textbook);
        assert!(fdr > 0.11, "{design}: the textbook procedure has FDR {fdr}");
    }
}

#[test]
fn the_default_holds_its_level_on_copies_and_on_corrected_minima() {
    for design in ["copies:n=2000", "copies:n=2000:size=10:sides=two", "sidak:n=1000"] {
        assert_fdr_holds(design, 100, 0.1, |sample| run(Adapt::new(), sample));
    }
}

#[test]
fn every_named_learner_is_protected_but_the_published_one() {
    for &learner in Learner::ALL {
        let settings = Adapt::new().learner(learner);
        let fit = run(settings, &draw("smooth-field:n=900", 0));
        assert_eq!(fit.assumes_independence(), learner == Learner::Adapt2018);
        if learner != Learner::Adapt2018 {
            assert_eq!(fit.warnings(), [""; 0], "{learner}");
            let design = "smooth-field:n=900:sides=one:share=0";
            assert_fdr_holds(design, 20, 0.1, |sample| run(settings, sample));
        }
    }
}

#[test]
fn correlated_rows_are_named_and_a_region_of_signal_is_not() {
    let found = |design: &str, seed| run(Adapt::new(), &draw(design, seed)).dependence().to_vec();
    let along = |names: &[&str]| {
        [Dependence::Neighbours { covariates: names.iter().map(|&name| name.into()).collect() }]
    };
    assert_eq!(found("smooth-field", 0), along(&["x1", "x2"]));
    assert_eq!(found("smooth-field:n=4000:axes=3", 0), along(&["x1", "x2", "x3"]));
    assert_eq!(found("block-correlated:covariate=position", 0), along(&["position"]));
    assert_eq!(found("block-correlated:covariate=position:n=300000", 0), along(&["position"]));
    assert_eq!(found("clusters", 0), [Dependence::Levels { covariate: "cluster".into() }]);

    for design in
        ["region-ellipse", "dense", "category:n=3000", "fisher:covariate=depth", "block-correlated"]
    {
        let alarms = (0..30).filter(|&seed| !found(design, seed).is_empty()).count();
        assert!(alarms <= 2, "{design}: {alarms} false alarms in 30");
    }
}

#[test]
fn signal_beyond_the_correlated_neighbours_is_still_used() {
    let (mut ours, mut bh) = (0.0, 0.0);
    for sample in (0..20).map(|seed| draw("smooth-field:share=0.1", seed)) {
        let fit = run(Adapt::new(), &sample);
        ours += sample.outcome(&fit.rejected(0.1)).power();
        bh += sample.outcome(&mt_core::bh(&sample.p_values()).rejected(0.1)).power();
        let within = sample.p.iter().zip(fit.thresholds(0.1)).map(|(&p, s)| p <= s);
        assert!(within.eq(fit.rejected(0.1)));
    }
    assert!(ours > 1.5 * bh, "power {ours} to BH's {bh}, summed");
}

#[test]
fn a_rule_that_holds_nothing_out_is_warned() {
    let sample = draw("smooth-field", 0);
    let (p, x) = (sample.p_values(), covariates(&sample));
    let fit = Adapt::new().run_with(&p, &x, &mut |view: &View| view.masked()).unwrap();
    assert!(fit.findings().contains(&Finding::NotHeldOut));
}

/// Forty blocks of fifty rows, each a level of the covariate. Block 7 is full of signal.
fn one_rich_block() -> (PValues<'static>, Vec<Option<usize>>) {
    let mut p = draw("all-null:n=2000", 0).p;
    p[350..400].iter_mut().for_each(|p| *p = p.powi(8));
    (PValues::new(p).unwrap(), (0..2000).map(|row| Some(row / 50)).collect())
}

#[test]
fn no_row_learns_from_its_own_block() {
    let (p, blocks) = one_rich_block();
    let x = Covariates::new().categorical("gene", blocks.clone());
    for learner in [Learner::Auto, Learner::Glm, Learner::Boost, Learner::Gmm] {
        let settings = Adapt::new().learner(learner).assume_independent(true);
        let share = settings.run(&p, &x).unwrap().non_null_share();
        assert!(share[350] > 3.0 * share[100], "{learner} must learn the level if it may");

        let fit = settings.run(&p, &x.clone().block("gene", blocks.clone())).unwrap();
        assert_eq!(fit.dependence(), [Dependence::Blocks { column: "gene".into(), blocks: 40 }]);
        assert_eq!(fit.warnings(), [""; 0], "{learner}");
        // Blocks 2 and 7 are in one fold, so one model ranks both and has seen neither.
        let (share, thresholds) = (fit.non_null_share(), fit.thresholds(0.2));
        approx::assert_relative_eq!(share[350], share[100], max_relative = 0.05);
        approx::assert_relative_eq!(thresholds[350], thresholds[100], max_relative = 0.05);
    }
}

#[test]
fn blocks_hold_the_level_and_keep_a_real_trend() {
    let design = "block-correlated:n=2000:covariate=position:block=50:rho=0.8";
    let blocked = |sample: &Sample| {
        let blocks = sample.coordinates()[0].iter().map(|&position| Some(position as usize / 50));
        let x = covariates(sample).block("block", blocks);
        Adapt::new().run(&sample.p_values(), &x).unwrap()
    };
    assert_fdr_holds(design, 100, 0.1, blocked);

    let sample = draw("block-correlated:covariate=position:block=50", 0);
    let (fit, rows) = (blocked(&sample), by_p(&sample));
    assert!(fit.count(0.1) > mt_core::bh(&sample.p_values()).count(0.1));
    let moved: Vec<f64> = rows.iter().map(|&row| fit.q_values()[row]).collect();
    assert_eq!(blocked(&reordered(&sample, &rows)).q_values(), moved);
}

#[test]
fn blocks_that_cannot_be_held_out_are_refused() {
    let (p, blocks) = one_rich_block();
    let error = |settings: Adapt, blocks: Vec<Option<usize>>| {
        settings.run(&p, &Covariates::new().block("gene", blocks)).unwrap_err()
    };
    assert_eq!(error(Adapt::new(), vec![None; 2000]), Error::OneBlock { name: "gene".into() });
    assert!(matches!(error(Adapt::new(), vec![Some(1), Some(2)]), Error::Length { found: 2, .. }));
    assert_eq!(error(Adapt::published(), blocks), Error::BlocksForPublished);
}
