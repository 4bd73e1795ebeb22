//! Reads a matrix of features by samples, and normalises it as an analyst would.

use std::path::Path;

use anyhow::{Result, ensure};
use mt_io::{Column, Kind, Table};
use ndarray::{Array2, ArrayView1, Axis};

use super::check_cells;

/// The columns that describe a feature. Every other column is a sample.
const LABELS: [&str; 8] = ["id", "chrom", "pos", "x", "y", "z", "channel", "time"];

/// A t-test of a correlation has two degrees of freedom fewer than there are samples.
const LEAST_SAMPLES: usize = 3;

/// A feature whose standard deviation is no more than this is constant but for rounding.
const LEAST_SD: f64 = 1e-9;

/// The usual filter of RNA-seq: below this mean, counts are mostly zeros and ones.
const LEAST_MEAN_COUNT: f64 = 5.0;

/// Added to a count before its logarithm is taken, as voom does.
const PSEUDOCOUNT: f64 = 0.5;

/// What the values are, which decides how they are normalised.
#[derive(Clone, Copy, PartialEq)]
pub enum Measurement {
    /// Used as they are.
    Plain,
    /// Filtered, logged, and freed of each sample's depth by the median of ratios.
    Counts,
    /// Freed of each image's mean.
    Image,
    /// Of relatives, whose [kinship](super::Noise::remove_kinship) has yet to be removed.
    Genotypes,
}

/// The features that are worth testing.
pub struct Matrix {
    /// Normalised, with a row for each feature and a column for each sample.
    pub values: Array2<f64>,
    /// Each feature's mean before normalising.
    pub means: Vec<f64>,
    /// The label columns that were asked for.
    pub labels: Vec<Column>,
}

impl Matrix {
    pub fn read(path: &Path, measurement: Measurement, labels: &[(&str, Kind)]) -> Result<Self> {
        let mut table = Table::open(path)?;
        let mut labels = read_labels(&mut table, labels)?;
        let mut values = read_samples(&mut table, measurement)?;
        fill_with_row_means(&mut values);

        let is_tested = |&row: &usize| {
            let is_rare =
                measurement == Measurement::Counts && mean(values.row(row)) < LEAST_MEAN_COUNT;
            values.row(row).std(0.0) > LEAST_SD && !is_rare
        };
        let tested: Vec<usize> = (0..values.nrows()).filter(is_tested).collect();
        ensure!(
            tested.len() > 1,
            "{}: fewer than two rows vary (and, if counts, average {LEAST_MEAN_COUNT} or more); \
             give a row for each feature",
            table.title()
        );
        for label in &mut labels {
            label.values = tested.iter().map(|&row| label.values[row]).collect();
        }
        let mut values = values.select(Axis(0), &tested);
        let means = values.rows().into_iter().map(mean).collect();
        normalise(&mut values, measurement);
        Ok(Self { values, means, labels })
    }
}

fn read_labels(table: &mut Table, labels: &[(&str, Kind)]) -> Result<Vec<Column>> {
    let read = |&(name, kind): &(&str, Kind)| {
        let index = table.column(name)?;
        let column = table.read(None, &[(index, kind)])?.columns.remove(0);
        let rule = "the value is missing or infinite; fill it in, or drop the row";
        check_cells(table, index, &column.values, f64::is_finite, rule)?;
        Ok(column)
    };
    labels.iter().map(read).collect()
}

/// NaN stands for a missing value.
fn read_samples(table: &mut Table, measurement: Measurement) -> Result<Array2<f64>> {
    let names = table.names().iter().enumerate();
    let samples = names.filter(|(_, name)| !LABELS.contains(&name.as_str()));
    let samples: Vec<_> = samples.map(|(index, _)| (index, Kind::Numbers)).collect();
    ensure!(
        samples.len() >= LEAST_SAMPLES,
        "{}: {} columns hold samples; give at least {LEAST_SAMPLES}",
        table.title(),
        samples.len()
    );
    let data = table.read(None, &samples)?;
    for (&(index, _), Column { values, .. }) in samples.iter().zip(&data.columns) {
        let rule = "the value is infinite; give a number, or NA";
        check_cells(table, index, values, |value| !value.is_infinite(), rule)?;
        if measurement == Measurement::Counts {
            let rule = "the count is negative; give raw counts";
            check_cells(table, index, values, |count| count >= 0.0 || count.is_nan(), rule)?;
        }
    }
    let cell = |(row, sample): (usize, usize)| data.columns[sample].values[row];
    Ok(Array2::from_shape_fn((data.rows, samples.len()), cell))
}

