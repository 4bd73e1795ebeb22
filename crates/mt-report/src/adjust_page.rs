//! The report on an adjustment.

use mt_core::{Adjusted, Correction, Prob};
use pi0::{Adjustment, Procedure};

use crate::charts::levels::{self, Counts};
use crate::charts::{histogram, ranked};
use crate::plot::{count, number};
use crate::study::{probability, sentence};
use crate::{Reference, Report, Study};

impl Study<'_> {
    /// The report on the p-values as `procedure` adjusted them.
    pub fn adjust(&self, procedure: Procedure, adjustment: &Adjustment) -> Report {
        let (alpha, q, title) = (self.alpha, &adjustment.q, procedure.title());
        let (rejected, found) = (q.rejected(alpha), count(q.count(alpha)));
        let level = format!("{} {}", procedure.error_rate(), number(alpha));
        let discoveries = (0..rejected.len()).filter(|&row| rejected[row]);
        let (authors, reference) = source(procedure);
        let methods = format!(
            "We adjusted {} p-values{} by the method of {authors}{}, as implemented in fdrkit {}, and rejected {found} \
             hypotheses at {level}. {}",
            count(self.p.tested()),
            self.total.map_or(String::new(), |total| format!(
                ", the smallest of {} tests,",
                count(total as usize)
            )),
            if let Procedure::Adaptive(_) = procedure {
                format!(" ({title})")
            } else {
                String::new()
            },
            env!("CARGO_PKG_VERSION"),
            procedure.guarantee(),
        );
        let mut report = Report::new(format!("Adjusted p-values: {title}"))
            .fact(found, format!("discoveries at {level}"))
            .fact(count(self.p.tested()), self.tests_label());
        if let Some(pi0) = adjustment.pi0 {
            report = report.fact(number(pi0), "estimated share of true nulls");
        }
        report
            .warnings(adjustment.notes.iter().map(sentence))
            .findings([procedure.guarantee()])
            .section("The p-values")
            .with_figures(self.total.is_none().then(|| histogram::overall(self, Some(&rejected))))
            .figure(ranked::quantiles(self, Some(&rejected)))
            .section("Discoveries")
            .figure(levels::figure(alpha, vec![(&title, counts(q, alpha))]))
            .table(self.table(
                "Discoveries",
                discoveries,
                &[],
                &[("adjusted", &|row| probability(q.get(row)))],
            ))
            .methods(methods, &[reference])
    }
}

pub(crate) fn counts(adjusted: &Adjusted, alpha: f64) -> Counts {
    Counts::new(adjusted.iter().flatten().map(Prob::value), alpha)
}

/// A procedure's citation in the text and in the list.
fn source(procedure: Procedure) -> (&'static str, Reference) {
    let (authors, entry) = match procedure {
        Procedure::Classical(Correction::Bh) | Procedure::Adaptive(_) => {
            ("Benjamini and Hochberg (1995)", Reference::BH.0)
        }
        Procedure::Storey => ("Storey, Taylor and Siegmund (2004)", Reference::STOREY.0),
        Procedure::QValue => (
            "Storey and Tibshirani (2003)",
            "Storey, J. D. and Tibshirani, R. (2003). Statistical significance for genomewide studies. Proceedings \
             of the National Academy of Sciences 100, 9440–9445.",
        ),
        Procedure::Bky => (
            "Benjamini, Krieger and Yekutieli (2006)",
            "Benjamini, Y., Krieger, A. M. and Yekutieli, D. (2006). Adaptive linear step-up procedures that control \
             the false discovery rate. Biometrika 93, 491–507.",
        ),
        Procedure::Classical(Correction::By) => (
            "Benjamini and Yekutieli (2001)",
            "Benjamini, Y. and Yekutieli, D. (2001). The control of the false discovery rate in multiple testing \
             under dependency. Annals of Statistics 29, 1165–1188.",
        ),
        Procedure::Classical(Correction::Bonferroni) => (
            "Bonferroni (Dunn 1961)",
            "Dunn, O. J. (1961). Multiple comparisons among means. Journal of the American Statistical Association \
             56, 52–64.",
        ),
        Procedure::Classical(Correction::Sidak) => (
            "Šidák (1967)",
            "Šidák, Z. (1967). Rectangular confidence regions for the means of multivariate normal distributions. \
             Journal of the American Statistical Association 62, 626–633.",
        ),
        Procedure::Classical(Correction::Holm) => (
            "Holm (1979)",
            "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of \
             Statistics 6, 65–70.",
        ),
        Procedure::Classical(Correction::Hochberg) => (
            "Hochberg (1988)",
            "Hochberg, Y. (1988). A sharper Bonferroni procedure for multiple tests of significance. Biometrika 75, \
             800–802.",
        ),
        Procedure::Classical(Correction::Hommel) => (
            "Hommel (1988)",
            "Hommel, G. (1988). A stagewise rejective multiple test procedure based on a modified Bonferroni test. \
             Biometrika 75, 383–386.",
        ),
    };
    (authors, Reference(entry))
}
