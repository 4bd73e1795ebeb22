//! The few dozen classes into which observations are counted.

use mt_core::normal::upper_tail;

use super::Observations;
use super::components::{self, Weights, between};

const EDGES_IN_Z: [f64; 21] = [
    8.0, 6.6, 5.6, 4.9, 4.4, 4.0, 3.6, 3.25, 2.9, 2.55, 2.2, 1.9, 1.6, 1.3, 1.0, 0.65, 0.3, -0.1,
    -0.6, -1.2, -2.0,
];
/// A class is read from the leading bits of the shown value, which give 32 steps an octave.
const SHIFT: u32 = 18;

/// Intervals of the p-value, first as revealed and then as hidden.
#[derive(Debug)]
pub(crate) struct Classes {
    /// The bounds of the intervals, from the smallest value shown to above 1.
    pub edges: Vec<f32>,
    /// For each class, each component's probability over the uniform's.
    pub ratios: Vec<Weights>,
    /// The components' densities at each edge.
    pub density: Vec<Weights>,
    /// Their mean densities at the blue points of each edge, up to the first beyond the red interval.
    pub blue: Vec<Weights>,
    /// For each interval, the bits of its lower edge and one over its width in bits.
    spans: Vec<(u32, f32)>,
    lookup: Box<[u8; 1 << (32 - SHIFT)]>,
}

impl Classes {
    pub fn new(seen: &Observations) -> Self {
        let (mask, red) = (seen.mask, seen.mask.red_limit());
        let (from, to) = mask.blue_interval();
        let (cdf, density) = (|p| components::cdf(mask, p), |p| components::density(mask, p));
        // A draw says nothing by its place in the blue interval.
        let last = if mask.redrawn() { from } else { 1.0 };
        let edges = EDGES_IN_Z.iter().map(|&z| upper_tail(z)).filter(|&p| p < last);
        let edges = edges.chain([red, seen.hidden_up_to, from, to, 1.0]);
        // Nothing tells apart the p-values that a floor has gathered.
        let edges = edges
            .filter(|&p| p > 1.2 * mask.floor())
            .chain(Some(mask.floor()).filter(|&p| p > 0.0));
        let mut slots: Vec<u32> = edges.map(|p| ((p as f32).to_bits() >> SHIFT) + 1).collect();
        slots.push(f32::MIN_POSITIVE.to_bits() >> SHIFT);
        slots.sort_unstable();
        slots.dedup();
        let edges: Vec<f32> = slots.iter().map(|slot| f32::from_bits(slot << SHIFT)).collect();
        let revealed = edges.len() - 1;
        let hidden = edges.partition_point(|&edge| edge <= red as f32);

        // One leg is followed exactly. Over several, the folds cancel the slope and the mean will do.
        let one_leg = mask.blue_points(0.0).len() == 1 && !mask.redrawn();
        let mirror = |m: f64| mask.blue_points(m.min(red)).map(|(p, _)| p).sum::<f64>();
        let blue_mass = between(&cdf(from), &cdf(to));
        let other_reds = between(&cdf(red), &cdf(seen.hidden_up_to));
        let relative = |mass: Weights| mass.map(|m| (m / mass[0]).max(1e-12));

        let cdfs: Vec<Weights> = edges.iter().map(|&p| cdf(p.into())).collect();
        let mut ratios: Vec<Weights> =
            cdfs.windows(2).map(|pair| relative(between(&pair[0], &pair[1]))).collect();
        for class in 0..hidden {
            let (low, high) = (f64::from(edges[class]), f64::from(edges[class + 1]).min(red));
            let low = low.min(high * 0.99);
            let own = between(&cdf(low), &cdf(high));
            let share = (high - low) / red;
            let blue = if one_leg {
                density(mirror(low.midpoint(high))).map(|d| d * (to - from))
            } else {
                blue_mass
            };
            ratios.push(relative(std::array::from_fn(|k| {
                own[k] + share * (blue[k] + other_reds[k])
            })));
        }

        let mut lookup = Box::new([ratios.len() as u8; 1 << (32 - SHIFT)]);
        let (positive, negative) = lookup.split_at_mut(1 << (31 - SHIFT));
        positive[..slots[0] as usize].fill(0);
        for (class, pair) in slots.windows(2).enumerate() {
            let range = pair[0] as usize..pair[1] as usize;
            positive[range.clone()].fill(class as u8);
            negative[range].fill((revealed + class.min(hidden - 1)) as u8);
        }
        let blue = |&m: &f32| if one_leg { density(mirror(m.into())) } else { relative(blue_mass) };
        let blue = edges[..=hidden].iter().map(blue).collect();
        let mut density: Vec<Weights> = edges.iter().map(|&p| density(p.into())).collect();
        if mask.floor() > 0.0 {
            density[..2].fill(ratios[0]);
        }
        Self {
            ratios,
            density,
            blue,
            spans: slots
                .windows(2)
                .map(|pair| (pair[0] << SHIFT, 1.0 / ((pair[1] - pair[0]) << SHIFT) as f32))
                .collect(),
            lookup,
            edges,
        }
    }

    /// The number of classes. Rows that are not tested get this number as their class.
    pub fn len(&self) -> usize {
        self.ratios.len()
    }

    /// The class of a shown value.
    #[inline]
    pub fn of(&self, shown: f32) -> usize {
        self.lookup[(shown.to_bits() >> SHIFT) as usize].into()
    }

    /// The interval that holds `p`, and how far along it `p` lies on a roughly logarithmic scale.
    #[inline]
    pub fn locate(&self, p: f32) -> (usize, f32) {
        let interval = self.of(p);
        let (start, scale) = self.spans[interval];
        (interval, p.to_bits().saturating_sub(start) as i32 as f32 * scale)
    }
}
