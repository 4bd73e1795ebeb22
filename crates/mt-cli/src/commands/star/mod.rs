//! `fdr star`

mod edges;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use mt_io::{Added, Column};
use serde_json::json;
use star::{Boxed, Convex, Fit, Heredity, Hierarchy, Score, Star, Structure};

use self::edges::EdgeList;
use crate::family::{Family, Wanted};
use crate::findings::bh_counts;
use crate::options::{CovariateColumns, Evidence, Files, Output};
use crate::run::Run;
use crate::summary::{Counts, Summary};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
The shape must be chosen before you see the p-values. The guarantee is for the rejected set as a
whole, which can hold tests with large p-values.

Examples:
  fdr star voxels.csv --constraint convex -x u -x v -o region.csv --report region.html
  fdr star trials.csv --constraint box -x age -x dose --categorical site
  fdr star taxa.csv --constraint tree --edges taxonomy.csv --id taxon
  fdr star terms.csv --constraint dag --heredity weak --edges ontology.tsv")]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    evidence: Evidence,
    /// The shape that the rejected set must keep
    #[arg(long, value_enum, value_name = "SHAPE", ignore_case = true, help_heading = "Shape")]
    constraint: Constraint,
    /// A coordinate: two for a convex region, any number for a box. A column of text is categorical
    #[arg(short = 'x', long = "coordinate", value_name = "COL", help_heading = "Shape")]
    coordinates: Vec<String>,
    /// Add a categorical coordinate of a box, also if its labels are numbers
    #[arg(long, value_name = "COL", help_heading = "Shape")]
    categorical: Vec<String>,
    /// Run even if a coordinate seems to give away the p-value, which would void FDR control
    #[arg(long, help_heading = "Shape")]
    allow_revealing_coordinate: bool,
    #[command(flatten)]
    edges: EdgeList,
    /// In a DAG, the parents that a rejected node needs rejected [default: strong]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Shape")]
    heredity: Option<Parents>,
    /// How to judge which tests to give up. It affects the power, never the FDR
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Method")]
    score: ScoreName,
    /// Count nulls by the p-values above this [default: chosen from the masked values]
    #[arg(long, value_name = "P", help_heading = "Method")]
    p_star: Option<f64>,
    /// Run the procedure of the paper, even if the p-values seem correlated, which would void FDR control
    #[arg(long, help_heading = "Method")]
    assume_independent: bool,
    /// Seeds the draws that stand in for tied p-values. Trying several voids the guarantee
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Method")]
    seed: u64,
    #[command(flatten)]
    output: Output,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Constraint {
    /// A convex region of the plane
    Convex,
    /// An interval of each numeric coordinate, and some levels of each categorical one
    Box,
    /// A rooted subtree
    #[value(alias = "subtree")]
    Tree,
    /// Part of a DAG that is closed under --heredity
    Dag,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Parents {
    /// All of them
    Strong,
    /// At least one
    Weak,
}

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
enum ScoreName {
    /// By a model of each test and its surroundings
    #[default]
    ModelAssisted,
    /// By each test's own masked p-value
    ModelFree,
}

pub fn run(args: &Args) -> Result<()> {
    let heredity = args.heredity()?;
    let inputs = [&args.files.paths, args.edges.path.as_slice()].concat();
    let mut run = Run::start_with("STAR", &inputs, &args.output)?;
    let columns = CovariateColumns {
        numeric: args.coordinates.clone(),
        categorical: args.categorical.clone(),
        no_default_covariate: true,
    };
    let wanted = Wanted { covariates: heredity.is_none().then_some(&columns), ..Wanted::default() };
    let mut family = run.read(&args.files, &args.evidence, wanted)?;
    if !args.allow_revealing_coordinate {
        family.check_covariates("--allow-revealing-coordinate").map_err(|e| family.refusal(e))?;
    }
    family.review(&mut run.summary)?;
    let read = |(path, heredity)| args.edges.read(path, heredity, &mut family, &mut run.summary);
    let hierarchy = args.edges.path.as_deref().zip(heredity).map(read).transpose()?;
    let fit = args.fit(&family, hierarchy.as_ref()).map_err(|error| family.refusal(error))?;
    args.describe(&fit, &family, &mut run.summary)?;

    let graph = hierarchy.as_ref().map(Hierarchy::graph);
    run.write_study(&mut family, |study| study.star(&fit, graph))?;
    let (q, alpha) = (fit.q_values(), args.output.alpha);
    let added = [
        Added::numbers("star_q", q),
        Added::flags("star_rejected", |row| (!q[row].is_nan()).then_some(q[row] <= alpha)),
    ];
    run.write_table(&mut family.into_table(), &added)?;
    run.finish()
}

/// The option that applies the remedy of an error.
pub fn hint(error: &star::Error) -> Option<&'static str> {
    Some(match error {
        star::Error::RevealingCoordinate(_) => {
            "if you are sure that it is unrelated to the null p-values, add --allow-revealing-coordinate"
        }
        star::Error::Assumption(_) => {
            "if you are sure that the nulls are independent, with a density that does not fall, add --assume-independent"
        }
        star::Error::NotAPlane(_) | star::Error::Axes(_) => "name each coordinate with -x COL",
        star::Error::UnknownId { .. } | star::Error::DuplicateId { .. } => {
            "if the ids are in another column of the table, name it with --id COL"
        }
        star::Error::TwoParents { .. } => {
            "name the edge list's columns with --parent COL and --child COL, or use --constraint dag"
        }
        _ => return None,
    })
}

