//! Nothing that steers a run may depend on a hidden colour or on the order of the input.

use mt_sim::{Sample, Values};
use rand::RngExt;
use rand::seq::SliceRandom;
use star::{Graph, Hierarchy, PValues, Score, Star, View};

use crate::support::{EVERY_KIND, Kind, TREE, draw, random, run, structure};

/// The p-value of the other colour that shows the same masked value at `p* = 1/2`. Both are exact
/// on a grid of multiples of `2^-24`.
fn twin(p: f64) -> f64 {
    if p > 0.5 { p - 0.5 } else { p + 0.5 }
}

/// A sample whose p-values are distinct odd multiples of `2^-24`, as are their twins.
fn on_grid(design: &str, seed: u64) -> Sample {
    let mut sample = draw(design, seed);
    let mut seen = std::collections::HashSet::new();
    for p in &mut sample.p {
        let from = (*p * f64::from(1 << 23)) as u32;
        let free = (from..).find(|step| seen.insert(step % (1 << 22))).unwrap();
        *p = f64::from(2 * (free % (1 << 23)) + 1) / f64::from(1 << 24);
    }
    sample
}

#[test]
fn trading_the_colours_of_rows_still_hidden_changes_no_earlier_step() {
    for (kind, scenario) in EVERY_KIND {
        for score in [Score::ModelAssisted, Score::ModelFree] {
            let sample = on_grid(&format!("{scenario}:n=800:share=0.2"), 1);
            let (star, shape) = (Star::new().p_star(0.5).score(score), structure(kind, &sample));
            let first = run(star, &sample.p, &*shape);
            // Trading as many reds as blues keeps the estimate, up to the stop at 0.4.
            let hidden = first.discoveries(0.4);
            let (blue, red): (Vec<usize>, Vec<usize>) =
                hidden.iter().partition(|&&i| sample.p[i] > 0.5);
            assert!(blue.len() > 10, "{kind:?}");
            let mut p = sample.p.clone();
            blue.iter().chain(&red[..blue.len()]).for_each(|&row| p[row] = twin(p[row]));
            let second = run(star, &p, &*shape);
            assert_eq!(second.discoveries(0.4), hidden, "{kind:?}");
            let outside = (0..p.len()).filter(|row| !hidden.contains(row));
            outside.for_each(|row| assert_eq!(first.q_values()[row], second.q_values()[row]));
            assert_ne!(first.q_values(), second.q_values());
        }
    }
}

#[test]
fn the_first_view_is_the_same_for_any_colouring() {
    for (kind, scenario) in EVERY_KIND {
        let sample = on_grid(&format!("{scenario}:n=300"), 2);
        let first_view = |p: Vec<f64>| {
            let mut seen = None;
            let look = |view: &View| {
                let revealed = (0..300).filter_map(|row| view.revealed(row)).count();
                let rows = view.arrange(&Vec::from_iter(0..300));
                seen.get_or_insert((view.masked().to_vec(), rows, revealed));
                vec![0.0; 300]
            };
            let star = Star::new().p_star(0.5);
            star.run_with(&PValues::new(p).unwrap(), &*structure(kind, &sample), look).unwrap();
            seen.unwrap()
        };
        let random = &mut random(3);
        let recoloured =
            sample.p.iter().map(|&p| if random.random_bool(0.5) { twin(p) } else { p });
        let (one, other) = (first_view(sample.p.clone()), first_view(recoloured.collect()));
        assert_eq!((&one, one.2), (&other, 0));
    }
}

/// The values of `p*` that a run chooses from.
const GRID: [f64; 4] = [0.1003, 0.3007, 0.5503, 0.8009];

/// The masked value at `GRID[index]`, from the manual's description of the masks.
fn masked(p: f64, index: usize) -> f64 {
    let top = GRID.get(index + 1).copied();
    let above = top.map_or(p, |_| masked(p, index + 1));
    let (p_star, top) = (GRID[index], top.unwrap_or(1.0));
    if above > p_star { p_star * (above - p_star) / (top - p_star) } else { above }
}

/// A p-value with this masked value at `GRID[index]`, whose colour under each mask is drawn afresh.
fn unmasked(masked: f64, index: usize, random: &mut impl RngExt) -> f64 {
    (index..GRID.len()).fold(masked, |value, at| {
        let (p_star, top) = (GRID[at], GRID.get(at + 1).copied().unwrap_or(1.0));
        let blue = random.random_bool(1.0 - p_star / top);
        if blue { p_star + (top - p_star) * value / p_star } else { value }
    })
}

