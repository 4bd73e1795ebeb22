use crate::error::{check_finite, check_length, check_not_negative};
use crate::{Curve, Error};

/// The least concave function that lies on or above a set of points.
#[derive(Debug, Clone, PartialEq)]
pub struct Majorant {
    /// Where several points share the first x, the lowest of them.
    foot: f64,
    curve: Curve,
}

impl Majorant {
    /// The majorant of points in any order, in linear time if `x` ascends.
    ///
    /// # Errors
    /// An [`Error`] for no points, unequal lengths, or a value that is not finite.
    pub fn new(x: &[f64], y: &[f64]) -> Result<Self, Error> {
        check_length("x", x.len(), y.len())?;
        check_finite("x", x)?;
        check_finite("y", y)?;
        // Adding 0 turns -0 into 0, so that the two sort as a tie.
        let mut points: Vec<(f64, f64)> = x.iter().zip(y).map(|(&x, &y)| (x + 0.0, y)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let foot = points.first().ok_or(Error::NoWeight)?.1;
        let mut knots: Vec<(f64, f64)> = Vec::new();
        for tied in points.chunk_by(|a, b| a.0 == b.0) {
            let point = tied[tied.len() - 1];
            while matches!(knots[..], [.., a, b] if slope(a, b) <= slope(b, point)) {
                knots.pop();
            }
            knots.push(point);
        }
        Ok(Self { foot, curve: Curve { knots } })
    }

    /// The majorant of a sample's empirical distribution function, from (0, 0). Its
    /// [`slope`](Self::slope) is the decreasing density of highest likelihood (Grenander 1956).
    ///
    /// # Errors
    /// An [`Error`] for an empty sample, or a value that is negative or not finite.
    pub fn grenander(sample: &[f64]) -> Result<Self, Error> {
        check_not_negative("the sample value", sample)?;
        if sample.is_empty() {
            return Err(Error::NoWeight);
        }
        let mut x = [&[0.0], sample].concat();
        x.sort_unstable_by(f64::total_cmp);
        let cdf: Vec<f64> = (0..x.len()).map(|i| i as f64 / sample.len() as f64).collect();
        Self::new(&x, &cdf)
    }

    /// The majorant itself, whose knots are the points it touches.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// The slope just left of `x`, or just right of the first knot. It is infinite at a first x
    /// that several heights share, 0 outside the points' range, and NaN if `x` is.
    pub fn slope(&self, x: f64) -> f64 {
        let knots = self.curve.knots();
        let right = knots.partition_point(|knot| knot.0 < x).max(1);
        match knots.get(right) {
            _ if x.is_nan() => x,
            _ if x == knots[0].0 && self.foot < knots[0].1 => f64::INFINITY,
            Some(&knot) if x >= knots[0].0 => slope(knots[right - 1], knot),
            _ => 0.0,
        }
    }
}

fn slope(a: (f64, f64), b: (f64, f64)) -> f64 {
    (b.1 - a.1) / (b.0 - a.0)
}