/// A row with no value at all stays NaN, and is then not tested.
fn fill_with_row_means(values: &mut Array2<f64>) {
    for mut row in values.rows_mut() {
        let present = row.iter().filter(|value| !value.is_nan());
        let mean = present.clone().sum::<f64>() / present.count() as f64;
        row.mapv_inplace(|value| if value.is_nan() { mean } else { value });
    }
}

fn normalise(values: &mut Array2<f64>, measurement: Measurement) {
    match measurement {
        Measurement::Plain | Measurement::Genotypes => {}
        Measurement::Counts => {
            values.mapv_inplace(|count| (count + PSEUDOCOUNT).ln());
            let typical = values.map_axis(Axis(1), mean);
            for mut sample in values.columns_mut() {
                let log_ratios = &sample - &typical;
                sample -= quantile(log_ratios.to_vec(), 0.5);
            }
        }
        Measurement::Image => {
            for mut image in values.columns_mut() {
                image -= mean(image.view());
            }
        }
    }
}

fn mean(values: ArrayView1<f64>) -> f64 {
    values.sum() / values.len() as f64
}

/// Interpolates between order statistics, as R's `quantile` does by default.
pub fn quantile(mut values: Vec<f64>, probability: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let position = probability * (values.len() - 1) as f64;
    let (below, above) = (values[position.floor() as usize], values[position.ceil() as usize]);
    below + position.fract() * (above - below)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::array;

    use super::*;

    fn read(text: &str, measurement: Measurement) -> Result<Matrix> {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("matrix.csv");
        std::fs::write(&path, text).unwrap();
        Matrix::read(&path, measurement, &[("x", Kind::Numbers)])
    }

    #[test]
    fn gaps_are_filled_and_constant_rows_dropped() {
        let text = "x,a,b,c\n1,1,NA,3\n2,7,7,7\n3,NA,NA,NA\n4,5,0,1\n";
        let plain = read(text, Measurement::Plain).unwrap();
        assert_eq!(plain.values, array![[1.0, 2.0, 3.0], [5.0, 0.0, 1.0]]);
        assert_eq!((plain.means, &plain.labels[0].values), (vec![2.0, 2.0], &vec![1.0, 4.0]));

        let image = read(text, Measurement::Image).unwrap();
        assert_eq!(image.values, array![[-2.0, 1.0, 1.0], [2.0, -1.0, -1.0]]);
    }

    /// With the pseudocount, the depths are 1/2, 1 and 2, and only the third gene departs from them.
    #[test]
    fn counts_are_filtered_and_freed_of_depth() {
        let text = "x,a,b,c\n1,4.5,9.5,19.5\n2,49.5,99.5,199.5\n3,39.5,19.5,9.5\n4,0,9,5\n";
        let found = read(text, Measurement::Counts).unwrap().values.mapv(f64::exp);
        let expected = array![[10.0, 10.0, 10.0], [100.0, 100.0, 100.0], [80.0, 20.0, 5.0]];
        assert_eq!(found.dim(), expected.dim());
        for (found, expected) in found.iter().zip(&expected) {
            assert_relative_eq!(found, expected, max_relative = 1e-12);
        }
    }

    #[test]
    fn a_bad_matrix_is_refused_with_the_place() {
        for (text, expected) in [
            ("x,a,b,c\n1,9,8,7\n2,9,-1,7\n", "line 3, column 'b': the count is negative"),
            ("x,a,b,c\n1,9,8,Inf\n2,9,1,7\n", "line 2, column 'c': the value is infinite"),
            ("x,a,b,c\n1,9,8,7\nNA,9,1,7\n", "line 3, column 'x': the value is missing"),
            ("x,a,b\n1,9,8\n2,9,1\n", "2 columns hold samples"),
            ("x,a,b,c\n1,9,9,9\n2,0,1,0\n", "fewer than two rows vary"),
        ] {
            let message = read(text, Measurement::Counts).err().unwrap().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
