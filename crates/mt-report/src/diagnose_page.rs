//! The report on whether p-values and covariates are fit for the methods.

use pi0::diagnose::{CHOOSE_FIRST, CovariateCheck, Shape};

use crate::charts::layout::Layout;
use crate::charts::{histogram, ranked};
use crate::plot::count;
use crate::study::sentence;
use crate::{Report, Study};

/// The most covariates that are shown.
const SHOWN: usize = 20;

impl Report {
    /// Adds what is amiss with the histogram to the top of the page, as a warning if it may cost FDR control.
    pub fn shape(self, shape: &Shape) -> Self {
        shape.findings.iter().fold(self, |report, finding| {
            let summary = [sentence(format!("{finding}; {}", finding.consequence()))];
            if finding.threatens_fdr() {
                report.warnings(summary)
            } else {
                report.findings(summary)
            }
        })
    }
}

impl Study<'_> {
    /// The report on the `shape` of the p-values and on each covariate. It shows no method's discoveries.
    pub fn diagnose(&self, shape: &Shape) -> Report {
        let mut report = Report::new("Diagnostics")
            .fact(count(self.p.tested()), self.tests_label())
            .fact(shape.name(), "shape of the histogram")
            .fact(
                if shape.shows_signal() { "yes" } else { "no" },
                "more small p-values than by chance",
            )
            .shape(shape)
            .findings([CHOOSE_FIRST])
            .section("The p-values")
            .figure(histogram::overall(self, None))
            .figure(ranked::quantiles(self, None));
        for finding in &shape.findings {
            report =
                report.section(format!("Finding: {}", finding.name())).paragraph(sentence(finding));
            for (method, meaning) in finding.meanings() {
                report = report.paragraph(format!("For {method}: {meaning}"));
            }
        }
        if self.columns.len() > SHOWN {
            report = report.findings([format!(
                "The first {SHOWN} of {} covariates are shown.",
                count(self.columns.len())
            )]);
        }
        let shown = &self.columns[..self.columns.len().min(SHOWN)];
        match CovariateCheck::of_each(shown, self.p) {
            Ok(checks) => checks
                .iter()
                .enumerate()
                .fold(report, |report, (place, check)| self.judge(report, check, place)),
            Err(error) => report.warnings([format!("The covariates were not judged: {error}.")]),
        }
    }

    fn judge(&self, mut report: Report, check: &CovariateCheck, place: usize) -> Report {
        let column = &self.columns[place];
        if check.independence.threatens_fdr() {
            report =
                report.warnings([format!("Covariate {}: {}.", column.name, check.independence)]);
        }
        report
            .section(format!("Covariate: {}", column.name))
            .paragraph(format!("It {}. {}", check.information, sentence(check.independence)))
            .figure(histogram::stratified(self, column, &Layout::new(column, self.p), place))
    }
}
