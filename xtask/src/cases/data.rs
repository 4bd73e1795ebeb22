//! The data directory: `cases.csv`, `peers.csv` and the tables under `cases/`.

use std::path::Path;

use anyhow::{Context, Result};
use mt_io::Table;
use mt_sim::{Column, Sample};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A row of `cases.csv`.
#[derive(Deserialize)]
pub struct Case {
    #[serde(rename = "case")]
    pub name: String,
    file: String,
    p: String,
    /// Column names, separated by spaces.
    pub covariates: String,
    pub categorical: String,
    pub exact_test: bool,
}

/// A row of `peers.csv`: one method on one case.
#[derive(Deserialize)]
pub struct Run {
    pub case: String,
    pub method: String,
    pub rejections_01: usize,
    pub rejections_05: usize,
    pub rejections_10: usize,
    pub seconds: f64,
}

impl Run {
    /// The levels of [`counts`](Self::counts).
    pub const LEVELS: [f64; 3] = [0.01, 0.05, 0.1];

    pub fn counts(&self) -> [usize; 3] {
        [self.rejections_01, self.rejections_05, self.rejections_10]
    }
}

pub fn rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let rows = csv::Reader::from_path(path).and_then(|mut reader| reader.deserialize().collect());
    rows.with_context(|| format!("cannot read {} (docs/cases.md gives the layout)", path.display()))
}

impl Case {
    /// The p-values and covariates, as a sample with no truth.
    pub fn load(&self, directory: &Path) -> Result<Sample> {
        let mut table = Table::open(directory.join("cases").join(&self.file))?;
        let p = table.p_values(&self.p)?.values().into_owned();
        let mut covariates = Vec::new();
        for name in self.covariates.split_whitespace() {
            covariates.push(Column::numeric(name, table.numbers(name)?));
        }
        for name in self.categorical.split_whitespace() {
            let labels = table.labels(name)?;
            let codes = labels.codes().map(|code| code.map_or(u32::MAX, |code| code as u32));
            covariates.push(Column::categorical(name, codes.collect()));
        }
        Ok(Sample { p, covariates, ..Sample::default() })
    }
}
