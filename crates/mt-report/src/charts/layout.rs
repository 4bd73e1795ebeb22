//! Spreads a covariate of any kind, scale or skew along an axis.

use adapt::{Column, Kind};
use mt_core::PValues;
use rayon::prelude::*;

use crate::plot::{Axis, digits};

/// The most slots on an axis. Rarer levels share one.
const SLOTS: usize = 24;
/// A numeric covariate with no more values than this gets a slot for each.
const FEW: usize = 10;
/// About how many rows are read to choose a scale, and how many quantiles of them are kept.
const SAMPLE: usize = 20_000;
const QUANTILES: usize = 1000;
/// With missing values, the others end at the first of these and the missing start at the second.
const GAP: (f64, f64) = (0.9, 0.94);

/// What makes a scale linear.
type Warp = fn(f64) -> f64;

/// Where each row lies along a covariate's axis.
pub struct Layout {
    pub name: String,
    axis: Axis,
    /// From 0 at the left end of the axis to `u16::MAX` at the right.
    places: Vec<u16>,
    form: Form,
}

enum Form {
    /// A slot for each label, across which its rows are scattered.
    Slots(Vec<String>),
    /// `lattice` is the number of distinct values, if few enough to give each its own cell of a map.
    Continuous { missing: bool, lattice: Option<usize>, quantiles: Vec<f64> },
}

/// A number in [0, 1) that looks unrelated to anything else about the row.
fn jitter(row: usize) -> f64 {
    let mixed = (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1u64 << 53) as f64
}

fn places(rows: usize, place: impl Fn(usize) -> f64 + Sync) -> Vec<u16> {
    let rows = (0..rows).into_par_iter().with_min_len(1 << 14);
    rows.map(|row| (place(row) * 65_536.0) as u16).collect()
}

impl Layout {
    /// The layout of a covariate over the tested rows.
    pub fn new(column: &Column, p: &PValues) -> Self {
        let tested = column.values.iter().zip(p.iter()).filter_map(|(&x, p)| p.map(|_| x));
        let missing = tested.clone().any(f64::is_nan);
        let present = tested.filter(|x| !x.is_nan());
        let (values, mut labels, other) = match column.kind {
            Kind::Categorical => common_levels(&column.levels, present),
            Kind::Numeric => match few_values(present.clone()) {
                Some(values) => (values.clone(), distinct_labels(&values), false),
                None => return Self::continuous(column, present, p.tested(), missing),
            },
        };
        labels.extend(other.then(|| "other".into()));
        labels.extend((missing || labels.is_empty()).then(|| "NA".into()));
        let last = labels.len() - 1;
        Self::slots(&column.name, labels, p.len(), |row| match column.values[row] {
            x if x.is_nan() => last,
            x => values.iter().position(|&value| value == x).unwrap_or(values.len().min(last)),
        })
    }

    /// One slot for all the rows.
    pub fn none(rows: usize) -> Self {
        Self::slots("tests, in random order", vec![String::new()], rows, |_| 0)
    }

    fn slots(
        name: &str,
        labels: Vec<String>,
        rows: usize,
        slot: impl Fn(usize) -> usize + Sync,
    ) -> Self {
        let slots = labels.len() as f64;
        Self {
            name: name.into(),
            axis: Axis::levels(name, labels.clone()),
            places: places(rows, |row| (slot(row) as f64 + 0.1 + 0.8 * jitter(row)) / slots),
            form: Form::Slots(labels),
        }
    }

