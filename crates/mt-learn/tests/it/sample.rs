//! Systematic samples, against their definition.

use approx::assert_relative_eq;
use mt_learn::resample;
use mt_learn::sample::{Drawn, chances_by_rank, draw};

#[test]
fn over_all_starts_each_row_is_drawn_with_its_chance() {
    let chances = [0.125, 1.0, 0.0, 0.5, 7.0, 0.875, 0.25];
    let mut times = [0; 7];
    for start in 0..8 {
        for Drawn { row, weight } in draw(chances, f64::from(start) / 8.0) {
            assert_eq!(weight, chances[row].min(1.0).recip());
            times[row] += 1;
        }
    }
    assert_eq!(times, [1, 8, 0, 4, 8, 7, 2]);
}

#[test]
fn a_sample_by_rank_has_its_size_stands_for_every_row_and_keeps_the_first() {
    for rows in [0, 1, 999, 1000, 1001, 1200, 5000, 1_000_000] {
        for start in [0.0, 0.3, 0.99] {
            let sample: Vec<Drawn> = draw(chances_by_rank(rows, 1000), start).collect();
            assert_relative_eq!(sample.len() as f64, rows.min(1000) as f64, max_relative = 0.01);
            let total: f64 = sample.iter().map(|drawn| drawn.weight).sum();
            assert_relative_eq!(total, rows as f64, max_relative = 0.005);
            assert!(sample.iter().enumerate().take(50).all(|(at, drawn)| drawn.row == at));
        }
    }
    assert_eq!(draw(chances_by_rank(10, 0), 0.5).count(), 0);
}

#[test]
fn resampling_gives_each_row_its_share_to_within_one() {
    let weights: Vec<f64> = (1..=200).map(|i| 1e-3 * f64::from(i % 17).powi(2)).collect();
    let (rows, total) = (resample(&weights), weights.iter().sum::<f64>());
    assert_eq!(rows.len(), 400);
    for (row, weight) in weights.iter().enumerate() {
        let copies = rows.iter().filter(|&&drawn| drawn == row).count();
        assert!((copies as f64 - 400.0 * weight / total).abs() < 1.0);
    }
    assert!(resample(&[0.0, 0.0]).is_empty());
}

#[test]
#[should_panic(expected = "a row's chance is NaN")]
fn a_missing_chance_is_refused() {
    draw([0.5, f64::NAN], 0.5).count();
}
