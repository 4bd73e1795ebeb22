//! What a column's name says of its content. Letter case and punctuation are ignored.

use crate::Problem;

const P_VALUES: &[&str] = &[
    "p",
    "pv",
    "pval",
    "pvals",
    "pvalue",
    "pvalues",
    "rawp",
    "praw",
    "rawpvalue",
    "nominalp",
    "pvalnominal",
    "pwald",
    "punc",
    "prt",
    "prz",
    "prf",
    "prchi",
    "prchisq",
    "pboltlmm",
    "sig2tailed",
];
/// What may stand before or after `log10` and a name of the p-value. GWAS tools leave the minus sign out.
const MINUS: [&str; 6] = ["", "neg", "negative", "minus", "m", "n"];
/// Parts of the names of adjusted p-values.
const ADJUSTED_PARTS: &[&str] = &[
    "adj",
    "fdr",
    "fwer",
    "bonf",
    "qval",
    "corrected",
    "holm",
    "sidak",
    "benjamini",
    "hochberg",
    "hommel",
];
const ADJUSTED_WORDS: &[&str] = &["q", "bh", "by", "fwe", "corr", "lfsr"];
const UNADJUSTED_PARTS: [&str; 2] = ["unadj", "uncorrected"];
/// The names of test statistics.
const STATISTICS: &[&str] = &[
    "z",
    "zscore",
    "zvalue",
    "zstat",
    "t",
    "tstat",
    "tvalue",
    "stat",
    "statistic",
    "teststat",
    "teststatistic",
    "chisq",
    "chi2",
    "fstat",
    "fvalue",
    "wald",
];
/// The names of estimated effects, and parts of such names.
const EFFECTS: &[&str] =
    &["beta", "effect", "effectsize", "estimate", "coef", "slope", "or", "oddsratio", "fc", "lfc"];
const EFFECT_PARTS: [&str; 3] = ["logfc", "log2fc", "foldchange"];
/// Words in the names of a test's verdict.
const VERDICTS: [&str; 6] = ["sig", "signif", "significant", "significance", "reject", "rejected"];
/// Words in the names of the p-values of a quality check, which tests something else.
const QUALITY_CHECKS: [&str; 3] = ["hwe", "het", "heterogeneity"];
/// The mean expression in the tables of DESeq2, limma and edgeR.
const STANDARD_COVARIATES: [&str; 3] = ["basemean", "aveexpr", "logcpm"];

/// The names of columns that identify a test, the most telling first. R's row names have none.
const IDS: [&str; 17] = [
    "symbol",
    "genesymbol",
    "genename",
    "gene",
    "geneid",
    "rsid",
    "snp",
    "markerid",
    "markername",
    "variantid",
    "id",
    "name",
    "probe",
    "protein",
    "pathway",
    "feature",
    "",
];

pub(crate) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a name in lower case. A capital after a small letter starts one, as in `metaP`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let runs = letters.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase()));
    let words = runs.flat_map(|run| run.split(|c| !c.is_alphanumeric()));
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}

fn has_word(name: &str, among: &[&str]) -> bool {
    words(name).iter().any(|word| among.contains(&word.as_str()))
}

/// Whether this is the name of adjusted p-values, such as `padj`, `FDR` or `q_value`.
pub fn is_adjusted(name: &str) -> bool {
    let raw = UNADJUSTED_PARTS.iter().fold(key(name), |key, part| key.replace(part, ""));
    ADJUSTED_PARTS.iter().any(|part| raw.contains(part)) || has_word(name, ADJUSTED_WORDS)
}

/// Whether this is the name of a test statistic, such as `z` or `stat`.
pub fn is_statistic(name: &str) -> bool {
    STATISTICS.contains(&&*key(name))
}

/// Whether this is the label of a row that sums up the others.
pub(crate) fn is_total(label: &str) -> bool {
    ["total", "totals", "grandtotal", "sum", "mean", "average"].contains(&&*key(label))
}

/// Whether this is the name of a test's verdict, such as `significant`.
pub(crate) fn is_verdict(name: &str) -> bool {
    has_word(name, &VERDICTS)
}

