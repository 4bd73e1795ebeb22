//! The options that several commands share.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, ValueEnum};

/// The files, the sheet of a workbook, and the rows to test.
#[derive(Debug, Args)]
pub struct Files {
    /// Tables of results: text (plain or gzipped), xlsx, Parquet or a folder of Parquet parts; - for standard input. Several files are one family of tests
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// The sheet of a workbook [default: the one that holds p-values]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    pub sheet: Option<String>,
    /// Test only the rows where COL=VALUE, or with !=, <, <=, > or >=; repeat for several. The others stay in the output, with no result
    #[arg(
        long = "where",
        value_name = "CONDITION",
        allow_hyphen_values = true,
        help_heading = "Input"
    )]
    pub conditions: Vec<String>,
}

/// The column that gives each test's p-value.
#[derive(Debug, Args)]
#[command(next_help_heading = "Input")]
#[command(group = ArgGroup::new("evidence").args(["p", "log10p", "z", "t", "chisq", "estimate", "matrix"]))]
#[command(group = ArgGroup::new("signed").args(["z", "t", "estimate"]))]
#[command(group = ArgGroup::new("normal").args(["z", "estimate"]))]
#[command(group = ArgGroup::new("with_df").args(["t", "chisq"]))]
pub struct Evidence {
    /// The column of raw p-values, by name or by number from 1 [default: found from the tool's layout, or from the names]
    #[arg(long, short, value_name = "COL", allow_hyphen_values = true)]
    pub p: Option<String>,
    /// Test every cell of a matrix of p-values, or each pair of a symmetric one [default: if the table plainly is one]
    #[arg(long)]
    pub matrix: bool,
    /// A column of -log10 p-values
    #[arg(long, value_name = "COL", allow_hyphen_values = true)]
    pub log10p: Option<String>,
    /// A column of z-values
    #[arg(long, value_name = "COL")]
    pub z: Option<String>,
    /// A column of t statistics
    #[arg(long, value_name = "COL", requires = "df")]
    pub t: Option<String>,
    /// A column of chi-square statistics
    #[arg(long, value_name = "COL", requires = "df")]
    pub chisq: Option<String>,
    /// The degrees of freedom of --t or --chisq
    #[arg(long, value_name = "N", requires = "with_df", value_parser = positive)]
    pub df: Option<f64>,
    /// A column of normal estimates, such as effect sizes
    #[arg(long, value_name = "COL", requires = "se")]
    pub estimate: Option<String>,
    /// The column of standard errors of --estimate
    #[arg(long, value_name = "COL", requires = "estimate")]
    pub se: Option<String>,
    /// Take the null to be that --z or --estimate has a true value between -D and D
    #[arg(long, value_name = "D", requires = "normal", conflicts_with = "tail", value_parser = positive)]
    pub within: Option<f64>,
    /// The values of --z, --t or --estimate that speak against the null [default: both]
    #[arg(long, value_enum, requires = "signed")]
    pub tail: Option<Tail>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Tail {
    #[default]
    #[value(alias = "two-sided")]
    Both,
    Upper,
    Lower,
}

impl From<Tail> for mt_core::Tail {
    fn from(tail: Tail) -> Self {
        match tail {
            Tail::Both => Self::TwoSided,
            Tail::Upper => Self::Upper,
            Tail::Lower => Self::Lower,
        }
    }
}

/// The side information.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Covariates")]
pub struct CovariateColumns {
    /// A covariate; repeat for several. A column of text is categorical [default: that of a known layout, such as baseMean]
    #[arg(short = 'x', long = "covariate", value_name = "COL")]
    pub numeric: Vec<String>,
    /// Add a categorical covariate, also if its labels are numbers
    #[arg(long, value_name = "COL")]
    pub categorical: Vec<String>,
    /// Do not use the default covariate of a known layout
    #[arg(long)]
    pub no_default_covariate: bool,
}

/// The level, and what to write.
#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The level: the error rate to be kept
    #[arg(long, default_value_t = 0.05, value_parser = level, allow_negative_numbers = true)]
    pub alpha: f64,
    /// Write the table with the results added, as .csv, .tsv, .gz, .xlsx or .parquet; - for standard output
    #[arg(short = 'o', long = "output", value_name = "OUT")]
    pub table: Option<PathBuf>,
    /// Write a self-contained page with plots
    #[arg(long, value_name = "OUT.html")]
    pub report: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn level(text: &str) -> Result<f64, &'static str> {
    let alpha = text.parse().ok().filter(|&alpha| alpha > 0.0 && alpha < 1.0);
    alpha.ok_or("give a number between 0 and 1, such as 0.05 for 5%")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&value: &f64| value > 0.0 && value.is_finite())
        .ok_or("give a positive number")
}

/// Parses the name of one of a library's choices, so that help and completions list them.
pub fn one_of<T>(all: &[T]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Display + FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().map(T::to_string)).try_map(|name| name.parse::<T>())
}