#[test]
fn the_choice_of_p_star_is_the_same_for_any_colouring_under_its_mask() {
    let settings =
        ["share=0.02:effect=4", "share=0.04", "share=0.1:effect=2", "share=0.3:effect=1.5"];
    // Recoloured signals look like nothing that the checks allow.
    let star = Star::new().assume_independent(true).allow_revealing_coordinates(true);
    let mut chosen = [false; GRID.len()];
    for (kind, scenario) in EVERY_KIND {
        for (seed, setting) in (0..).zip(settings) {
            let mut sample = draw(&format!("{scenario}:n=600:{setting}"), seed);
            // A smaller p-value would lose its digits on turning blue.
            sample.p.iter_mut().for_each(|p| *p += 1e-9 * (1.0 - *p));
            let shape = structure(kind, &sample);
            let p_star = run(star, &sample.p, &*shape).p_star();
            let index = GRID.iter().position(|&value| value == p_star).unwrap();
            chosen[index] = true;

            let random = &mut random(seed);
            let recolour = |&p: &f64| unmasked(masked(p, index), index, random);
            let p: Vec<f64> = sample.p.iter().map(recolour).collect();
            assert_eq!(run(star, &p, &*shape).p_star(), p_star, "{kind:?} with {setting}");
        }
    }
    assert_eq!(chosen, [true; GRID.len()]);
}

#[test]
fn scores_that_hunt_for_the_colour_find_no_signal_in_sorted_nulls() {
    let scores: [fn(usize, f32) -> f64; 4] = [
        |row, _| row as f64,
        |row, _| -(row as f64),
        |_, masked| masked.to_bits().trailing_zeros().into(),
        |_, masked| -f64::from(masked.to_bits().trailing_zeros()),
    ];
    // With no edges any set is allowed, so the score has a free hand.
    let free = crate::support::hierarchy(400, &[], star::Heredity::Tree);
    for hunt in scores {
        let finds = |seed: &u64| {
            let random = &mut random(*seed);
            let mut p: Vec<f64> = (0..400).map(|_| random.random()).collect();
            p.sort_by(f64::total_cmp);
            let score = |view: &View| (0..).zip(view.masked()).map(|(i, &m)| hunt(i, m)).collect();
            let star = Star::new().p_star(0.5).assume_independent(true);
            let fit = star.run_with(&PValues::new(p).unwrap(), &free, score);
            fit.unwrap().count(0.2) > 0
        };
        // With no signal FDR is the chance of any discovery. So at most 80 of 400 runs are expected
        // to have one, with a standard deviation of 8. A score that saw colours would find some in all.
        assert!((0..400).filter(finds).count() <= 80 + 3 * 8);
    }
}

/// The q-values in the sample's own order, from a run on its rows in another.
fn q_in_order(kind: Kind, sample: &Sample, order: &[usize]) -> Vec<f64> {
    let mut moved = sample.clone();
    moved.p = order.iter().map(|&row| sample.p[row]).collect();
    for column in &mut moved.covariates {
        column.values = match &column.values {
            Values::Numeric(x) => Values::Numeric(order.iter().map(|&row| x[row]).collect()),
            Values::Categorical(x) => {
                Values::Categorical(order.iter().map(|&row| x[row]).collect())
            }
        };
    }
    let shape = match kind {
        Kind::Graph(heredity) => {
            let id = |row: &usize| format!("node {row}");
            let edges = sample.edges.iter().flatten().map(|(a, b)| (id(a), id(b)));
            let graph = Graph::from_ids(order.iter().map(id).collect(), edges).unwrap();
            Box::new(Hierarchy::new(graph, heredity).unwrap())
        }
        _ => structure(kind, &moved),
    };
    let fit = run(Star::new(), &moved.p, &*shape);
    let mut q = vec![0.0; order.len()];
    order.iter().zip(fit.q_values()).for_each(|(&row, &value)| q[row] = value);
    q
}

#[test]
fn an_input_sorted_by_p_gives_the_answer_of_a_shuffled_one() {
    let tied = [(Kind::Convex, "star-region-discrete"), (TREE, "star-tree-discrete")];
    for (kind, scenario) in EVERY_KIND.into_iter().chain(tied) {
        let mut sample = draw(&format!("{scenario}:n=900:share=0.2"), 4);
        // Coarse coordinates put several rows at each point.
        for column in &mut sample.covariates {
            if let Values::Numeric(x) = &mut column.values {
                x.iter_mut().for_each(|x| *x = (*x * 12.0).round());
            }
        }
        let mut order: Vec<usize> = (0..900).collect();
        order.shuffle(&mut random(5));
        let shuffled = q_in_order(kind, &sample, &order);
        order.sort_by(|&a, &b| sample.p[a].total_cmp(&sample.p[b]));
        assert_eq!(q_in_order(kind, &sample, &order), shuffled, "{scenario}");
        assert!(shuffled.iter().any(|&q| q <= 0.2), "{scenario}");
    }
}
