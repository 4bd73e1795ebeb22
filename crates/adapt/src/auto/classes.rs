//! The few dozen classes into which observations are counted.

use adapt::MaskShape;
use mt_core::normal::upper_tail;

use super::Observations;
use super::components::{self, UNIFORM, Weights, between};

/// The classes' edges on the scale of z. They are about a third of a standard deviation apart where
/// thresholds fall, which loses next to none of the information, and further apart elsewhere.
const EDGES_IN_Z: [f64; 21] = [
    8.0, 6.6, 5.6, 4.9, 4.4, 4.0, 3.6, 3.25, 2.9, 2.55, 2.2, 1.9, 1.6, 1.3, 1.0, 0.65, 0.3, -0.1,
    -0.6, -1.2, -2.0,
];
/// A shown value's class is looked up by its leading bits, its *slot*. There are 32 slots an octave.
const SHIFT: u32 = 18;
const SLOTS: usize = 1 << (32 - SHIFT);
/// Nothing tells apart the p-values that a test's floor has gathered, so no edge lies below this multiple of it.
const ABOVE_FLOOR: f64 = 1.2;
/// No component is quite impossible in any class, which keeps the log likelihood finite.
const LEAST_RATIO: f64 = 1e-12;
/// The last hidden class ends at the red limit, which can leave it no width. It is given this share of the limit.
const LEAST_WIDTH: f64 = 0.01;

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
    spans: Vec<Span>,
    /// The class of each slot.
    lookup: Box<[u8; SLOTS]>,
}

/// An interval in the bits of an `f32`, which are roughly its logarithm.
#[derive(Debug, Clone, Copy)]
struct Span {
    start: u32,
    inverse_width: f32,
}

impl Classes {
    pub fn new(seen: &Observations) -> Self {
        let mask = seen.mask;
        let slots = edge_slots(seen);
        let edges: Vec<f32> = slots.iter().map(|slot| f32::from_bits(slot << SHIFT)).collect();
        let hidden_classes = edges.partition_point(|&edge| edge <= mask.red_limit() as f32);
        let hidden_edges = &edges[..=hidden_classes];

        let cdfs: Vec<Weights> = edges.iter().map(|&p| components::cdf(mask, p.into())).collect();
        let revealed = cdfs.array_windows().map(|[low, high]| relative(between(low, high)));
        let hidden = hidden_edges.array_windows().map(|&edges| hidden_ratios(seen, edges));
        let ratios: Vec<Weights> = revealed.chain(hidden).collect();

        let mut density: Vec<Weights> =
            edges.iter().map(|&p| components::density(mask, p.into())).collect();
        // The first class holds the floor. Were it ranked by the densities below that, which no red
        // row can have, p-values rounded to two decimals would lose a third of their discoveries.
        if mask.floor() > 0.0 {
            density[..2].fill(ratios[0]);
        }
        let span = |[low, high]: &[u32; 2]| Span {
            start: low << SHIFT,
            inverse_width: 1.0 / ((high - low) << SHIFT) as f32,
        };
        Self {
            ratios,
            density,
            blue: hidden_edges.iter().map(|&masked| blue_density(mask, masked.into())).collect(),
            spans: slots.array_windows().map(span).collect(),
            lookup: lookup(&slots, hidden_classes),
            edges,
        }
    }

    /// The first class of hidden rows.
    pub fn first_hidden(&self) -> usize {
        self.edges.len() - 1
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
        let Span { start, inverse_width } = self.spans[interval];
        (interval, p.to_bits().saturating_sub(start) as i32 as f32 * inverse_width)
    }
}

/// The slots at which the intervals start, in order. The ends of the mask's intervals are among them.
fn edge_slots(seen: &Observations) -> Vec<u32> {
    let mask = seen.mask;
    let (from, to) = mask.blue_interval();
    let fixed = EDGES_IN_Z.into_iter().map(upper_tail);
    let of_mask = [mask.red_limit(), seen.hidden_up_to, from, to, 1.0];
    let above_floor = fixed.chain(of_mask).filter(|&p| p > ABOVE_FLOOR * mask.floor());
    let floor = (mask.floor() > 0.0).then_some(mask.floor());

    let slot_after = |p: f64| ((p as f32).to_bits() >> SHIFT) + 1;
    let mut slots: Vec<u32> = above_floor.chain(floor).map(slot_after).collect();
    slots.push(f32::MIN_POSITIVE.to_bits() >> SHIFT);
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// The class of each slot. A hidden row shows a negative value, and an untested one NaN.
fn lookup(slots: &[u32], hidden_classes: usize) -> Box<[u8; SLOTS]> {
    let revealed_classes = slots.len() - 1;
    let untested = (revealed_classes + hidden_classes) as u8;
    let mut lookup = Box::new([untested; SLOTS]);
    let (positive, negative) = lookup.split_at_mut(SLOTS / 2);
    positive[..slots[0] as usize].fill(0);
    for (class, &[low, high]) in slots.array_windows().enumerate() {
        let range = low as usize..high as usize;
        positive[range.clone()].fill(class as u8);
        negative[range].fill((revealed_classes + class.min(hidden_classes - 1)) as u8);
    }
    lookup
}

/// Each component's probability over the uniform's.
fn relative(mass: Weights) -> Weights {
    mass.map(|m| (m / mass[UNIFORM]).max(LEAST_RATIO))
}

/// The components' mean density at the blue points that fold to `masked`.
fn blue_density(mask: &MaskShape, masked: f64) -> Weights {
    let mut points = mask.blue_points(masked.min(mask.red_limit()));
    match (points.next(), points.next()) {
        (Some((only, _)), None) if !mask.redrawn() => components::density(mask, only),
        // Over several legs the folds cancel the slope, and draws have none.
        _ => {
            let (from, to) = mask.blue_interval();
            relative(between(&components::cdf(mask, from), &components::cdf(mask, to)))
        }
    }
}

/// The ratios of the hidden class between two masked values: the red rows there, and all that folds onto them.
fn hidden_ratios(seen: &Observations, [low, high]: [f32; 2]) -> Weights {
    let mask = seen.mask;
    let mass = |from, to| between(&components::cdf(mask, from), &components::cdf(mask, to));
    let high = f64::from(high).min(mask.red_limit());
    let low = f64::from(low).min((1.0 - LEAST_WIDTH) * high);
    let share = (high - low) / mask.red_limit();

    let (from, to) = mask.blue_interval();
    let red = mass(low, high);
    let blue = blue_density(mask, low.midpoint(high)).map(|density| density * (to - from));
    let other_red_legs = mass(mask.red_limit(), seen.hidden_up_to);
    relative(std::array::from_fn(|k| red[k] + share * (blue[k] + other_red_legs[k])))
}
