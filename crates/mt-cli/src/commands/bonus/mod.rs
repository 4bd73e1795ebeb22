//! `fdr bonus`

mod covariance;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bonus::{Bonus, Estimate, Fit};
use clap::ValueEnum;
use mt_core::PValues;
use mt_io::{Added, Column, Kind, Table};
use ndarray::Array2;
use serde_json::json;

use crate::family::Family;
use crate::findings::bh_counts;
use crate::options::{CovariateColumns, Files, Output};
use crate::run::Run;
use crate::selection::Tests;
use crate::summary::{Counts, Summary};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
A null row must be normal with mean zero: independent z-scores, unless --covariance says otherwise.

Examples:
  fdr bonus tissues.csv --z liver --z lung --z skin -o genes.csv --report genes.html
  fdr bonus traits.tsv.gz --z 'z_*' --covariance overlap.csv --alpha 0.1")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// A column of z-scores; repeat for each. A,B gives two, and 'z*' all that start with z
    #[arg(long, short, value_name = "COL", required = true, help_heading = "Input")]
    z: Vec<String>,
    /// A table with the covariance of a null row [default: the identity]
    #[arg(long, visible_alias = "cov", value_name = "FILE", help_heading = "Input")]
    covariance: Option<PathBuf>,
    /// Run even if the rows contradict the null, which would void FDR control
    #[arg(long, help_heading = "Input")]
    allow_null_mismatch: bool,
    /// Run even if the rows seem correlated with each other, which would void FDR control
    #[arg(long, help_heading = "Input")]
    assume_independent: bool,
    /// The number of directions in which signals lie; 0 for none [default: chosen by Double BONuS]
    #[arg(long, value_name = "N", help_heading = "Method")]
    rank: Option<usize>,
    /// The estimate of the false discovery proportion
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Method")]
    estimate: EstimateName,
    /// The number of rows to draw from the null [default: from 1 to 8 for each test]
    #[arg(long, value_name = "N", help_heading = "Method")]
    synthetic: Option<usize>,
    /// Seeds the rows drawn from the null. Trying several voids the guarantee
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Method")]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
enum EstimateName {
    /// Adapts to the share of nulls
    #[default]
    Storey,
    /// Takes every test for a null
    Bh,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = [&args.files.paths, args.covariance.as_slice()].concat();
    let mut run = Run::start_with("BONuS", &inputs, &args.output)?;
    run.progress.show("reading");
    let mut table = Table::open_all(&args.files.paths, args.files.sheet.as_deref())?;
    let wanted = args.columns(&table)?;
    let names: Vec<String> =
        wanted.iter().map(|&(index, _)| table.names()[index].clone()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let (settings, null) = args.settings(&names)?;
    let statistics = Vec::from_iter(wanted.iter().map(|column| column.0));
    args.files.select(&mut table, Tests::Vectors(&statistics))?;
    let data = table.read(None, &wanted)?;

    run.progress.show(format!("working on {} rows", data.rows));
    let fit = fit(&settings, &data.columns, data.rows).with_context(|| table.title())?;
    let p = fit.chi_square().context("a normal null has chi-square p-values")?;
    run.summary.input(&table, fit.tested(), data.rows - fit.tested());
    run.summary.fact("statistics", names.join(", "));
    run.summary.fact("null", null);
    run.summary.warnings(data.notes);
    args.describe(&fit, &p, &names, &mut run.summary)?;

    let mut family = Family {
        table,
        p,
        source: wanted[0].0,
        normal: None,
        covariates: data.columns,
        others: Vec::new(),
    };
    run.write_study(&mut family, |study| study.bonus(&fit))?;
    let (q, alpha) = (fit.q_values(), args.output.alpha);
    let rejected = |row: usize| (!q[row].is_nan()).then_some(q[row] <= alpha);
    let added = [Added::numbers("bonus_q", q), Added::flags("bonus_rejected", rejected)];
    run.write_table(&mut family.into_table(), &added)?;
    run.finish()
}

/// The option that applies the remedy of an error.
pub fn hint(error: &bonus::Error) -> Option<&'static str> {
    Some(match error {
        bonus::Error::NullMismatch { .. } | bonus::Error::NoNulls { .. } => {
            "give it with --covariance FILE; if you are sure of the null, add --allow-null-mismatch"
        }
        bonus::Error::Dependent(bonus::Dependence::SharedNoise { .. }) => {
            "if it is the columns that are correlated, give --covariance FILE; if you are sure of the null and that \
             the rows are independent, add --assume-independent"
        }
        bonus::Error::Dependent(_) => {
            "if you are sure that the rows are independent, add --assume-independent"
        }
        bonus::Error::Rank { .. } => "lower --rank, or leave it out to have it chosen",
        _ => return None,
    })
}

