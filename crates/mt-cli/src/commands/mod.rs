//! One module for each subcommand.

mod adapt;
mod adjust;
pub mod bonus;
mod completions;
mod diagnose;
mod pi0;
pub mod star;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Control FDR with the help of covariates (AdaPT)
    Adapt(adapt::Args),
    /// Adjust p-values by BH or another procedure
    Adjust(adjust::Args),
    /// Estimate the share of true nulls
    Pi0(pi0::Args),
    /// Check the p-values and the covariates before choosing a method
    Diagnose(diagnose::Args),
    /// Control FDR where the discoveries must form a region, a box, a subtree or part of a DAG (STAR)
    Star(star::Args),
    /// Control FDR with several z-scores for each test (BONuS)
    Bonus(bonus::Args),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Adapt(args) => adapt::run(&args),
            Self::Adjust(args) => adjust::run(&args),
            Self::Pi0(args) => pi0::run(&args),
            Self::Diagnose(args) => diagnose::run(&args),
            Self::Star(args) => star::run(&args),
            Self::Bonus(args) => bonus::run(&args),
            Self::Completions(args) => completions::run(&args),
        }
    }
}