/// Whether a column of numbers with this name is a p-value, raw or adjusted, or what it was computed from.
pub(crate) fn is_outcome(name: &str) -> bool {
    let key = key(name);
    let is_effect = EFFECTS.contains(&&*key) || EFFECT_PARTS.iter().any(|part| key.contains(part));
    let is_p = is_p_value(name) && !has_word(name, &QUALITY_CHECKS);
    is_p || is_adjusted(name) || is_statistic(name) || is_effect
}

/// How much a name is like that of raw p-values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// Such as `p_perm` or `metaP`, but also `p_hat`: enough to cast doubt on another column, not to be picked.
    Possible,
    /// Such as `pval_perm` or `LOG10P`.
    Likely,
    /// Such as `p` or `P.Value`.
    Usual,
}

pub(crate) fn likeness(name: &str) -> Option<Likeness> {
    let key = key(name);
    if P_VALUES.contains(&&*key) {
        Some(Likeness::Usual)
    } else if let Some(stem) = after_log10(name) {
        likeness(stem).min(Some(Likeness::Likely))
    } else if key.contains("log") || key.starts_with("lnp") || is_adjusted(name) {
        None
    } else if key.contains("pval") {
        Some(Likeness::Likely)
    } else {
        // Not `pH` or `pLI`.
        let mut parts = name.split(|c: char| !c.is_alphanumeric());
        let is_p = |part: &str| matches!(part.trim_end_matches(char::is_numeric), "p" | "P");
        let has_p = parts.any(is_p) || words(name).last().is_some_and(|last| last == "p");
        has_p.then_some(Likeness::Possible)
    }
}

/// What follows `log10`, with either sign, at the start of a name.
fn after_log10(name: &str) -> Option<&str> {
    let (start, stem) = name.split_once("10")?;
    let is_once = !stem.contains("10");
    key(start)
        .strip_suffix("log")
        .is_some_and(|sign| MINUS.contains(&sign) && is_once)
        .then_some(stem)
}

/// Whether this is a name of log10 p, with either sign.
pub(crate) fn is_log10(name: &str) -> bool {
    after_log10(name).and_then(likeness).is_some()
}

/// Whether this is a usual name of raw p-values or of their -log10.
pub fn is_p_value(name: &str) -> bool {
    likeness(name) > Some(Likeness::Possible)
}

/// Whether a name says that its column holds something other than plain, raw p-values.
pub(crate) fn denies_p(name: &str) -> bool {
    is_adjusted(name) || is_statistic(name) || key(name).contains("log")
}

/// The one column of a bare list, with or without R's row names.
pub(crate) fn bare_list(names: &[String]) -> Option<usize> {
    let mut named = (0..names.len()).filter(|&index| !names[index].is_empty());
    named.next().filter(|&index| named.next().is_none() && !denies_p(&names[index]))
}

pub(crate) fn find_standard_covariate(names: &[String]) -> Option<usize> {
    let mut found =
        (0..names.len()).filter(|&index| STANDARD_COVARIATES.contains(&&*key(&names[index])));
    found.next().filter(|_| found.next().is_none())
}

/// Whether this is the name of a column that identifies the rows.
pub(crate) fn is_id(name: &str) -> bool {
    IDS.contains(&&*key(name)) || words(name).last().is_some_and(|word| word == "id")
}

pub(crate) fn find_id(names: &[String]) -> Option<usize> {
    let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
    let found = IDS.iter().find_map(|id| keys.iter().position(|key| key == id))?;
    (found == 0 || !keys[found].is_empty()).then_some(found)
}

/// The column called `name`: exactly, else but for case, else but for punctuation too, else by its number from 1.
pub(crate) fn find(names: &[String], name: &str) -> Result<usize, Problem> {
    let wanted = key(name);
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|known| known == name, &|known| known.eq_ignore_ascii_case(name.trim()), &|known| {
            !wanted.is_empty() && key(known) == wanted
        }];
    for test in tests {
        match (0..names.len()).filter(|&index| test(&names[index])).collect::<Vec<_>>()[..] {
            [] => {}
            [index] => return Ok(index),
            _ => return Err(Problem::SameName(name.into())),
        }
    }
    let number = name.parse().ok().filter(|number| (1..=names.len()).contains(number));
    number
        .map(|number: usize| number - 1)
        .ok_or_else(|| Problem::NoColumn { name: name.into(), columns: names.to_vec() })
}
