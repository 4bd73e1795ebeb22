//! Nothing that orders the rows may depend on which hidden rows are red.

use adapt::{Adapt, AutoRule, Mask, MaskShape, Observed, Rule, View};
use mt_sim::{Sample, Values};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{by_p, covariates, draw, reordered};

/// The first covariate, which must be numeric and name each row.
fn names(sample: &Sample) -> &[f64] {
    let Values::Numeric(values) = &sample.covariates[0].values else {
        panic!("the first covariate must be numeric")
    };
    values
}

/// What a run did in its first rounds.
struct Trace {
    mask: MaskShape,
    /// The name of each row revealed, in order.
    order: Vec<f64>,
    /// How many of those went before the last round.
    earlier: usize,
    /// The covariates that were not found correlated.
    usable: Vec<usize>,
    /// The input row and masked value of those hidden before the last round.
    hidden: Vec<(usize, f64)>,
}

fn trace(settings: Adapt, sample: &Sample, rounds: usize, rule: &mut dyn Rule) -> Trace {
    let (p, x) = (sample.p_values(), covariates(sample));
    let mut session = settings.start(&p, &x).unwrap();
    (1..rounds).for_each(|_| assert!(session.step(rule), "the run ended before round {rounds}"));
    let shown = session.view().values(0);
    let input_row =
        |row: &u32| names(sample).iter().position(|&name| name == shown[*row as usize]).unwrap();
    let hidden =
        session.view().hidden().iter().map(input_row).zip(session.view().masked()).collect();
    let earlier = session.view().revealed().len();
    // A round reveals nothing if all of its batch is spared.
    while session.step(rule) && session.view().revealed().len() == earlier {}
    let order = session.view().revealed().iter().rev().map(|&row| shown[row as usize]).collect();
    Trace {
        mask: *session.view().mask(),
        order,
        earlier,
        usable: session.view().usable().to_vec(),
        hidden,
    }
}

/// The sample with the colours of its hidden rows shuffled, sorted by p.
fn recoloured(original: &Sample, trace: &Trace, seed: u64) -> Sample {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut is_red: Vec<bool> =
        trace.hidden.iter().map(|&(row, _)| original.p[row] <= trace.mask.red_limit()).collect();
    // A double cannot hold a blue p-value that folds to less than this in full.
    let movable = trace.hidden.partition_point(|&(_, masked)| masked < 1e-7);
    is_red[movable..].shuffle(&mut rng);
    let mut shuffled = original.clone();
    for (&(row, masked), red) in trace.hidden.iter().zip(is_red).skip(movable) {
        shuffled.p[row] =
            if red { masked } else { trace.mask.blue_points(masked).choose(&mut rng).unwrap().0 };
    }
    reordered(&shuffled, &by_p(&shuffled))
}

/// Whether shuffling the colours of the rows hidden before the given round changes the order up to
/// and including its batch. Both files are sorted by p, as result files often are.
///
/// The sample needs continuous p-values. `rule` is given the file, so that a test can cheat with it.
pub fn leaks(
    settings: Adapt,
    sample: &Sample,
    round: usize,
    rule: impl Fn(&Sample) -> Box<dyn Rule>,
) -> bool {
    let original = reordered(sample, &by_p(sample));
    let before = trace(settings, &original, round, rule(&original).as_mut());
    let shuffled = recoloured(&original, &before, round as u64);
    let after = trace(settings, &shuffled, round, rule(&shuffled).as_mut());
    // Where a batch ends may depend on the counts along the way, which the view shows.
    let shared = before.order.len().min(after.order.len());
    assert!(shared > before.earlier, "round {round} revealed nothing");
    (before.mask, before.usable, &before.order[..shared])
        != (after.mask, after.usable, &after.order[..shared])
}

#[test]
fn the_default_rule_does_not_see_colours() {
    for design in ["dense:n=1500", "sparse:n=1500", "inside-null:n=1500", "interaction:n=2000"] {
        let sample = draw(design, 1);
        for &mask in &Mask::ALL {
            for round in [1, 2, 4] {
                let leaked =
                    leaks(Adapt::new().mask(mask), &sample, round, |_| Box::new(AutoRule::new()));
                assert!(!leaked, "{design}, {mask} mask, round {round}");
            }
        }
    }
}

/// The verdict on each covariate, the weights that stand in for it and so the order must all survive.
#[test]
fn the_detector_and_the_weights_do_not_see_colours() {
    for design in
        ["block-correlated:n=2000:covariate=position", "autocorrelated:n=2000:covariate=position"]
    {
        let sample = draw(design, 1);
        for round in [1, 2, 3, 5] {
            let leaked = leaks(Adapt::new(), &sample, round, |_| Box::new(AutoRule::new()));
            assert!(!leaked, "{design}, round {round}");
        }
        assert_eq!(
            trace(Adapt::new(), &sample, 5, &mut AutoRule::new()).usable,
            [0; 0],
            "{design}"
        );
    }
}

