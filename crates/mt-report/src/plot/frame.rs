//! From the values of a layer to pixels.

use super::axis::Scale;

/// The data area of a panel, with its origin at the top left.
pub(super) struct Frame {
    pub x: Scale,
    pub y: Scale,
    pub shade: Scale,
    pub width: f64,
    pub height: f64,
}

/// Rounds to a tenth of a pixel, which keeps the file short.
pub(super) fn tenths(pixels: f64) -> f64 {
    (pixels.clamp(-1e5, 1e5) * 10.0).round() / 10.0 + 0.0
}

impl Frame {
    pub fn pixel(&self, (x, y): (f64, f64)) -> Option<(f64, f64)> {
        self.at(self.x.position(x), self.y.position(y))
    }

    pub fn across(&self, y: f64) -> [Option<(f64, f64)>; 2] {
        [0.0, 1.0].map(|x| self.at(x, self.y.position(y)))
    }

    pub fn up(&self, x: f64) -> [Option<(f64, f64)>; 2] {
        [0.0, 1.0].map(|y| self.at(self.x.position(x), y))
    }

    pub fn shade(&self, value: f64) -> f64 {
        self.shade.position(value)
    }

    fn at(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        (x.is_finite() && y.is_finite())
            .then(|| (tenths(x * self.width), tenths((1.0 - y) * self.height)))
    }
}
