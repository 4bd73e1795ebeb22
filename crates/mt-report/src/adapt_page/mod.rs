//! The report on an AdaPT run.

mod frames;
mod model;
mod replay;
mod text;
mod threshold;

use std::collections::HashMap;

use adapt::{Column, Fit};
use mt_core::{Adjusted, Prob};
use pi0::Procedure;

use crate::adjust_page::counts;
use crate::charts::histogram;
use crate::charts::layout::Layout;
use crate::charts::levels::{self, Counts};
use crate::charts::scatter::Evidence;
use crate::plot::{count, number};
use crate::study::probability;
use crate::{Report, Study, Table};

/// The most covariates that get figures.
const SHOWN: usize = 4;

/// A run, with what several of its figures need.
struct Run<'a> {
    study: &'a Study<'a>,
    fit: &'a Fit,
    /// The covariates that get figures, the most important first.
    columns: Vec<&'a Column<'a>>,
    /// A layout for each of those, or one for no covariate.
    layouts: Vec<Layout>,
    evidence: Evidence,
    /// Whether the rule was a threshold on p, and not a choice of rows one by one.
    thresholded: bool,
    rejected: Vec<bool>,
    bh: Adjusted,
    bh_rejected: Vec<bool>,
}

impl Study<'_> {
    /// The report on an AdaPT run.
    ///
    /// # Panics
    /// If `fit` has another number of rows than the p-values.
    pub fn adapt(&self, fit: &Fit) -> Report {
        assert_eq!(fit.q_values().len(), self.p.len(), "the fit must be of these p-values");
        let run = Run::new(self, fit);
        let (gained, lost) = (run.only(true).count(), run.only(false).count());
        let storey = Procedure::Storey.adjust(self.p).map(|storey| counts(&storey.q, self.alpha));
        let mut methods = vec![
            ("AdaPT", Counts::new(fit.q_values().iter().copied(), self.alpha)),
            ("BH", counts(&run.bh, self.alpha)),
        ];
        methods.extend(storey.map(|counts| ("Storey's adaptive BH", counts)));
        let (scatter, map) = threshold::figures(&run);
        let mut report = Report::new("AdaPT report")
            .fact(count(fit.count(self.alpha)), format!("discoveries at FDR {}", number(self.alpha)))
            .fact(count(run.bh.count(self.alpha)), "by Benjamini–Hochberg (BH)")
            .fact(format!("+{} / −{}", count(gained), count(lost)), "gained / lost against BH")
            .fact(count(self.p.tested()), self.tests_label())
            .warnings(fit.warnings())
            .findings(fit.dependence().iter().map(ToString::to_string))
            .findings(text::findings(&run))
            .section("Discoveries")
            .figure(scatter)
            .figure(levels::figure(self.alpha, methods))
            .with_figures(map)
            .section("The procedure, step by step")
            .figure(replay::figure(&run))
            .section("The working model")
            .paragraph("The model decides only how many discoveries are made. With independent nulls, FDR is controlled even if it is wrong.")
            .with_figures(model::figures(&run))
            .section("Checks");
        if run.columns.is_empty() {
            report = report.figure(histogram::overall(self, Some(&run.rejected)));
        }
        let strata = run.columns.iter().zip(&run.layouts).enumerate();
        let (methods, cited) = text::methods(&run);
        report
            .paragraph(fit.assumptions())
            .with_figures(strata.map(|(place, (column, layout))| {
                histogram::stratified(self, column, layout, place)
            }))
            .section("Tests")
            .table(run.table("Discoveries", (0..self.p.len()).filter(|&row| run.rejected[row])))
            .table(run.table("Gained: found by AdaPT and not by BH", run.only(true)))
            .table(run.table("Lost: found by BH and not by AdaPT", run.only(false)))
            .methods(methods, &cited)
            .details(fit.choices().into_iter().map(|choice| ("chosen from the data", choice)))
    }
}

impl<'a> Run<'a> {
    fn new(study: &'a Study<'a>, fit: &'a Fit) -> Self {
        let shares: HashMap<_, _> = fit.importance().iter().cloned().collect();
        let importance = |column: &Column| shares.get(&column.name).copied().unwrap_or(0.0);
        // A constant covariate has no importance, as the run left it out.
        let used = |column: &&Column| shares.is_empty() || shares.contains_key(&column.name);
        let mut columns: Vec<&Column> = study.columns.iter().filter(used).collect();
        columns.sort_by(|a, b| importance(b).total_cmp(&importance(a)));
        columns.truncate(SHOWN);
        let mut layouts: Vec<_> =
            columns.iter().map(|column| Layout::new(column, study.p)).collect();
        if layouts.is_empty() {
            layouts.push(Layout::none(study.p.len()));
        }
        let bh = mt_core::bh(study.p);
        Self {
            study,
            fit,
            columns,
            layouts,
            evidence: Evidence::new(study),
            thresholded: frames::follows_a_threshold(fit),
            rejected: fit.rejected(study.alpha),
            bh_rejected: bh.rejected(study.alpha),
            bh,
        }
    }

    /// The two covariates of a map, in the order they were given.
    fn plane(&self) -> Option<[&Layout; 2]> {
        let [first, second, ..] = &self.layouts[..] else { return None };
        let in_order = std::ptr::from_ref(self.columns[0]) < std::ptr::from_ref(self.columns[1]);
        Some(if in_order { [first, second] } else { [second, first] })
    }

    /// The rows that AdaPT alone rejects, or that BH alone does.
    fn only(&self, adapt: bool) -> impl Iterator<Item = usize> {
        (0..self.rejected.len())
            .filter(move |&row| self.rejected[row] == adapt && self.bh_rejected[row] != adapt)
    }

    fn table(&self, caption: &str, rows: impl Iterator<Item = usize>) -> Table {
        let q = self.fit.q_values();
        let adapt = |row: usize| probability(Prob::new(q[row]));
        let bh = |row: usize| probability(self.bh.get(row));
        self.study.table(caption, rows, &self.columns, &[("AdaPT q", &adapt), ("BH q", &bh)])
    }
}
