use std::sync::Arc;

use approx::assert_relative_eq;
use bonus::{Bonus, ChiSquare, Covariance, Fixed, LowRank};
use ndarray::array;

use crate::support::{draw, gaussian, normal_rows, random, vectors};

#[test]
fn the_low_rank_fit_recovers_directions_and_strengths() {
    let axes = [[0.5, 0.5, 0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.8, -0.6]];
    let strengths = [12f64, 6.0];
    let random = &mut random(1);
    let loads: Vec<[f64; 2]> =
        (0..4000).map(|_| strengths.map(|s| s.sqrt() * gaussian(random))).collect();
    let mean = |row: usize, j: usize| {
        loads.get(row).map_or(0.0, |l| l[0] * axes[0][j] + l[1] * axes[1][j])
    };
    let fit =
        Bonus::new().learner(LowRank(2)).run(normal_rows((40_000, 6), 2, mean).view()).unwrap();
    assert_eq!(fit.directions().len(), 2);
    for ((found, axis), strength) in fit.directions().iter().zip(axes).zip(strengths) {
        let cosine: f64 = found.weights.iter().zip(axis).map(|(a, b)| a * b).sum();
        assert!(cosine > 0.99, "{found:?}");
        assert_relative_eq!(found.strength, strength, max_relative = 0.15);
    }
}

#[test]
fn directions_are_weights_on_the_statistics_as_given() {
    // With correlation 0.8 and signal in the first statistic alone, the best combination is
    // proportional to the inverse covariance times (1, 0), and (1, -0.8) / 0.6 has variance 1.
    let white = normal_rows((5000, 2), 3, |_, _| 0.0);
    let mut x = white.dot(&array![[1.0, 0.8], [0.0, 0.6]]);
    (0..500).for_each(|row| x[[row, 0]] += 2.5);
    let covariance = Covariance::new(array![[1.0, 0.8], [0.8, 1.0]].view()).unwrap();
    let fit = Bonus::new().covariance(covariance).learner(LowRank(1)).run(x.view()).unwrap();
    let weights = &fit.directions()[0].weights;
    assert_relative_eq!(weights[0].abs(), 1.0 / 0.6, max_relative = 0.03);
    assert_relative_eq!(weights[1] / weights[0], -0.8, max_relative = 0.05);
}

#[test]
fn double_bonus_picks_a_rank_near_the_true_one() {
    for (rank, allowed) in [(1, &["rank 1"][..]), (3, &["rank 3", "rank 5"])] {
        let sample = draw(&format!("bonus-low-rank:n=5000:share=0.2:strength=20:rank={rank}"), 4);
        let fit = Bonus::new().run(vectors(&sample)).unwrap();
        assert!(allowed.contains(&fit.learner()), "{:?}", fit.trials());
    }
}

#[test]
fn double_bonus_chooses_among_a_users_scores() {
    let x = normal_rows((3000, 10), 5, |row, j| if row < 300 && j == 1 { 3.0 } else { 0.0 });
    let column = |name, j: usize| Arc::new(Fixed(name, move |row: &[f32]| f64::from(row[j])));
    let bonus =
        Bonus::new().learners(vec![column("first", 0), Arc::new(ChiSquare), column("second", 1)]);
    let fit = bonus.run(x.view()).unwrap();
    assert_eq!((fit.learner(), fit.trials().len()), ("second", 3));
}

#[test]
fn rare_signals_in_a_long_input_are_learnt_at_any_thread_count() {
    let sample = draw("bonus-low-rank:n=60000:share=0.005:strength=25", 6);
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Bonus::new().run(vectors(&sample)).unwrap())
    };
    let fit = with(1);
    assert_eq!(fit.q_values(), with(3).q_values());
    let found = |rejected: Vec<bool>| sample.outcome(&rejected).true_discoveries as f64;
    assert!(found(fit.rejected(0.1)) > 1.4 * found(mt_core::bh(&sample.p_values()).rejected(0.1)));
}
