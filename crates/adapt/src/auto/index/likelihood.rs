//! The masked likelihood of one row as a function of its index, tabulated so that boosting needs no logarithm.

/// The index is tabulated on this many points, an eighth apart, over `-REACH..REACH`. Beyond that a
/// row is as good as certain.
const POINTS: usize = 193;
const REACH: f32 = 12.0;

/// The two-groups likelihood of each class at each point of the index, times the class's sampling weight.
pub(super) struct Likelihood {
    pub value: Vec<[f32; POINTS]>,
    pub gradient: Vec<[f32; POINTS]>,
    /// The expected information of one row.
    pub information: [f32; POINTS],
}

#[inline]
pub(super) fn interpolate(table: &[f32; POINTS], index: f32) -> f32 {
    let along =
        ((index + REACH) * ((POINTS - 1) as f32 / (2.0 * REACH))).clamp(0.0, (POINTS - 1) as f32);
    let low = (along as u8 as usize).min(POINTS - 2);
    table[low] + (along - low as f32) * (table[low + 1] - table[low])
}

impl Likelihood {
    /// From each class's likelihood ratio of signal to null, and its probability under the null.
    pub fn new(ratios: &[f64], null: &[f64], weights: &[f32]) -> Self {
        let share: [f64; POINTS] = std::array::from_fn(|at| {
            1.0 / (1.0 + (f64::from(REACH) * (1.0 - 2.0 * at as f64 / (POINTS - 1) as f64)).exp())
        });
        let mut likelihood =
            Self { value: Vec::new(), gradient: Vec::new(), information: [0.0; POINTS] };
        for ((ratio, null), weight) in ratios.iter().zip(null).zip(weights) {
            let density = share.map(|share| 1.0 + share * (ratio - 1.0));
            let gradient: [f64; POINTS] =
                std::array::from_fn(|at| share[at] * (ratio / density[at] - 1.0));
            (0..POINTS).for_each(|at| {
                likelihood.information[at] += (null * density[at] * gradient[at].powi(2)) as f32
            });
            likelihood.value.push(density.map(|density| weight * (density as f32).ln()));
            likelihood.gradient.push(gradient.map(|gradient| weight * gradient as f32));
        }
        likelihood
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// Two classes that a null and a signal fall in with chances (0.8, 0.2) and (0.2, 0.8).
    #[test]
    fn the_tables_hold_the_likelihood_its_slope_and_the_binomial_information() {
        let likelihood = Likelihood::new(&[0.25, 4.0], &[0.8, 0.2], &[1.0, 3.0]);
        for index in [-3.0, -0.5, 1.0] {
            let share = |index: f64| 1.0 / (1.0 + (-index).exp());
            let second = |index: f64| 0.2 + 0.6 * share(index);
            let value = |index: f64| 3.0 * (second(index) / 0.2).ln();
            let slope = |of: &dyn Fn(f64) -> f64| (of(index + 1e-5) - of(index - 1e-5)) / 2e-5;
            let information = slope(&second).powi(2) / (second(index) * (1.0 - second(index)));

            let at = |table| f64::from(interpolate(table, index as f32));
            assert_relative_eq!(at(&likelihood.value[1]), value(index), max_relative = 1e-4);
            assert_relative_eq!(at(&likelihood.gradient[1]), slope(&value), max_relative = 1e-4);
            assert_relative_eq!(at(&likelihood.information), information, max_relative = 1e-4);
        }
    }
}
