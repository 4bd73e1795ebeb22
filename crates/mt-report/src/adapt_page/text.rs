//! The summary and the methods paragraph.

use super::Run;
use crate::Reference;
use crate::plot::{count, number, shortened};

/// The most covariates that a sentence names.
const NAMED: usize = 8;

pub fn findings(run: &Run) -> Vec<String> {
    let (found, alpha) = (run.fit.count(run.study.alpha), run.study.alpha);
    let least = run.fit.q_values().iter().copied().fold(1.0, f64::min);
    let outcome = if found > 0 {
        format!(
            "The false discovery rate is a long-run average: of the discoveries in lists made this way, at most {}% \
             are expected to be false.",
            number(100.0 * alpha)
        )
    } else if least < 1.0 {
        format!(
            "There are no discoveries, because the estimated false discovery proportion never fell to {}. Its lowest \
             value was {}.",
            number(alpha),
            number(least)
        )
    } else {
        "There are no discoveries at any level: small p-values are no more common than chance would make them.".into()
    };
    let shares = run.fit.importance();
    let unused = !shares.is_empty() && shares.iter().all(|(_, share)| *share == 0.0);
    let unused = unused.then(|| {
        "The model found no use for the covariates, and gave every test the same threshold.".into()
    });
    [outcome].into_iter().chain(unused).collect()
}

/// The covariates as a phrase.
fn covariates(run: &Run) -> String {
    let names: Vec<_> = run
        .study
        .columns
        .iter()
        .take(NAMED + 1)
        .map(|column| shortened(&column.name, 60))
        .collect();
    match &names[..] {
        [] => "no covariate".into(),
        [only] => format!("{only} as the covariate"),
        _ if names.len() > NAMED => format!("{} covariates", count(run.study.columns.len())),
        [rest @ .., last] => format!("{} and {last} as covariates", rest.join(", ")),
    }
}

pub fn methods(run: &Run) -> (String, Vec<Reference>) {
    let (alpha, mask) = (run.study.alpha, run.fit.mask());
    let (from, to) = mask.blue_interval();
    let mut cited = vec![Reference::ADAPT, Reference::BH, Reference::STOREY];
    let mut text = format!(
        "We tested {} hypotheses at a false discovery rate (FDR) of {} with AdaPT (Lei and Fithian 2018), as \
         implemented in fdrkit {}, using {}. P-values up to {} were masked against those between {} and {}",
        count(run.fit.tested()),
        number(alpha),
        env!("CARGO_PKG_VERSION"),
        covariates(run),
        number(mask.red_limit()),
        number(from),
        number(to),
    );
    if mask.zeta() != 1.0 {
        text += &format!(
            ", an asymmetric mask with stretch {} (after Chao and Fithian 2021)",
            number(mask.zeta())
        );
        cited.push(Reference::ADAPT_GMM);
    }
    text += ". The procedure controls FDR in finite samples, whether or not its working model is correct, if given \
             the covariates and the non-nulls, the null p-values are independent with a density that does not fall.";
    text += match run.fit.assumes_independence() {
        true => {
            " We assumed that independence, and made no allowance for noise that the tests share."
        }
        false => {
            " To allow for noise that the tests share, the estimate of false discoveries was raised wherever large \
             p-values were scarcer than the strong signals accounted for."
        }
    };
    if run.fit.spends_on_bh() {
        text += " A fiftieth of the level went to Benjamini and Hochberg's procedure, whose discoveries were added.";
    }
    text.extend(run.fit.dependence().iter().map(|found| format!(" {found}")));
    if !run.fit.warnings().is_empty() {
        text += " (This run gave warnings, shown at the top of the page, which may bear on those conditions.)";
    }
    if mask.redrawn() {
        text += " Because many p-values were tied, the large ones were replaced by evenly spread uniform draws before masking.";
    }
    if mask.tied() {
        text += " For tied p-values, FDR control rests on simulation and not on the theorem.";
    }
    text += &format!(
        " AdaPT rejected {} hypotheses. For comparison we applied the procedure of Benjamini and Hochberg (1995), which \
         rejected {}, and its adaptive form (Storey, Taylor and Siegmund 2004).",
        count(run.fit.count(alpha)),
        count(run.bh.count(alpha)),
    );
    (text, cited)
}
