//! The data directory: `cases.csv`, `peers.csv` and the tables under `cases/`.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use mt_core::PValues;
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
        let path = directory.join("cases").join(&self.file);
        self.read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn read(&self, path: &Path) -> Result<Sample> {
        let mut bytes: Box<dyn Read> = Box::new(File::open(path)?);
        if self.file.ends_with(".gz") {
            bytes = Box::new(flate2::read::MultiGzDecoder::new(bytes));
        }
        let mut reader = csv::Reader::from_reader(bytes);
        let header = reader.headers()?.clone();
        let rows = reader.records().collect::<Result<Vec<_>, _>>()?;
        let text = |name: &str| -> Result<Vec<&str>> {
            let column = header.iter().position(|known| known == name).with_context(|| {
                format!("it has no column `{name}`, only {}", Vec::from_iter(&header).join(", "))
            })?;
            Ok(rows.iter().map(|row| row[column].trim()).collect())
        };
        let numbers = |name: &str| -> Result<Vec<f64>> {
            let parse = |(cell, line): (&str, usize)| match cell {
                "" | "NA" => Ok(f64::NAN),
                _ => cell.parse().with_context(|| format!("line {line}: `{name}` is `{cell}`")),
            };
            text(name)?.into_iter().zip(2..).map(parse).collect()
        };

        let mut sample = Sample { p: numbers(&self.p)?, ..Sample::default() };
        PValues::new(&sample.p[..])?;
        for name in self.covariates.split_whitespace() {
            sample.covariates.push(Column::numeric(name, numbers(name)?));
        }
        for name in self.categorical.split_whitespace() {
            let labels = text(name)?;
            let levels = Vec::from_iter(BTreeSet::from_iter(&labels));
            let code = |label| levels.partition_point(|&level| level < label) as u32;
            sample.covariates.push(Column::categorical(name, labels.iter().map(code).collect()));
        }
        Ok(sample)
    }
}
