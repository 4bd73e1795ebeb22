/// A function that is linear between its knots and constant beyond them.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// At least one, with distinct ascending x.
    pub(crate) knots: Vec<(f64, f64)>,
}

impl Curve {
    /// The points `(x, y)` at which the slope may change, in ascending x.
    pub fn knots(&self) -> &[(f64, f64)] {
        &self.knots
    }

    /// The value at `x`; NaN if `x` is.
    pub fn predict(&self, x: f64) -> f64 {
        let (x0, y0) = self.knot_before(x);
        match self.knots.get(self.knots.partition_point(|knot| knot.0 <= x)) {
            _ if x.is_nan() => x,
            Some(&(x1, y1)) if x > x0 => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            _ => y0,
        }
    }

    /// The value at the last knot not beyond `x`, for a step function; NaN if `x` is.
    pub fn predict_step(&self, x: f64) -> f64 {
        if x.is_nan() { x } else { self.knot_before(x).1 }
    }

    fn knot_before(&self, x: f64) -> (f64, f64) {
        self.knots[self.knots.partition_point(|knot| knot.0 <= x).saturating_sub(1)]
    }
}
