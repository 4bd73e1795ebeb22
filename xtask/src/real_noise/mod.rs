//! Designs whose noise is real and whose truth is known.
//!
//! Each row of a real matrix is tested against one random contrast of its samples. So each null is
//! exactly uniform, and the nulls are correlated as the rows are. Some rows then have their z-value
//! shifted, and are the non-nulls.

mod contrast;
mod matrix;
mod signal;
mod voom;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use mt_io::Column;

use crate::study::{Design, Samples};
use contrast::Noise;
use matrix::{Matrix, Measurement};
use signal::Layout;

pub use voom::{VOOM, voom};

/// A file in `DIR/noise`, and the designs made from it.
struct Source {
    name: &'static str,
    measurement: Measurement,
    layout: Layout,
    /// The shares of non-nulls, a design for each.
    shares: &'static [f64],
}

const fn genes(name: &'static str, measurement: Measurement) -> Source {
    Source { name, measurement, layout: Layout::Genes, shares: &[0.0, 0.01, 0.05, 0.25] }
}

const fn genome(name: &'static str, measurement: Measurement) -> Source {
    Source { name, measurement, layout: Layout::Genome, shares: &[0.05] }
}

const SOURCES: [Source; 7] = [
    genes("yeast", Measurement::Counts),
    genes("leukaemia", Measurement::Plain),
    genes("lymphoblast", Measurement::Counts),
    genome("mouse", Measurement::Genotypes),
    genome("methylation", Measurement::Plain),
    Source {
        name: "fmri",
        measurement: Measurement::Image,
        layout: Layout::Voxels,
        shares: &[0.0, 0.05],
    },
    Source {
        name: "eeg",
        measurement: Measurement::Plain,
        layout: Layout::Channels,
        shares: &[0.0, 0.05],
    },
];

/// The designs on the matrices in `data/noise`.
pub fn designs(data: &Path) -> Result<Vec<Design>> {
    let mut designs = Vec::new();
    for source in &SOURCES {
        designs.extend(source.designs(data).with_context(|| {
            let name = source.name;
            format!(
                "cannot use the `{name}` matrix (docs/simulation.md gives the layout of --data)"
            )
        })?);
    }
    Ok(designs)
}

impl Source {
    fn designs(&self, data: &Path) -> Result<Vec<Design>> {
        let path = data.join("noise").join(format!("{}.csv.gz", self.name));
        let Matrix { values, means, labels } =
            Matrix::read(&path, self.measurement, self.layout.labels())?;
        let mut noise = Noise::new(&values);
        if self.measurement == Measurement::Genotypes {
            noise.remove_kinship()?;
        }
        let noise = Arc::new(noise);
        let design = |&share: &f64| {
            let generator = self.layout.signal(&means, &labels, share).added_to(Arc::clone(&noise));
            let name = format!("{}:share={share}", self.name);
            Design::real(name, Samples::Seeded { n: means.len(), generator })
        };
        Ok(self.shares.iter().map(design).collect())
    }
}

/// The codes of a column of labels with none missing, numbered in order of first appearance.
fn codes_by_appearance(column: &Column) -> Vec<u32> {
    let mut renumbered = std::collections::HashMap::new();
    let code = |old| {
        let next = renumbered.len() as u32;
        *renumbered.entry(old).or_insert(next)
    };
    column.codes().map(code).collect()
}

/// Fails at the first of a column's `values` that is not `valid`, with its place and the `rule`.
fn check_cells(
    table: &mut mt_io::Table,
    column: usize,
    values: &[f64],
    valid: impl Fn(f64) -> bool,
    rule: &str,
) -> Result<()> {
    match values.iter().position(|&value| !valid(value)) {
        Some(row) => anyhow::bail!("{}: {rule}", table.locate(row, column)?),
        None => Ok(()),
    }
}
