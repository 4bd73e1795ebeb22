//! Gathers the covariates along which neighbouring rows share their noise.

use std::collections::BTreeMap;

use mt_core::PValues;
use mt_core::normal::upper_quantile;
use mt_core::parallel::{self, GRAIN};
use mt_core::ties::Ties;
use rayon::prelude::*;

use super::search::{Evidence, Measured, Search, grade};
use crate::{Bins, Covariates, Error, Kind};

/// The chance that one search at independent rows finds something.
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
struct Along {
    /// Its size, beyond any trend.
    strength: f64,
    /// The share of the covariate's ranks over which it lasts.
    range: f64,
    /// The covariates, this one among them, along all of which rows must be close to be correlated.
    field: Vec<usize>,
}

/// The covariates along which rows are correlated, by their numbers.
#[derive(Debug, Default)]
pub struct Correlations(BTreeMap<usize, Along>);

impl Correlations {
    /// Searches the covariates. Of independent rows it finds something about once in 200 times.
    ///
    /// # Errors
    /// If lengths differ or a limit is passed.
    pub fn find(p: &PValues, x: &Covariates) -> Result<Self, Error> {
        x.check(p.len())?;
        let mut found = Self::default();
        if p.tested() == 0 {
            return Ok(found);
        }
        let p = p.values();
        let bins: Vec<Bins> = x.columns().iter().map(|column| Bins::new(column, &p)).collect();
        found.extend(Evidence {
            grades: parallel::map(&p, grade),
            discrete: Ties::count(&p).are_discrete(),
            bins: &bins,
            value: |j: usize, row: usize| x.columns()[j].values[row],
        });
        Ok(found)
    }

    /// The covariates found, in ascending order.
    pub fn covariates(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }

    /// Whether none was found.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether rows are correlated along a covariate.
    pub fn holds(&self, covariate: usize) -> bool {
        self.0.contains_key(&covariate)
    }

    /// The share of a covariate's ranks over which the correlation lasts.
    ///
    /// # Panics
    /// Unless rows are correlated along it.
    pub fn range(&self, covariate: usize) -> f64 {
        self.0[&covariate].range
    }

    /// The sets of numeric covariates that each span one field of correlated noise.
    pub fn fields(&self, bins: &[Bins]) -> Vec<&[usize]> {
        let numeric = self.0.iter().filter(|(j, _)| bins[**j].kind() == Kind::Numeric);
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

    /// Searches the same rows again, now that more may be known of them, and says whether they
    /// show a correlation. That can add to the covariates found and widen their ranges.
    pub fn extend(&mut self, evidence: Evidence<impl Fn(usize, usize) -> f64 + Sync>) -> bool {
        let (bins, rows) = (evidence.bins, evidence.grades.len());
        let covariates = bins.len();
        if covariates == 0 {
            return false;
        }
        let axes = covariates + covariates.min(PAIRED).pow(2);
        let search = Search::new(evidence, upper_quantile(FALSE_ALARM / (DISTANCES * axes) as f64));
        let over = |sets: &[Vec<usize>]| -> Vec<Vec<Measured>> {
            let together = GRAIN.div_ceil(rows);
            sets.par_iter().with_min_len(together).map(|set| search.over(set)).collect()
        };
        let singles: Vec<Vec<usize>> = (0..covariates).map(|j| vec![j]).collect();
        let alone = over(&singles);
        let sets = joint_sets(bins, alone.concat());
        let jointly = over(&sets);

        let mut any = false;
        for (set, measured) in singles.iter().zip(alone).chain(sets.iter().zip(jointly)) {
            any |= self.note(bins, set, &measured);
        }
        any
    }

    /// Takes in a search over one set, after those over its parts. Says whether it found anything.
    fn note(&mut self, bins: &[Bins], set: &[usize], measured: &[Measured]) -> bool {
        let found = || measured.iter().filter_map(|seen| Some((seen, seen.strength?)));
        let field: Vec<usize> = found().map(|(seen, _)| seen.covariate).collect();
        for (seen, strength) in found() {
            let along = Along { strength, range: seen.range, field: field.clone() };
            let is_joint =
                self.0.get(&seen.covariate).is_none_or(|known| strength > JOINTLY * known.strength);
            // A position is correlated only within a chromosome, whose rows then move together too.
            for &j in set.iter().filter(|&&j| is_joint && bins[j].kind() == Kind::Categorical) {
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
fn joint_sets(bins: &[Bins], mut alone: Vec<Measured>) -> Vec<Vec<usize>> {
    alone.sort_by(|a, b| b.suspicion.total_cmp(&a.suspicion));
    let is_numeric = |j: &usize| bins[*j].kind() == Kind::Numeric;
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