    /// Takes the first of a linear, a logarithmic and a rank scale on which the rows do not crowd.
    fn continuous(
        column: &Column,
        present: impl Iterator<Item = f64> + Clone,
        tested: usize,
        missing: bool,
    ) -> Self {
        let (least, most, rows) = present
            .clone()
            .fold((f64::MAX, f64::MIN, 0), |(a, b, n), x| (x.min(a), x.max(b), n + 1));
        let share = SAMPLE as f64 / rows as f64;
        let mut sample: Vec<f64> =
            present.enumerate().filter(|&(i, _)| jitter(i) < share).map(|(_, x)| x).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let quantiles: Vec<f64> =
            (0..QUANTILES).map(|i| sample[(2 * i + 1) * sample.len() / (2 * QUANTILES)]).collect();
        sample.dedup();
        let lattice = Some(sample.len()).filter(|&k| k <= 80 && k * k <= 2 * tested);

        let pad = lattice.map_or(0.015, |k| 0.5 / k as f64);
        let unit = |warp: Warp| {
            let (low, high) = (warp(least), warp(most));
            move |x: f64| pad + (1.0 - 2.0 * pad) * (warp(x) - low) / (high - low)
        };
        let spreads = |warp| {
            let at = |percent: usize| unit(warp)(quantiles[percent * QUANTILES / 100]);
            at(90) - at(10) > 0.2 && (0.12..0.88).contains(&at(50))
        };
        let scales: [(Warp, Axis); 2] = [(|x| x, Axis::linear("")), (f64::ln, Axis::log(""))];
        let chosen = scales.into_iter().find(|(warp, _)| spreads(*warp));

        let end = if missing { GAP.0 } else { 1.0 };
        let (label, mut ticks) = match &chosen {
            Some((_, axis)) => {
                let ticks = axis.clone().from(least).to(most).unit_ticks(6.0).into_iter();
                (
                    column.name.clone(),
                    ticks.map(|(at, text)| (pad + (1.0 - 2.0 * pad) * at, text)).collect(),
                )
            }
            None => (format!("{} (spaced by rank)", column.name), rank_ticks(&quantiles)),
        };
        ticks.iter_mut().for_each(|(at, _)| *at *= end);
        ticks.extend(missing.then(|| (f64::midpoint(GAP.1, 1.0), "NA".into())));
        let scale = chosen.map(|(warp, _)| unit(warp));
        let places = places(column.values.len(), |row| match (column.values[row], scale) {
            (x, _) if x.is_nan() => GAP.1 + (1.0 - GAP.1) * jitter(row),
            (x, Some(scale)) => end * scale(x),
            (x, None) => end * rank(&quantiles, x, jitter(row)),
        });
        Self {
            name: column.name.clone(),
            axis: Axis::linear(label).from(0.0).to(1.0).ticks(ticks),
            places,
            form: Form::Continuous {
                missing,
                lattice: lattice.filter(|_| scale.is_some()),
                quantiles,
            },
        }
    }

    /// The axis on which [`x`](Self::x) lies.
    pub fn axis(&self) -> Axis {
        self.axis.clone()
    }

    /// A row's place from 0 to 1.
    pub fn unit(&self, row: usize) -> f64 {
        (f64::from(self.places[row]) + 0.5) / 65_536.0
    }

    /// A row's coordinate.
    pub fn x(&self, row: usize) -> f64 {
        match &self.form {
            Form::Slots(labels) => self.unit(row) * labels.len() as f64,
            Form::Continuous { .. } => self.unit(row),
        }
    }

    /// Cuts the axis into about `wanted` bins, or into its slots.
    pub fn bins(&self, wanted: usize) -> Bins<'_> {
        let (count, end, missing) = match &self.form {
            Form::Slots(labels) => (labels.len(), 1.0, false),
            Form::Continuous { missing: true, .. } => (wanted, GAP.0, true),
            Form::Continuous { .. } => (wanted, 1.0, false),
        };
        Bins { layout: self, count, end, missing }
    }

    /// As [`bins`](Self::bins), with one for each value of a lattice so that a map has no stripes.
    pub fn cells(&self, wanted: usize) -> Bins<'_> {
        self.bins(match self.form {
            Form::Continuous { lattice: Some(values), .. } => values,
            _ => wanted,
        })
    }

    /// The names of a few groups of rows, and each row's group: the slots, or else the quarters.
    pub fn strata<'a>(&'a self, column: &'a Column) -> (Vec<String>, impl Fn(usize) -> usize) {
        let (mut labels, mut cuts) = (Vec::new(), Vec::new());
        match &self.form {
            Form::Slots(slots) => labels.clone_from(slots),
            Form::Continuous { missing, quantiles, .. } => {
                cuts.extend([1, 2, 3].map(|quarter| quantiles[quarter * QUANTILES / 4]));
                cuts.dedup();
                let names = distinct_labels(&cuts);
                labels.push(format!("≤ {}", names[0]));
                labels.extend(names.windows(2).map(|pair| format!("{} to {}", pair[0], pair[1])));
                labels.push(format!("> {}", names[names.len() - 1]));
                labels.extend(missing.then(|| "NA".into()));
            }
        }
        let last = labels.len() - 1;
        let stratum = move |row: usize| match column.values[row] {
            _ if cuts.is_empty() => self.x(row) as usize,
            x if x.is_nan() => last,
            x => cuts.iter().filter(|&&cut| cut < x).count(),
        };
        (labels, stratum)
    }
}

/// Equal parts of an axis, and one more for missing values.
pub struct Bins<'a> {
    layout: &'a Layout,
    count: usize,
    end: f64,
    missing: bool,
}

