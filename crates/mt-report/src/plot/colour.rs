use std::fmt;

/// A colour as red, green and blue. The named ones are Okabe and Ito's, which stay distinct for
/// colour-blind readers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub u8, pub u8, pub u8);

impl Colour {
    /// Vermilion, for discoveries.
    pub const RED: Self = Self(213, 94, 0);
    /// Blue.
    pub const BLUE: Self = Self(0, 114, 178);
    /// Bluish green.
    pub const GREEN: Self = Self(0, 158, 115);
    /// Orange.
    pub const ORANGE: Self = Self(230, 159, 0);
    /// Reddish purple.
    pub const PURPLE: Self = Self(204, 121, 167);
    /// Sky blue.
    pub const SKY: Self = Self(86, 180, 233);
    /// Near black, for text and axes.
    pub const INK: Self = Self(34, 34, 34);
    /// Grey, for reference lines.
    pub const GREY: Self = Self(128, 128, 128);
    /// Pale grey, for what lies behind.
    pub const PALE: Self = Self(203, 207, 212);
    /// Colours for successive series.
    pub const SERIES: [Self; 7] =
        [Self::RED, Self::BLUE, Self::GREEN, Self::PURPLE, Self::ORANGE, Self::SKY, Self::INK];

    /// A scale from near white at 0 to dark green at 1, on which red and blue points still show.
    #[must_use]
    pub fn ramp(position: f64) -> Self {
        const STOPS: [[f64; 3]; 4] = [
            [250.0, 250.0, 240.0],
            [196.0, 228.0, 184.0],
            [96.0, 180.0, 160.0],
            [18.0, 84.0, 92.0],
        ];
        let along = position.clamp(0.0, 1.0) * 3.0;
        let i = (along as usize).min(2);
        let mix =
            |c: usize| (STOPS[i][c] + (along - i as f64) * (STOPS[i + 1][c] - STOPS[i][c])) as u8;
        Self(mix(0), mix(1), mix(2))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}
