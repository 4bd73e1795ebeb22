//! Gathers the covariates along which neighbouring rows share their noise.

use std::collections::BTreeMap;

use mt_core::normal::upper_quantile;
use rayon::prelude::*;

use super::Dependence;
use super::search::{Search, Sighting};
use crate::{Kind, View};
use mt_core::parallel::GRAIN;

/// The chance that one look at independent rows finds something.
const FALSE_ALARM: f64 = 0.005;
/// About the number of distances tested along an axis.
const DISTANCES: usize = 10;
/// So many covariates, the most suspect by themselves, are also searched in pairs, and so many numeric ones in triples.
const PAIRED: usize = 6;
const TRIPLED: usize = 4;
/// A correlation belongs to several covariates jointly if it is this many times what fewer of them show.
const JOINTLY: f64 = 2.0;

/// The correlation of neighbours along one covariate.
#[derive(Debug, Clone)]
pub(super) struct Along {
    /// Its size, beyond any trend.
    strength: f64,
    /// The share of the covariate's ranks over which it lasts.
    pub range: f64,
    /// The covariates, this one among them, along all of which rows must be close to be correlated.
    pub field: Vec<usize>,
}

/// The covariates found so far. A later look can add to them and widen their ranges.
#[derive(Debug, Default)]
pub(super) struct Correlations(BTreeMap<usize, Along>);

impl Correlations {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether rows are correlated along a covariate.
    pub fn holds(&self, covariate: usize) -> bool {
        self.0.contains_key(&covariate)
    }

    pub fn range(&self, covariate: usize) -> f64 {
        self.0[&covariate].range
    }

    /// The sets of numeric covariates that each span one field of correlated noise.
    pub fn fields(&self, view: &View) -> Vec<&[usize]> {
        let numeric = self.0.iter().filter(|(j, _)| view.kind(**j) == Kind::Numeric);
        let mut all: Vec<&[usize]> = numeric.map(|(_, along)| &along.field[..]).collect();
        all.sort_by_key(|field| std::cmp::Reverse(field.len()));
        let mut fields: Vec<&[usize]> = Vec::new();
        for field in all {
            if !fields.iter().any(|larger| field.iter().any(|j| larger.contains(j))) {
                fields.push(field);
            }
        }
        fields
    }

    pub fn findings(&self, view: &View) -> Vec<Dependence> {
        let name = |&j: &usize| view.name(j).to_owned();
        let (numeric, categorical): (Vec<usize>, Vec<usize>) =
            self.0.keys().partition(|&&j| view.kind(j) == Kind::Numeric);
        let neighbours = (!numeric.is_empty())
            .then(|| Dependence::Neighbours { covariates: numeric.iter().map(name).collect() });
        let levels = categorical.iter().map(|j| Dependence::Levels { covariate: name(j) });
        neighbours.into_iter().chain(levels).collect()
    }

    /// Looks at the view as it is now, and says whether it shows correlated rows.
    pub fn extend(&mut self, view: &View) -> bool {
        let covariates = view.covariates();
        if covariates == 0 {
            return false;
        }
        let axes = covariates + covariates.min(PAIRED).pow(2);
        let search = Search::new(view, upper_quantile(FALSE_ALARM / (DISTANCES * axes) as f64));
        let over = |sets: &[Vec<usize>]| -> Vec<Vec<Sighting>> {
            let together = GRAIN.div_ceil(view.len());
            sets.par_iter().with_min_len(together).map(|set| search.over(set)).collect()
        };
        let singles: Vec<Vec<usize>> = (0..covariates).map(|j| vec![j]).collect();
        let alone = over(&singles);
        let sets = joint_sets(view, alone.concat());
        let jointly = over(&sets);

        let mut any = false;
        for (set, sightings) in singles.iter().zip(alone).chain(sets.iter().zip(jointly)) {
            any |= self.note(view, set, &sightings);
        }
        any
    }

    /// Takes in a search over one set, after those over its parts. Says whether it found anything.
    fn note(&mut self, view: &View, set: &[usize], sightings: &[Sighting]) -> bool {
        let found = || sightings.iter().filter_map(|seen| Some((seen, seen.strength?)));
        let field: Vec<usize> = found().map(|(seen, _)| seen.covariate).collect();
        for (seen, strength) in found() {
            let along = Along { strength, range: seen.range, field: field.clone() };
            let is_joint =
                self.0.get(&seen.covariate).is_none_or(|known| strength > JOINTLY * known.strength);
            // A position is correlated only within a chromosome, whose rows then move together too.
            for &j in set.iter().filter(|&&j| is_joint && view.kind(j) == Kind::Categorical) {
                self.0.entry(j).or_insert_with(|| along.clone());
            }
            let known = self.0.entry(seen.covariate).or_insert_with(|| along.clone());
            if field == known.field {
                known.strength = known.strength.max(strength);
                known.range = known.range.max(seen.range);
            } else if is_joint && field.len() > known.field.len() {
                *known = along;
            }
        }
        !field.is_empty()
    }
}

/// The pairs and then the triples of covariates to search, from what each shows alone.
fn joint_sets(view: &View, mut alone: Vec<Sighting>) -> Vec<Vec<usize>> {
    alone.sort_by(|a, b| b.suspicion.total_cmp(&a.suspicion));
    let is_numeric = |j: &usize| view.kind(*j) == Kind::Numeric;
    let ranked = || alone.iter().map(|seen| seen.covariate);
    let mut paired: Vec<usize> = ranked().take(PAIRED).collect();
    let mut tripled: Vec<usize> = ranked().filter(is_numeric).take(TRIPLED).collect();
    paired.sort_unstable();
    tripled.sort_unstable();

    let mut sets = Vec::new();
    for (at, &second) in paired.iter().enumerate() {
        let pairs = paired[..at].iter().map(|&first| vec![first, second]);
        sets.extend(pairs.filter(|pair| pair.iter().any(is_numeric)));
    }
    for (last, &third) in tripled.iter().enumerate() {
        for (at, &second) in tripled[..last].iter().enumerate() {
            sets.extend(tripled[..at].iter().map(|&first| vec![first, second, third]));
        }
    }
    sets
}
