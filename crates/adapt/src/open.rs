//! Checks the input and hands it to the vault. This is the last code outside the guarantee that
//! sees the raw p-values: it can refuse a run, and [treats ties](crate::ties).

use mt_core::parallel::GRAIN;
use mt_covariates::{Bins, Column, Screen};
use rayon::prelude::*;

use crate::dependence::{Allowance, Blocks};
use crate::guarantee::{BH_SHARE, Input, RowOrder, Vault};
use crate::stretch::choose_stretch;
use crate::{Covariates, Error, Finding, MAX_ROWS, Mask, PValues, Session, ties};

/// Columns longer than this are binned one at a time, each in parallel, to bound the memory.
const LONG_COLUMN: usize = 16 * GRAIN;

/// The settings, once the learner has had its say in them.
pub(crate) struct Options {
    pub mask: Mask,
    pub seed: u64,
    pub allow_revealing_covariates: bool,
    pub assume_independent: bool,
    pub takes_blocks: bool,
}

pub(crate) fn open<'a>(
    p: &'a PValues,
    x: &'a Covariates,
    order: RowOrder,
    options: Options,
) -> Result<Session<'a>, Error> {
    let Options { mask, seed, assume_independent, .. } = options;
    Error::check_limit("rows", p.len(), MAX_ROWS)?;
    x.check(p.len())?;
    if p.tested() == 0 {
        return Err(Error::Empty);
    }
    p.check_complete()?;
    let mut findings = Vec::from_iter(p.zeros().map(Finding::Zeros));
    let tested = p.tested();
    let p = p.values();

    if x.blocks().is_some() && !options.takes_blocks {
        return Err(Error::BlocksForPublished);
    }
    let (blocks, folds) = x.blocks().map(|column| Blocks::new(column, &p)).transpose()?.unzip();
    let (columns, bins) = screen(x, &p, options.allow_revealing_covariates, &mut findings)?;

    // The published masks, under independence, give exactly the published procedures.
    let is_published = assume_independent && mask != Mask::Auto;
    let mut input = Input {
        p,
        tested,
        ties: Default::default(),
        columns,
        bins,
        folds,
        mask,
        seed,
        assume_independent,
        bh_share: if is_published { 0.0 } else { BH_SHARE },
    };
    input.ties = ties::treat(&input, &mut findings)?;

    let mut allowance = Allowance::new(blocks);
    let (vault, reasons) = Vault::open(input, order, choose_stretch, |view| allowance.start(view));
    findings.extend(reasons);
    Ok(Session::new(vault, allowance, findings))
}

/// The covariates that vary, and their bins.
fn screen<'a>(
    x: &'a Covariates,
    p: &[f64],
    allow_revealing: bool,
    findings: &mut Vec<Finding>,
) -> Result<(Vec<Column<'a>>, Vec<Bins>), Error> {
    let screen = Screen::new(p);
    let together = if p.len() > LONG_COLUMN { usize::MAX } else { GRAIN.div_ceil(p.len()) };
    let judge = |column: &Column| {
        let bins = Bins::new(column, p);
        (screen.gives_away(column, &bins), bins)
    };
    let judged: Vec<_> = x.columns().par_iter().with_min_len(together).map(judge).collect();

    let mut kept = Vec::new();
    for (column, (is_revealing, bins)) in x.columns().iter().zip(judged) {
        let name = || column.name.clone();
        if bins.len() == 1 {
            findings.push(Finding::ConstantCovariate { covariate: name() });
            continue;
        }
        if is_revealing && !allow_revealing {
            return Err(Error::RevealingCovariate { name: name() });
        }
        if is_revealing {
            findings.push(Finding::RevealingCovariate { covariate: name() });
        }
        kept.push((column.borrowed(), bins));
    }
    Ok(kept.into_iter().unzip())
}
