use mt_core::hash::{mix, unit};

/// One mask for each value of `p*` in a grid. Each shows a function of what the next higher one shows.
pub(super) struct Masks {
    /// In ascending order.
    pub grid: Vec<f64>,
    /// Whether the p-values are discrete or rounded.
    pub tied: bool,
}

impl Masks {
    /// The masked value at `p* = grid[index]`, to 24 bits since further ones would betray the colour.
    ///
    /// Each mask, from the top down, shifts the values above its `p*` onto those below. The largest
    /// p-values thus look the least promising, which suits conservative nulls. A tied p-value would
    /// betray its colour by where it lands, so it lands on a uniform draw from the row's `stream`.
    pub fn apply(&self, p: f64, stream: u64, index: usize) -> f32 {
        let mut masked = p;
        let mut top = 1.0;
        for (step, &p_star) in self.grid[index..].iter().rev().enumerate() {
            if masked > p_star {
                let position = if self.tied || masked == 1.0 {
                    unit(mix(stream, step as u64))
                } else {
                    (masked - p_star) / (top - p_star)
                };
                masked = p_star * position;
            }
            top = p_star;
        }
        (masked as f32).max(f32::MIN_POSITIVE)
    }
}
