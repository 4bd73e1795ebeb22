//! The libraries name a cause and a remedy in general words. A hint names the option that applies it.

use mt_io::{Problem, names};

use crate::family::FromTest;

const TOTAL: &str =
    "fdr adjust FILE --total N adjusts a list of top hits, where N counts every test that was run";

pub fn for_error(error: &anyhow::Error) -> Option<String> {
    match error.downcast_ref() {
        Some(FromTest { option, .. }) => {
            Some(format!("if you are sure that it is unrelated to the null p-values, add {option}"))
        }
        None => for_library_error(error).map(String::from),
    }
}

fn for_library_error(error: &anyhow::Error) -> Option<&'static str> {
    if let Some(error) = error.downcast_ref::<mt_io::Error>() {
        return for_problem(&error.problem);
    }
    if let Some(error) = error.downcast_ref() {
        return crate::commands::star::hint(error);
    }
    if let Some(error) = error.downcast_ref() {
        return crate::commands::bonus::hint(error);
    }
    match (error.downcast_ref(), error.downcast_ref()) {
        (Some(adapt::Error::CutOff(_)), _) | (_, Some(pi0::Error::CutOff(_))) => Some(TOTAL),
        (Some(adapt::Error::RevealingCovariate { .. }), _) => Some(
            "if you are sure that it is unrelated to the null p-values, add --allow-revealing-covariate",
        ),
        _ => None,
    }
}

fn for_problem(problem: &Problem) -> Option<&'static str> {
    Some(match problem {
        Problem::NotAProbability(_) => {
            "for a column of -log10 p use --log10p COL; for test statistics use --z, --t or --chisq"
        }
        Problem::NoPColumn(columns) if columns.iter().any(|name| names::is_adjusted(name)) => {
            "name the column with --p COL, --log10p COL or --z COL; adjusted p-values will not do, so export the raw ones if they are absent"
        }
        Problem::NoPColumn(columns) if columns.len() == 1 => {
            "name the column with --p COL, --log10p COL or --z COL"
        }
        Problem::NoPColumn(_) => {
            "name the column with --p COL, --log10p COL or --z COL; if every number is a p-value, add --matrix"
        }
        Problem::SeveralPColumns(_) => {
            "choose one with --p COL or --log10p COL, in quotes if its name has spaces or symbols; to test them all as one family, add --matrix"
        }
        Problem::NothingSelected(_) => {
            "choose the rows with --where 'COL=VALUE'; letter case matters in a value"
        }
        Problem::Sheet(_) => "use --sheet NAME",
        _ => return None,
    })
}
