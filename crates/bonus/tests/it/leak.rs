//! A learner must not be able to tell a hidden real row from a synthetic one.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bonus::{Bonus, Estimate, Fit, Label, Learner, LowRank, Ranking, View};
use ndarray::{Array2, Axis, concatenate, s};
use rand::Rng;

use crate::support::{draw, gaussian, normal_rows, random, vectors};

/// All that a learner was shown in one round.
type Shown = (Vec<Vec<f32>>, Vec<Label>);

/// The rank-one learner, keeping what it sees.
struct Spy(Arc<Mutex<Vec<Shown>>>);

impl Learner for Spy {
    fn name(&self) -> String {
        "spy".into()
    }

    fn rank(&self, view: &View, previous: Option<&Ranking>) -> Ranking {
        let rows = (0..view.rows()).map(|row| (view.point(row).to_vec(), view.label(row)));
        self.0.lock().unwrap().push(rows.unzip());
        LowRank(1).rank(view, previous)
    }
}

/// Runs with a bag of exactly these rows, which must fit in the one block that a thread draws.
fn spy_on(real: &Array2<f64>, bag: &Array2<f64>) -> (Fit, Vec<Shown>) {
    let (seen, next, rows) = (Arc::default(), AtomicUsize::new(0), bag.clone());
    let deal = move |_: &mut _, row: &mut [f64]| {
        row.copy_from_slice(rows.row(next.fetch_add(1, Ordering::Relaxed)).as_slice().unwrap());
    };
    let bonus = Bonus::new().sampler(deal).synthetic(bag.nrows()).learner(Spy(Arc::clone(&seen)));
    let fit = bonus.run(real.view()).unwrap();
    (fit, seen.lock().unwrap().clone())
}

#[test]
fn trading_hidden_rows_between_input_and_bag_changes_no_view() {
    let mut real = normal_rows((900, 4), 1, |row, _| if row < 4 { 3.0 } else { 0.0 });
    let mut bag = normal_rows((900, 4), 2, |_, _| 0.0);
    let (fit, before) = spy_on(&real, &bag);

    let (points, labels) = before.last().unwrap();
    let hidden = |x: &Array2<f64>| {
        let place = |row| points.iter().position(|point| point[0] == x[[row, 0]] as f32).unwrap();
        Vec::from_iter((0..900).filter(|&row| labels[place(row)] == Label::Hidden))
    };
    let pairs: Vec<_> = hidden(&real).into_iter().zip(hidden(&bag)).collect();
    assert!(before.len() == 4 && pairs.len() > 5);
    for (a, b) in pairs {
        (0..4).for_each(|j| std::mem::swap(&mut real[[a, j]], &mut bag[[b, j]]));
    }
    let (traded, after) = spy_on(&real, &bag);
    assert!(before == after);
    assert_ne!(fit.path(), traded.path());
}

#[test]
fn the_choice_of_learner_is_the_same_for_any_labelling_of_the_pool() {
    let signal = |row: usize, j: usize| if row < 150 && row % 2 == j { 4.0 } else { 0.0 };
    let pool = concatenate![
        Axis(0),
        normal_rows((900, 4), 1, signal),
        normal_rows((900, 4), 2, |_, _| 0.0)
    ];
    // The first bag is dealt from the given rows, and the second is drawn.
    let run = |real: Array2<f64>, bag: Array2<f64>| {
        let next = AtomicUsize::new(0);
        let deal = move |random: &mut _, row: &mut [f64]| match next.fetch_add(1, Ordering::Relaxed)
        {
            at if at < bag.nrows() => row.copy_from_slice(&bag.row(at).to_vec()),
            _ => row.fill_with(|| gaussian(random)),
        };
        Bonus::new().sampler(deal).synthetic(900).run(real.view()).unwrap()
    };
    let (first, second) = (pool.slice(s![..900, ..]), pool.slice(s![900.., ..]));
    let fit = run(first.to_owned(), second.to_owned());
    // Here every signal is among the synthetic rows.
    let swapped = run(second.to_owned(), first.to_owned());
    assert_eq!((fit.learner(), fit.trials()), (swapped.learner(), swapped.trials()));
    assert_eq!(fit.learner(), "rank 2");
    assert!(fit.count(0.1) > 100 && swapped.count(0.1) == 0);
}