fn fit(settings: &Bonus, columns: &[Column], rows: usize) -> Result<Fit, bonus::Error> {
    let x = Array2::from_shape_fn((rows, columns.len()), |(row, j)| columns[j].values[row]);
    settings.run(x.view())
}

impl Args {
    /// Each column once, in the order given.
    fn columns(&self, table: &Table) -> Result<Vec<(usize, Kind)>> {
        let mut numeric = Vec::new();
        for name in &self.z {
            let start = name.strip_suffix('*').filter(|_| !table.names().contains(name));
            let Some(start) = start else {
                numeric.push(name.clone());
                continue;
            };
            let before = numeric.len();
            numeric.extend(table.names().iter().filter(|name| name.starts_with(start)).cloned());
            let (title, all) = (table.title(), table.names().join(", "));
            ensure!(
                numeric.len() > before,
                "{title}: no column starts with '{start}': choose from {all}"
            );
        }
        let columns = CovariateColumns { numeric, ..CovariateColumns::default() }.resolve(table)?;
        if columns.len() > bonus::MAX_DIMENSION {
            return Err(bonus::Error::Dimension(columns.len())).context(table.title());
        }
        Ok(columns.into_iter().map(|(index, _)| (index, Kind::Numbers)).collect())
    }

    /// The library's settings, and the null in words.
    fn settings(&self, names: &[&str]) -> Result<(Bonus, String)> {
        let estimate = match self.estimate {
            EstimateName::Storey => Estimate::Storey,
            EstimateName::Bh => Estimate::Bh,
        };
        let bonus = Bonus::new().estimate(estimate).seed(self.seed);
        let bonus = bonus.assume_independent(self.assume_independent);
        let mut bonus = bonus.allow_null_mismatch(self.allow_null_mismatch);
        if let Some(rank) = self.rank {
            bonus = bonus.rank(rank);
        }
        if let Some(rows) = self.synthetic {
            bonus = bonus.synthetic(rows);
        }
        let Some(path) = &self.covariance else {
            return Ok((bonus, "independent standard normal".into()));
        };
        let (covariance, how) = covariance::read(path, names)?;
        let null = format!("normal with the covariance in {}, matched {how}", path.display());
        Ok((bonus.covariance(covariance), null))
    }

    fn describe(
        &self,
        fit: &Fit,
        p: &PValues,
        names: &[&str],
        summary: &mut Summary,
    ) -> Result<()> {
        let levels = summary.levels();
        let counts: Vec<usize> = levels.iter().map(|&level| fit.count(level)).collect();
        let bh = bh_counts(p, None, &levels)?;
        summary.discoveries("FDR", Counts { heading: "BONuS", at_levels: &counts }, Some(&bh));
        summary.paragraph("BH is on each row's chi-square p-value, which favours no direction.");
        summary.list("What was chosen", &fit.choices());
        let lines = fit.directions().iter().take(3).map(|direction| {
            format!(
                "{} (adds variance {:.1})",
                combination(&direction.weights, names),
                direction.strength
            )
        });
        summary.list("Directions of the signals", &Vec::from_iter(lines));
        summary.findings(fit);

        summary.set("method", "bonus");
        summary.set("statistics", names);
        summary.set("covariance", self.covariance.as_ref().map(|path| path.display().to_string()));
        summary.set("estimate", fit.estimate().to_string());
        summary.set("learner", fit.learner());
        summary.set("synthetic", fit.synthetic());
        summary.set("rounding", fit.rounding());
        summary.set("assume_independent", self.assume_independent);
        summary.set("seed", self.seed);
        summary.set("choices", fit.choices());
        let directions =
            fit.directions().iter().map(|d| json!({"weights": d.weights, "strength": d.strength}));
        summary.set("directions", Vec::from_iter(directions));
        summary.assumptions(bonus::ASSUMPTIONS);
        Ok(())
    }
}

/// The largest terms of a weighted sum.
fn combination(weights: &[f64], names: &[&str]) -> String {
    const SHOWN: usize = 5;
    let mut terms: Vec<(&f64, &&str)> = weights.iter().zip(names).collect();
    terms.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let shown = terms.iter().take(SHOWN).map(|(weight, name)| format!("{weight:+.2} {name}"));
    Vec::from_iter(shown.chain((terms.len() > SHOWN).then(|| "...".into()))).join(" ")
}
