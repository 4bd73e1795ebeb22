//! Seeded studies of FDR and power.

use star::{Score, Star};

use crate::support::{EVERY_KIND, Kind, STRONG, Study, TREE, WEAK};

/// Checks FDR, and returns the power at 0.1.
fn study(star: Star, kind: Kind, design: &str, replicates: u64) -> f64 {
    let study = Study::of(star, kind, design, replicates);
    assert!(study.holds_fdr(), "{kind:?} on {design}");
    study.power()
}

#[test]
fn the_default_beats_the_published_model_free_power() {
    for (design, published) in
        [("region-centre", 0.869), ("region-corner", 0.858), ("region-ellipse", 0.925)]
    {
        let power = study(Star::new(), Kind::Convex, design, 48);
        assert!(power >= published, "{design}: {power}");
    }
}

#[test]
fn both_scores_hold_fdr_and_find_signals_that_have_the_shape() {
    for (kind, scenario) in EVERY_KIND {
        for star in [Star::new(), Star::new().score(Score::ModelFree).p_star(0.5)] {
            let power = study(star, kind, &format!("{scenario}:n=500:share=0.2"), 50);
            assert!(power > 0.6, "{kind:?} with {star:?}: {power}");
        }
    }
}

#[test]
fn fdr_holds_without_any_signal() {
    for (kind, scenario) in EVERY_KIND {
        study(Star::new(), kind, &format!("{scenario}:n=200:share=0"), 100);
    }
}

#[test]
fn fdr_holds_when_shape_and_model_are_wrong() {
    for (kind, design) in [
        (Kind::Convex, "star-region:truth=two-discs:share=0.4:effect=6"),
        (Kind::Convex, "star-region:truth=scattered:share=0.7"),
        (Kind::Box, "star-region:truth=ring:share=0.5"),
        (TREE, "star-tree:truth=scattered:share=0.5"),
        (STRONG, "star-dag:truth=weak:share=0.4"),
        (WEAK, "star-dag:truth=scattered:share=0.4:effect=1.5"),
    ] {
        study(Star::new(), kind, &format!("{design}:n=400"), 80);
    }
}

#[test]
fn discrete_p_values_keep_fdr_and_power() {
    for (kind, scenario) in [(Kind::Convex, "star-region-discrete"), (TREE, "star-tree-discrete")] {
        study(Star::new(), kind, &format!("{scenario}:n=400:share=0.4:truth=scattered"), 80);
        let power = study(Star::new(), kind, &format!("{scenario}:n=400:share=0.2:effect=3"), 50);
        assert!(power > 0.7, "{scenario}: {power}");
    }
}

#[test]
fn nulls_that_pile_up_near_one_cost_no_power() {
    for (kind, scenario) in EVERY_KIND {
        let power =
            study(Star::new(), kind, &format!("{scenario}:n=500:share=0.2:null-mean=-3"), 20);
        assert!(power > 0.85, "{kind:?}: {power}");
    }
}