impl Bins<'_> {
    pub fn len(&self) -> usize {
        self.count + usize::from(self.missing)
    }

    /// The bin of a tested row.
    pub fn of(&self, row: usize) -> usize {
        ((self.layout.unit(row) / self.end * self.count as f64) as usize).min(self.len() - 1)
    }

    /// The coordinates of a bin's ends.
    pub fn edges(&self, bin: usize) -> (f64, f64) {
        let width = if self.slotted() { 1.0 } else { self.end / self.count as f64 };
        if bin == self.count {
            (GAP.1, 1.0)
        } else {
            (bin as f64 * width, (bin + 1) as f64 * width)
        }
    }

    /// For each bin, up to `most` of `items`, evenly spaced among those whose `row` lies in it.
    pub fn sample(
        &self,
        items: impl Iterator<Item = usize> + Clone,
        row: impl Fn(usize) -> usize,
        most: usize,
    ) -> Vec<Vec<usize>> {
        let mut sizes = vec![0usize; self.len()];
        items.clone().for_each(|item| sizes[self.of(row(item))] += 1);
        let strides: Vec<usize> = sizes.iter().map(|size| size.div_ceil(most)).collect();
        let (mut waits, mut chosen) = (vec![0; self.len()], vec![Vec::new(); self.len()]);
        for item in items {
            let bin = self.of(row(item));
            if waits[bin] == 0 {
                chosen[bin].push(item);
                waits[bin] = strides[bin];
            }
            waits[bin] -= 1;
        }
        chosen
    }

    /// A curve through a value for each bin that has one: a line through the centres, and a
    /// separate flat stretch for a slot or for the missing values. A NaN coordinate is a break.
    pub fn curve<T: Copy>(&self, values: impl IntoIterator<Item = Option<T>>) -> Vec<(f64, T)> {
        let mut curve = Vec::new();
        for (bin, value) in values.into_iter().enumerate() {
            let (Some(value), (left, right)) = (value, self.edges(bin)) else { continue };
            if self.slotted() || bin == self.count {
                let inset = 0.05 * (right - left);
                curve.extend([f64::NAN, left + inset, right - inset].map(|x| (x, value)));
            } else {
                curve.push((left.midpoint(right), value));
            }
        }
        curve
    }

    fn slotted(&self) -> bool {
        matches!(self.layout.form, Form::Slots(_))
    }
}

/// The codes and labels of the commonest levels, and whether there are others.
fn common_levels(
    levels: &[String],
    codes: impl Iterator<Item = f64>,
) -> (Vec<f64>, Vec<String>, bool) {
    let mut sizes = vec![0usize; levels.len()];
    codes.for_each(|code| sizes[code as usize] += 1);
    let mut kept: Vec<usize> = (0..levels.len()).filter(|&code| sizes[code] > 0).collect();
    let other = kept.len() > SLOTS;
    if other {
        kept.sort_by_key(|&code| std::cmp::Reverse(sizes[code]));
        kept.truncate(SLOTS - 1);
    }
    kept.sort_by_key(|&code| natural(&levels[code]));
    let (codes, labels) = kept.into_iter().map(|code| (code as f64, levels[code].clone())).unzip();
    (codes, labels, other)
}

/// A key that puts "chr2" before "chr10".
fn natural(label: &str) -> (&str, usize, &str) {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem, label.len(), label)
}

/// The distinct values in order, if there are few.
fn few_values(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
        if seen.len() > FEW {
            return None;
        }
    }
    seen.sort_unstable_by(f64::total_cmp);
    Some(seen)
}

/// Ascending values, with as few digits as tell them apart.
fn distinct_labels(values: &[f64]) -> Vec<String> {
    let labels = |significant| values.iter().map(|&x| digits(x, significant)).collect::<Vec<_>>();
    let distinct = |labels: &Vec<String>| labels.windows(2).all(|pair| pair[0] != pair[1]);
    (3..17).map(labels).find(distinct).unwrap_or_else(|| labels(17))
}

/// The share of rows below `x`, going `within` of the way through those equal to it.
fn rank(quantiles: &[f64], x: f64, within: f64) -> f64 {
    let below = quantiles.partition_point(|&q| q < x);
    let tied = match quantiles.get(below) {
        Some(&q) if q == x => quantiles[below..].partition_point(|&q| q == x),
        _ => 0,
    };
    (below as f64 + within * (tied + 1) as f64) / (quantiles.len() + 1) as f64
}

fn rank_ticks(quantiles: &[f64]) -> Vec<(f64, String)> {
    let mut values =
        [3, 20, 35, 50, 65, 80, 97].map(|percent| quantiles[percent * QUANTILES / 100]).to_vec();
    values.dedup();
    values.iter().map(|&x| rank(quantiles, x, 0.5)).zip(distinct_labels(&values)).collect()
}
