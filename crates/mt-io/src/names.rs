//! What a column's name says of its content. Letter case and punctuation are ignored.

use crate::{PColumn, Problem, Scale};

const P_VALUES: [&str; 19] = [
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
];
/// What may stand before or after `log10` and a name of the p-value. GWAS tools leave the minus sign out.
const MINUS: [&str; 6] = ["", "neg", "negative", "minus", "m", "n"];
/// Parts of the names of adjusted p-values.
const ADJUSTED_PARTS: [&str; 8] =
    ["adj", "fdr", "fwer", "bonf", "qval", "corrected", "holm", "sidak"];
const ADJUSTED_WORDS: [&str; 6] = ["q", "bh", "by", "fwe", "corr", "lfsr"];
const UNADJUSTED_PARTS: [&str; 2] = ["unadj", "uncorrected"];
/// The names of test statistics.
const STATISTICS: [&str; 10] =
    ["z", "zscore", "zvalue", "zstat", "t", "tstat", "tvalue", "stat", "statistic", "chisq"];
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

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether this is the name of adjusted p-values, such as `padj`, `FDR` or `q_value`.
pub fn is_adjusted(name: &str) -> bool {
    let raw = UNADJUSTED_PARTS.iter().fold(key(name), |key, part| key.replace(part, ""));
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    ADJUSTED_PARTS.iter().any(|part| raw.contains(part))
        || words.any(|word| ADJUSTED_WORDS.contains(&&*key(word)))
}

/// Whether this is the name of a test statistic, such as `z` or `stat`.
pub fn is_statistic(name: &str) -> bool {
    STATISTICS.contains(&&*key(name))
}

/// Whether this is the label of a row that sums up the others.
pub(crate) fn is_total(label: &str) -> bool {
    ["total", "totals", "grandtotal", "sum", "mean", "average"].contains(&&*key(label))
}

/// How sure it is that a column holds raw p-values, 0 being the surest, and on what scale.
fn rate(name: &str) -> Option<(u8, Scale)> {
    let key = key(name);
    let is_p = |key: &str| P_VALUES.contains(&key);
    if is_p(&key) {
        Some((0, Scale::Plain))
    } else if let Some((sign, rest)) = key.split_once("log10") {
        (MINUS.contains(&sign) && is_p(rest)).then_some((1, Scale::NegLog10))
    } else {
        let other = key.contains("log") || key.starts_with("lnp") || is_adjusted(name);
        (key.contains("pval") && !other).then_some((2, Scale::Plain))
    }
}

/// Whether this is a usual name of raw p-values or of their -log10.
pub fn is_p_value(name: &str) -> bool {
    rate(name).is_some()
}

pub(crate) fn find_p(names: &[String]) -> Result<PColumn, Problem> {
    let rated: Vec<_> =
        names.iter().enumerate().filter_map(|(index, name)| Some((index, rate(name)?))).collect();
    let surest = rated.iter().map(|(_, (rank, _))| *rank).min();
    let found: Vec<_> = rated.iter().filter(|(_, (rank, _))| Some(*rank) == surest).collect();
    let named: Vec<usize> = (0..names.len()).filter(|&index| !names[index].is_empty()).collect();
    let says_otherwise =
        |name: &str| is_adjusted(name) || is_statistic(name) || key(name).contains("log");
    match (&found[..], &named[..]) {
        (&[&(index, (_, scale))], _) => Ok(PColumn { index, scale }),
        // A bare list, with or without R's row names.
        ([], &[index]) if !says_otherwise(&names[index]) => {
            Ok(PColumn { index, scale: Scale::Plain })
        }
        ([], _) => Err(Problem::NoPColumn(names.to_vec())),
        _ => Err(Problem::SeveralPColumns(
            found.iter().map(|(index, _)| names[*index].clone()).collect(),
        )),
    }
}

pub(crate) fn find_standard_covariate(names: &[String]) -> Option<usize> {
    let mut found =
        (0..names.len()).filter(|&index| STANDARD_COVARIATES.contains(&&*key(&names[index])));
    found.next().filter(|_| found.next().is_none())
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