/// The values that the rejected `rows` take of each coordinate, which for a box is the box.
fn describe_extent(coordinates: &[Column], rows: &[usize], summary: &mut Summary) {
    const MOST_LEVELS: usize = 20;
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    for column in coordinates.iter().filter(|_| !rows.is_empty()) {
        let mut values: Vec<f64> = rows.iter().map(|&row| column.values[row]).collect();
        values.retain(|value| !value.is_nan());
        let (name, missing) = (&column.name, values.len() < rows.len());
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let mut parts: Vec<String> = if let Some(levels) = &column.levels {
            let kept: Vec<&String> = values.iter().map(|&code| &levels[code as usize]).collect();
            entries.push(json!({"coordinate": name, "levels": kept, "missing": missing}));
            let more =
                (kept.len() > MOST_LEVELS).then(|| format!("{} more", kept.len() - MOST_LEVELS));
            kept.into_iter().take(MOST_LEVELS).cloned().chain(more).collect()
        } else {
            let (from, to) = (values.first(), values.last());
            entries.push(json!({"coordinate": name, "from": from, "to": to, "missing": missing}));
            Vec::from_iter(from.zip(to).map(|(from, to)| format!("{from} to {to}")))
        };
        parts.extend(missing.then(|| "missing".into()));
        lines.push(format!("{name}: {}", parts.join(", ")));
    }
    summary.list("The discoveries span", &lines);
    summary.set("extent", entries);
}

/// A choice as users type it.
fn typed(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Args {
    /// The heredity of a tree or a DAG. Options that the constraint would ignore are refused.
    fn heredity(&self) -> Result<Option<Heredity>> {
        let heredity = match (self.constraint, self.heredity) {
            (Constraint::Dag, Some(Parents::Weak)) => Some(Heredity::Weak),
            (Constraint::Dag, Some(Parents::Strong)) => Some(Heredity::Strong),
            (Constraint::Dag, None) => Some(Heredity::default()),
            (_, Some(_)) => bail!("--heredity is for a DAG: add --constraint dag, or leave it out"),
            (Constraint::Tree, None) => Some(Heredity::Tree),
            (Constraint::Convex | Constraint::Box, None) => None,
        };
        let placed = !self.coordinates.is_empty() || !self.categorical.is_empty();
        let (name, linked) = (typed(self.constraint), self.edges.path.is_some());
        if heredity.is_some() {
            ensure!(
                linked,
                "--constraint {name} needs --edges FILE, with a parent and a child on each line"
            );
            ensure!(
                !placed && !self.allow_revealing_coordinate,
                "--constraint {name} takes no coordinates: leave out -x, --categorical and --allow-revealing-coordinate"
            );
        } else {
            ensure!(
                !linked,
                "--constraint {name} takes no edges: leave out --edges, or use tree or dag"
            );
            ensure!(placed, "--constraint {name} needs coordinates: name each with -x COL");
        }
        Ok(heredity)
    }

    fn fit(&self, family: &Family, hierarchy: Option<&Hierarchy>) -> Result<Fit, star::Error> {
        let score = match self.score {
            ScoreName::ModelAssisted => Score::ModelAssisted,
            ScoreName::ModelFree => Score::ModelFree,
        };
        let star =
            Star::new().score(score).seed(self.seed).assume_independent(self.assume_independent);
        let star = star.allow_revealing_coordinates(self.allow_revealing_coordinate);
        let star = self.p_star.map_or(star, |p_star| star.p_star(p_star));
        let structure: &dyn Structure = match (hierarchy, self.constraint) {
            (Some(hierarchy), _) => hierarchy,
            (None, Constraint::Convex) => &Convex::new(family.adapt_covariates())?,
            (None, _) => &Boxed::new(family.adapt_covariates())?,
        };
        star.run(&family.p, structure)
    }

    fn describe(&self, fit: &Fit, family: &Family, summary: &mut Summary) -> Result<()> {
        let (alpha, levels) = (summary.alpha(), summary.levels());
        let counts: Vec<usize> = levels.iter().map(|&level| fit.count(level)).collect();
        let bh = bh_counts(&family.p, None, &levels)?;
        summary.fact("shape", fit.shape());
        let ours = Counts { heading: "STAR", at_levels: &counts };
        if summary.discoveries("FDR", ours, Some(&bh)) == 0 {
            let reason = format!(
                "STAR found no {} that is nearly all signal and has the {} or more tests that this level needs.",
                fit.shape(),
                fit.smallest_answer(alpha)
            );
            summary.paragraph(&reason);
            summary.set("no_discoveries", reason);
        } else {
            summary.paragraph(
                "The guarantee is for the set as a whole, which can hold tests with large p-values. BH keeps no shape.",
            );
        }
        describe_extent(&family.covariates, &fit.discoveries(alpha), summary);
        summary.list("What was chosen", &fit.choices());
        summary.findings(fit);
        summary.set("method", "star");
        summary.set("constraint", typed(self.constraint));
        let heredity = self.heredity()?.filter(|_| self.constraint == Constraint::Dag);
        summary.set("heredity", heredity.map(|heredity| heredity.to_string()));
        summary.set("score", typed(self.score));
        summary.set("p_star", fit.p_star());
        summary.set("assume_independent", self.assume_independent);
        summary.set("seed", self.seed);
        summary.set("choices", fit.choices());
        summary.assumptions(star::ASSUMPTIONS);
        Ok(())
    }
}
