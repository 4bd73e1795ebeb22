//! Summaries of a value that is measured on each stratum of a covariate, in the covariate's order.

use std::ops::Range;

/// The interval of strata with the largest sum. It is empty if no value is positive.
pub fn best_interval(values: &[f64]) -> Range<usize> {
    let (mut best, mut best_sum) = (0..0, 0.0);
    let (mut start, mut sum) = (0, 0.0);
    for (stratum, value) in values.iter().enumerate() {
        sum += value;
        if sum <= 0.0 {
            (start, sum) = (stratum + 1, 0.0);
        } else if sum > best_sum {
            (best, best_sum) = (start..stratum + 1, sum);
        }
    }
    best
}

/// How much the heights rise again on the way out from their peak, as a share of their range.
pub fn reversals(heights: &[f64]) -> f64 {
    let peak = (0..heights.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
    let Some(peak) = peak else { return 0.0 };
    let before: f64 = heights[..=peak].windows(2).map(|pair| (pair[0] - pair[1]).max(0.0)).sum();
    let after: f64 = heights[peak..].windows(2).map(|pair| (pair[1] - pair[0]).max(0.0)).sum();
    let range = heights[peak] - heights.iter().copied().fold(f64::INFINITY, f64::min);
    (before + after) / range.max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::{best_interval, reversals};

    #[test]
    fn the_best_interval_spans_a_dip_only_if_that_pays() {
        assert_eq!(best_interval(&[1.0, -2.0, 3.0, -1.0, 2.0, -4.0]), 2..5);
        assert!(best_interval(&[-1.0, -2.0]).is_empty());
    }

    #[test]
    fn reversals_add_the_rises_on_both_sides_of_the_peak() {
        assert_eq!(reversals(&[0.0, 1.0, 4.0, 2.0]), 0.0);
        // Rises of 1 and 2 on the way out, over a range of 4.
        assert_eq!(reversals(&[1.0, 0.0, 4.0, 1.0, 3.0]), 0.75);
        assert_eq!(reversals(&[]), 0.0);
    }
}
