//! Nulls that are correlated, or whose density falls.

use mt_core::normal::upper_tail;
use star::{Error, Finding, PValues, Star, Violation};

use crate::support::{EVERY_KIND, Kind, Study, TREE, chain, draw, run, structure};

fn violation(kind: Kind, design: &str) -> Violation {
    let sample = draw(design, 0);
    match Star::new().run(&sample.p_values(), &*structure(kind, &sample)) {
        Err(Error::Assumption(violation)) => violation,
        other => panic!("{design}: {:?}", other.map(|fit| fit.count(0.1))),
    }
}

#[test]
fn the_default_holds_fdr_where_the_procedure_of_the_paper_does_not() {
    for (kind, design, replicates) in [
        (Kind::Convex, "smooth-field:n=1600:sides=one:share=0", 20),
        (Kind::Box, "block-correlated:n=2000:covariate=position:block=50:rho=0.8:share=0", 40),
        (TREE, "tree-pooled:n=1023:sides=one", 60),
        (TREE, "tree-factor:n=500:sides=one:rho=0.8:share=0", 60),
        (TREE, "tree-hollow", 20),
    ] {
        let holds = |star| Study::of(star, kind, design, replicates).holds_fdr();
        assert!(holds(Star::new()), "{design}");
        assert!(!holds(Star::new().assume_independent(true)), "{design}");
    }
}

#[test]
fn fdr_holds_where_correlation_is_too_weak_to_be_always_seen() {
    for (kind, design) in [
        (Kind::Convex, "smooth-field:n=900:width=0.45:sides=one:share=0.1"),
        (Kind::Convex, "smooth-field:n=900:width=0.7:share=0.1"),
        (Kind::Box, "block-correlated:n=2000:covariate=position:block=100:rho=0.4"),
        (TREE, "tree-pooled:n=511"),
        (TREE, "tree-factor:n=1000:sides=one:rho=0.1"),
        (TREE, "tree-factor:n=1000:rho=0.4"),
    ] {
        let study = Study::of(Star::new(), kind, design, 80);
        assert!(study.holds_fdr() && study.refused() < 1.0, "{design}");
    }
}

#[test]
fn independent_nulls_are_seldom_refused() {
    let settings = ["share=0", "share=0.2", "share=0.5:effect=1.5", "share=0.2:null-mean=-1"];
    let discrete = [(Kind::Convex, "star-region-discrete"), (TREE, "star-tree-discrete")];
    let mut refused = Vec::new();
    for (kind, scenario) in EVERY_KIND.into_iter().chain(discrete) {
        for setting in settings {
            let design = format!("{scenario}:n=300:{setting}");
            refused.push(Study::of(Star::new().p_star(0.5), kind, &design, 30).refused());
        }
    }
    // At a rate of 1%, three standard errors of these 840 runs reach 2%.
    assert!(refused.iter().sum::<f64>() / (refused.len() as f64) < 0.02, "{refused:?}");
}

#[test]
fn a_refusal_gives_its_reason_and_the_alternative() {
    let patches = violation(Kind::Convex, "smooth-field");
    assert_eq!(patches, Violation::CorrelatedNeighbours);
    assert!(Error::Assumption(patches).to_string().contains("fdr adapt"));
    // The nulls of this design stop at 0.5.
    let Violation::FallingDensity { at } = violation(TREE, "tree-hollow") else { panic!() };
    assert!((at - 0.5).abs() < 0.06, "{at}");
}

#[test]
fn shared_noise_is_reported_with_the_spread_it_leaves() {
    // A factor with correlation 0.64 and the value 1 leaves z-scores of mean 0.8 and deviation 0.6.
    let own = draw("tree-factor:n=4000:share=0:rho=0:sides=one", 0).p;
    let shift = |&p: &f64| upper_tail(0.8 + 0.6 * mt_core::normal::upper_quantile(p));
    let p = PValues::new(Vec::from_iter(own.iter().map(shift))).unwrap();
    let Err(Error::Assumption(Violation::SharedNoise { spread })) =
        Star::new().run(&p, &chain(4000))
    else {
        panic!("not refused for shared noise")
    };
    assert!((spread - 0.6).abs() < 0.04, "{spread}");
}

#[test]
fn assuming_independence_turns_a_refusal_into_a_warning() {
    let sample = draw("smooth-field", 0);
    let star = Star::new().assume_independent(true);
    let fit = run(star, &sample.p, &*structure(Kind::Convex, &sample));
    assert!(fit.findings().contains(&Finding::Assumption(Violation::CorrelatedNeighbours)));
    assert_eq!(fit.warnings().len(), 1);
}

#[test]
fn nulls_that_are_too_seldom_blue_raise_the_estimate() {
    // A chain of 99 strong signals, one blue row, and 1,000 nulls of which 450 are blue in place of 500.
    let mut p = draw("tree-factor:n=1100:share=0:rho=0", 0).p;
    for (row, p) in p.iter_mut().enumerate() {
        let blue = row == 0 || (row >= 100 && row * 9 % 20 < 9);
        *p = if blue {
            0.5 + *p / 2.0
        } else if row < 100 {
            1e-6 * *p
        } else {
            0.001 + 0.499 * *p
        };
    }
    let q = |star: Star| run(star.p_star(0.5), &p, &chain(1100)).q_values()[99];
    // The first 100 rows have the least estimate, (1 + 1) / (chance of blue * (1 + 100)).
    assert_eq!(q(Star::new().assume_independent(true)), 2.0 / (0.5 * 101.0));
    let blue_chance = 451.0 / 1000.0 + (0.25_f64 / 1000.0).sqrt();
    assert!((q(Star::new()) * blue_chance * 101.0 - 2.0).abs() < 1e-12);
    let fit = run(Star::new().p_star(0.5), &p, &chain(1100));
    let [_, Finding::RaisedEstimate { by }] = *fit.findings() else {
        panic!("{:?}", fit.findings())
    };
    assert!((0.5 / blue_chance - 1.0..=0.25).contains(&by), "{by}");
}