#[test]
fn the_choice_of_bag_counts_a_strong_synthetic_row_as_it_does_a_real_one() {
    // The generous bag needs three strong rows in its pool of 4,500, and two are real. In two
    // dimensions a squared length `x` has the p-value `exp(-x / 2)`.
    let real = normal_rows((500, 2), 1, |row, _| if row < 2 { 10.0 } else { 0.0 });
    let is_strong =
        |point: &&Vec<f32>| (-(point[0].powi(2) + point[1].powi(2)) / 2.0).exp() < 0.1 / 4500.0;
    let is_generous = |&seed: &u64| {
        let seen = Arc::<Mutex<Vec<Shown>>>::default();
        let bonus = Bonus::new().seed(seed);
        bonus.clone().synthetic(4000).learner(Spy(Arc::clone(&seen))).run(real.view()).unwrap();
        let strong = seen.lock().unwrap()[0].0.iter().filter(is_strong).count();
        let synthetic = bonus.rank(0).run(real.view()).unwrap().synthetic();
        assert_eq!(synthetic, if strong >= 3 { 4000 } else { 1000 }, "seed {seed}");
        strong >= 3
    };
    // About one bag in twelve has a strong row.
    assert!((1..40).contains(&(0..80).filter(is_generous).count()));
}

/// Scores by position in the pool and by low bits, hoping that either carries the label.
struct Hunter(fn(u32, &[f32]) -> f64);

impl Learner for Hunter {
    fn name(&self) -> String {
        "hunter".into()
    }

    fn rank(&self, view: &View, _: Option<&Ranking>) -> Ranking {
        let score = |&row: &u32| self.0(row, view.point(row as usize));
        Ranking { scores: view.hidden().iter().map(score).collect(), ..Ranking::default() }
    }
}

#[test]
fn learners_that_hunt_for_the_label_find_no_signal_in_nulls() {
    let hunts: [fn(u32, &[f32]) -> f64; 3] = [
        |row, _| row.into(),
        |row, _| -f64::from(row),
        |_, point| point[0].to_bits().trailing_zeros().into(),
    ];
    // Three coins make eight distinct rows, each of them both real and synthetic many times over.
    let coins = |random: &mut bonus::Random, row: &mut [f64]| {
        row.fill_with(|| random.gen_range(0..2).into())
    };
    for (hunt, estimate) in
        hunts.into_iter().flat_map(|h| [(h, Estimate::Bh), (h, Estimate::Storey)])
    {
        let finds = |seed: &u64| {
            let bonus = Bonus::new().learner(Hunter(hunt)).estimate(estimate).seed(*seed);
            let mut x = normal_rows((300, 3), *seed, |_, _| 0.0);
            let bonus = if seed.is_multiple_of(2) {
                coins(&mut random(*seed), x.as_slice_mut().unwrap());
                bonus.sampler(coins)
            } else {
                bonus
            };
            bonus.run(x.view()).unwrap().count(0.2) > 0
        };
        // 30 are expected at most, with a standard deviation of 5.
        assert!((0..150).filter(finds).count() <= 45);
    }
}

#[test]
fn an_input_sorted_by_strength_gives_the_answer_of_an_unsorted_one() {
    let sample = draw("bonus-low-rank:n=1500:dimension=8", 3);
    let mut order: Vec<usize> = (0..1500).collect();
    order.sort_by(|&a, &b| sample.p[a].total_cmp(&sample.p[b]));
    let fit = Bonus::new().run(vectors(&sample)).unwrap();
    let sorted = Bonus::new().run(vectors(&sample).select(Axis(0), &order).view()).unwrap();
    assert_eq!(sorted.q_values(), Vec::from_iter(order.iter().map(|&row| fit.q_values()[row])));
    assert!(fit.count(0.1) > 10);
}
