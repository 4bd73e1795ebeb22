//! Short seeded studies of FDR and power. `cargo xtask validate` runs the long ones.

use adapt::{Adapt, Fit, Mask, Observed, Rule, View};
use mt_sim::Sample;
use rayon::prelude::*;

use crate::support::{assert_fdr_holds, by_p, covariates, draw, reordered};

fn default(sample: &Sample) -> Fit {
    Adapt::new().run(&sample.p_values(), &covariates(sample)).unwrap()
}

fn textbook(sample: &Sample) -> Fit {
    Adapt::new().assume_independent(true).run(&sample.p_values(), &covariates(sample)).unwrap()
}

#[test]
fn the_default_controls_fdr() {
    let designs = [
        "all-null:n=300",
        "sparse:n=1000",
        "dense:n=500",
        "tiny",
        "inside-null:n=500",
        "fisher:n=500",
        "rank-sum:n=600",
        "rank-sum:n=3000:share=0:levels=3",
        "permutation-99",
        "permutation-999:n=500:share=0",
    ];
    for method in [default, textbook] {
        designs.iter().for_each(|design| assert_fdr_holds(design, 200, 0.1, method));
    }
}

/// The true discoveries at 0.1 of a method, BH and the Bayes oracle, over seeded replicates.
fn true_discoveries(design: &str, replicates: u64, method: fn(&Sample) -> Fit) -> [f64; 3] {
    let generator = mt_sim::design(design).unwrap().generator();
    let replicate = |seed| {
        let sample = generator.draw(seed);
        let bh = mt_core::bh(&sample.p_values()).rejected(0.1);
        [method(&sample).rejected(0.1), bh, sample.oracle(0.1).unwrap()].map(|rejected| {
            rejected.iter().zip(&sample.non_null).filter(|&(&found, &real)| found && real).count()
        })
    };
    let found: Vec<[usize; 3]> = (0..replicates).into_par_iter().map(replicate).collect();
    [0, 1, 2].map(|method| found.iter().map(|found| found[method] as f64).sum())
}

#[test]
fn a_useless_covariate_costs_next_to_nothing() {
    for scenario in ["sparse", "tiny", "half-signal", "rank-sum", "permutation-99", "pile-at-one"] {
        let [ours, bh, _] =
            true_discoveries(&format!("{scenario}:covariate=useless"), 100, default);
        assert!(ours >= 0.93 * bh, "{scenario}: {ours} true discoveries to BH's {bh}");
    }
}

#[test]
fn informative_covariates_bring_the_textbook_procedure_close_to_the_oracle() {
    for (design, share) in [("dense", 0.95), ("category", 0.95), ("interaction", 0.9)] {
        let [ours, _, oracle] = true_discoveries(design, 10, textbook);
        assert!(ours >= share * oracle, "{design}: {ours} true discoveries to {oracle}");
        let [guarded, ..] = true_discoveries(design, 10, default);
        assert!(guarded >= 0.88 * ours, "{design}: the default has {guarded} to {ours}");
    }
}

/// With enough rows, a curve under any finite penalty fits better than a flat one.
#[test]
fn millions_of_rows_keep_their_covariate() {
    let [ours, bh, oracle] = true_discoveries("sparse:n=4000000", 1, textbook);
    assert!(ours >= 0.97 * oracle && oracle > 1.15 * bh, "{ours} to {oracle}, and BH has {bh}");
}

/// Rules that try to keep the red rows: by their place in a file sorted by p, by the low bits that
/// folding would coarsen, and by repeating whatever revealed a blue row.
fn adversary(kind: usize) -> Box<dyn Rule> {
    let each = |score: fn(&View, usize, f64) -> f64| -> Box<dyn Rule> {
        Box::new(move |view: &View| {
            let rows = view.hidden().iter().zip(view.masked());
            rows.map(|(&row, masked)| score(view, row as usize, masked)).collect::<Vec<f64>>()
        })
    };
    match kind {
        0 => each(|_, row, _| row as f64),
        1 => each(|_, row, _| -(row as f64)),
        2 => each(|_, _, masked| masked.to_bits().trailing_zeros().into()),
        _ => each(|view, row, _| {
            let is_large =
                |row: usize| matches!(view.observed(row), Observed::Revealed { p } if p > 0.5);
            (row.saturating_sub(3)..view.len().min(row + 4)).filter(|&row| is_large(row)).count()
                as f64
        }),
    }
}

#[test]
fn adversarial_rules_cannot_break_fdr_control() {
    for mask in Mask::ALL {
        for kind in 0..4 {
            assert_fdr_holds("all-null:n=100", 300, 0.2, |sample| {
                // Under the global null the truth needs no reordering.
                let sorted = reordered(sample, &by_p(sample));
                let (p, x) = (sorted.p_values(), covariates(&sorted));
                Adapt::new().mask(mask).run_with(&p, &x, adversary(kind).as_mut()).unwrap()
            });
        }
    }
}

#[test]
fn runs_of_identical_rows_do_not_blur_a_category() {
    let mut sample = draw("category:n=300000", 0);
    let continuous = default(&sample).count(0.1);
    sample.p.iter_mut().for_each(|p| *p = (*p * 1000.0).ceil() / 1000.0);
    let rounded = default(&sample).count(0.1);
    assert!(rounded as f64 > 0.95 * continuous as f64, "{rounded} to {continuous}");
}
