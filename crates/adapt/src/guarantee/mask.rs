//! The masks: which p-values are hidden, and what they show instead.
//!
//! What runs on every row selects where it might branch, since colours cannot be predicted.

use std::fmt;
use std::hint::select_unpredictable as select;

use mt_core::hash::unit;

use crate::arithmetic::{nearest_integer, small_integer};

/// A red interval `[0, a]`, and a blue interval `zeta` times as long that folds onto it.
///
/// The blue interval is cut into equal legs. The top one maps onto `[0, a]` from its upper end
/// down, the next one back again, and so on like an accordion.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct MaskShape {
    pub(super) red_limit: f64,
    pub(super) blue: (f64, f64),
    pub(super) zeta: f64,
    pub(super) legs: u8,
    pub(super) tied: bool,
    pub(super) redrawn: bool,
    pub(super) floor: f64,
}

/// The leg number of the red interval. Blue legs count from 1.
pub(super) const RED: u8 = 0;

/// A point on an accordion of unit legs: the nearest even fold, and the signed offset from it.
struct Folded {
    even: f64,
    offset: f64,
}

impl Folded {
    #[inline]
    fn at(along: f64) -> Self {
        let even = 2.0 * nearest_integer(0.5 * along);
        Self { even, offset: along - even }
    }
}

/// A value as a view shows it.
#[inline]
pub(super) fn show(value: f64) -> f32 {
    let value = value as f32;
    if value < f32::MIN_POSITIVE { f32::MIN_POSITIVE } else { value }
}

impl MaskShape {
    /// The mask of Lei and Fithian (2018), with the first threshold of their package.
    pub(super) fn classic() -> Self {
        Self { red_limit: 0.45, ..Self::accordion((0.55f64.next_down(), 1.0), 1) }
    }

    /// The tent of Chao and Fithian (2021), with their defaults for `n` tests at their design level of 0.05.
    pub(super) fn gmm(n: usize) -> Self {
        let zeta = (300.0 / (0.05 * n as f64)).clamp(2.0, 20.0);
        let red_limit = 0.9 / (1.0 + zeta);
        Self { red_limit, zeta, ..Self::accordion((red_limit, 0.9), 1) }
    }

    /// The blue interval in `zeta` legs, each as long as the red one.
    pub(super) fn accordion(blue: (f64, f64), zeta: u8) -> Self {
        let red_limit = (blue.1 - blue.0) / f64::from(zeta);
        Self {
            red_limit,
            blue,
            zeta: zeta.into(),
            legs: zeta,
            tied: false,
            redrawn: false,
            floor: 0.0,
        }
    }

    /// `a`, the largest p-value that can be rejected.
    pub fn red_limit(&self) -> f64 {
        self.red_limit
    }

    /// The blue interval, open at its lower end.
    pub fn blue_interval(&self) -> (f64, f64) {
        self.blue
    }

    /// The stretch: the estimated FDP is `(1 + blue) / (zeta * max(red, 1))`.
    pub fn zeta(&self) -> f64 {
        self.zeta
    }

    /// Whether the p-values are discrete or rounded, so that a masked value may betray its side.
    pub fn tied(&self) -> bool {
        self.tied
    }

    /// Whether large p-values were replaced by uniform draws, as the `auto` mask does for a
    /// discrete test. Those that are only finely rounded move no further than their rounding.
    pub fn redrawn(&self) -> bool {
        self.redrawn
    }

    /// The least p-value that the test can give, if tied p-values gather there as those of a
    /// permutation test do, and otherwise 0. Only the `auto` mask looks for it.
    pub fn floor(&self) -> f64 {
        self.floor
    }

    /// The masked value of `p`, or `None` if it is neither red nor blue.
    pub fn fold(&self, p: f64) -> Option<f64> {
        (p <= self.red_limit || self.is_blue(p)).then(|| self.masked(p))
    }

    /// The blue p-values that fold to `masked`, each with its weight `|dp/dm|`. The weights sum to `zeta`.
    pub fn blue_points(&self, masked: f64) -> impl ExactSizeIterator<Item = (f64, f64)> + use<> {
        let shape = *self;
        (0..self.legs)
            .map(move |leg| (shape.unfold(leg + 1, masked), shape.zeta / f64::from(shape.legs)))
    }

    /// A p-value that folds to `masked`, picked by `hash` with the chances that a null has.
    #[inline]
    pub(crate) fn draw(&self, masked: f64, hash: u64) -> f64 {
        let along = unit(hash) * (1.0 + self.zeta) - 1.0;
        let leg = (along * (f64::from(self.legs) / self.zeta) + 1.0) as u8;
        self.unfold(select(along < 0.0, RED, leg), masked)
    }

    #[inline]
    fn is_blue(&self, p: f64) -> bool {
        (self.blue.0 < p) & (p <= self.blue.1)
    }

    /// A distance, in legs.
    #[inline]
    fn along(&self, distance: f64) -> f64 {
        distance * (f64::from(self.legs) / (self.blue.1 - self.blue.0))
    }

    #[inline]
    fn masked(&self, p: f64) -> f64 {
        let folded = Folded::at(self.along(self.blue.1 - p)).offset.abs() * self.red_limit;
        select(p <= self.red_limit, p, folded)
    }

    /// The leg of a hidden p-value. It is not [`RED`] for any other.
    #[inline]
    pub(super) fn leg(&self, p: f64) -> u8 {
        let Folded { even, offset } = Folded::at(self.along(self.blue.1 - p));
        let leg = (even + select(offset < 0.0, 0.0, 1.0)).min(self.legs.into()).max(1.0);
        small_integer(select(p <= self.red_limit, RED.into(), leg))
    }

    /// The p-value as a view shows it at the start: minus its masked value if it is hidden.
    #[inline]
    pub(super) fn show(&self, p: f64) -> f32 {
        select((p <= self.red_limit) | self.is_blue(p), -show(self.masked(p)), show(p))
    }

    /// Like [`show`](Self::show), with `[0, zeta * a]` folded onto the red interval as well.
    ///
    /// Every accordion on this blue interval whose stretch divides this one's shows at least this much.
    #[inline]
    pub(super) fn show_finest(&self, p: f64) -> f32 {
        let is_red = p <= self.blue.1 - self.blue.0;
        let distance = select(is_red, p, self.blue.1 - p);
        let folded = Folded::at(self.along(distance)).offset.abs();
        select(is_red | self.is_blue(p), -show(folded * self.red_limit), show(p))
    }

    /// The p-value on a leg that folds to `masked`.
    #[inline]
    pub(super) fn unfold(&self, leg: u8, masked: f64) -> f64 {
        let (from, to) = self.blue;
        let leg_length = (to - from) / f64::from(self.legs);
        // Odd legs run down from an even fold, and even legs run back up to the next one.
        let even_fold = f64::from(leg - leg % 2);
        let direction = f64::from(2 * i32::from(leg % 2) - 1);
        let offset = masked * (1.0 / self.red_limit) * direction;
        select(leg == RED, masked, to - (even_fold + offset) * leg_length)
    }
}

impl fmt::Display for MaskShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, from, to, zeta] =
            [self.red_limit, self.blue.0, self.blue.1, self.zeta].map(|x| (x * 1e4).round() / 1e4);
        write!(f, "red [0, {a}], blue ({from}, {to}], zeta = {zeta}")
    }
}