/// Whether shuffling the colours of the rows hidden after some rounds changes `statistic` then.
fn statistic_leaks(
    sample: &Sample,
    rounds: usize,
    statistic: impl Fn(&Sample, &View) -> f64,
) -> bool {
    let original = reordered(sample, &by_p(sample));
    let value = |sample: &Sample| {
        let (p, x) = (sample.p_values(), covariates(sample));
        let (mut session, mut rule) = (Adapt::new().start(&p, &x).unwrap(), AutoRule::new());
        (0..rounds).for_each(|_| assert!(session.step(&mut rule)));
        statistic(sample, session.view())
    };
    let hidden_then = trace(Adapt::new(), &original, rounds + 1, &mut AutoRule::new());
    value(&original) != value(&recoloured(&original, &hidden_then, 0))
}

#[test]
fn the_second_count_does_not_see_colours() {
    let sample = draw("dense:n=1500", 1);
    let raised = |_: &Sample, view: &View| {
        assert!(
            view.guarded_fdp() > 1.05 * view.fdp(),
            "the second count must be the one in force"
        );
        view.guarded_fdp()
    };
    for rounds in [0, 1, 2, 4] {
        assert!(!statistic_leaks(&sample, rounds, raised), "after {rounds} rounds");
    }
    // The same count from the raw p-values is caught.
    let raw = |sample: &Sample, _: &View| sample.p.iter().filter(|&&p| p <= 0.001).count() as f64;
    assert!(statistic_leaks(&sample, 2, raw));
}

#[test]
fn a_rule_that_reads_everything_in_the_view_does_not_see_colours() {
    let nosy = |view: &View| {
        let x = view.values(0);
        let score = |&row: &u32| {
            let Observed::Hidden { masked } = view.observed(row as usize) else { unreachable!() };
            let bits =
                masked.to_bits() ^ x[row as usize].to_bits() ^ u64::from(row) ^ view.red() as u64;
            bits.wrapping_mul(0x9E37_79B9_7F4A_7C15).reverse_bits() as f64
        };
        view.hidden().iter().map(score).collect::<Vec<f64>>()
    };
    for &mask in &Mask::ALL {
        assert!(
            !leaks(Adapt::new().mask(mask), &draw("dense:n=800", 2), 3, |_| Box::new(nosy)),
            "{mask} mask"
        );
    }
}

#[test]
fn a_rule_that_holds_the_file_is_caught() {
    let cheat = |file: &Sample| -> Box<dyn Rule> {
        let file = file.clone();
        Box::new(move |view: &View| {
            let x = view.values(0);
            let p = |&row: &u32| {
                file.p[names(&file).iter().position(|&name| name == x[row as usize]).unwrap()]
            };
            // The true p-value only nudges the order.
            view.hidden()
                .iter()
                .zip(view.masked())
                .map(|(row, masked)| masked + 1e-3 * p(row))
                .collect::<Vec<f64>>()
        })
    };
    for &mask in &Mask::ALL {
        assert!(leaks(Adapt::new().mask(mask), &draw("dense:n=800", 3), 2, cheat), "{mask} mask");
    }
}

/// Whether moving each row among the points that share its finest fold changes what `select` picks.
fn selector_leaks(sample: &Sample, select: impl Fn(&Sample) -> f64) -> bool {
    const LEGS: u32 = 120;
    let (p, x) = (sample.p_values(), covariates(sample));
    let (from, to) = Adapt::new().start(&p, &x).unwrap().view().mask().blue_interval();
    let width = (to - from) / f64::from(LEGS);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut moved = sample.clone();
    for p in moved.p.iter_mut().filter(|p| **p <= to - from || (from < **p && **p <= to)) {
        let along = if *p <= to - from { *p } else { to - *p } / width;
        let folded = (along - 2.0 * (along / 2.0).round()).abs();
        let leg = rng.random_range(0..LEGS);
        let distance = width * (f64::from(leg) + if leg % 2 == 0 { folded } else { 1.0 - folded });
        // A double cannot hold a large p-value that folds to less than this in full.
        if folded > 1e-5 {
            *p = if rng.random_bool(0.5) { distance } else { to - distance };
        }
    }
    select(sample) != select(&moved)
}

#[test]
fn the_stretch_depends_on_the_finest_fold_alone() {
    let zeta = |sample: &Sample| {
        let (p, x) = (sample.p_values(), covariates(sample));
        Adapt::new().start(&p, &x).unwrap().view().mask().zeta()
    };
    let mut chosen = Vec::new();
    for design in
        ["all-null", "tiny", "sparse", "dense", "inside-null", "region-centre", "smooth-field"]
    {
        for sample in (0..5).map(|seed| draw(design, seed)) {
            assert!(!selector_leaks(&sample, zeta), "{design}");
            chosen.push(zeta(&sample));
        }
    }
    assert!(chosen.iter().any(|&zeta| zeta <= 2.0) && chosen.iter().any(|&zeta| zeta >= 20.0));
}

#[test]
fn a_selector_that_counts_discoveries_is_caught() {
    let by_bh = |sample: &Sample| {
        (800.0 / (1 + mt_core::bh(&sample.p_values()).count(0.1)) as f64).log2().ceil()
    };
    assert!(selector_leaks(&draw("dense", 0), by_bh));
}
