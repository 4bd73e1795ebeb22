use std::borrow::Cow;

use mt_covariates::{Covariates, Error};
use ndarray::{array, s};

#[test]
fn a_matrix_gives_its_columns_in_any_layout() {
    let by_row = array![[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]];
    let by_column = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let backwards = array![[3.0, 2.0, 1.0], [6.0, 5.0, 4.0]];
    for matrix in [by_row.view(), by_column.t(), backwards.slice(s![.., ..;-1]).reversed_axes()] {
        let x = Covariates::new().matrix("x", matrix);
        let columns = x.columns().iter().map(|column| (&column.name[..], column.values.to_vec()));
        assert!(columns.eq([("x1", vec![1.0, 2.0, 3.0]), ("x2", vec![4.0, 5.0, 6.0])]));
        assert!(matches!(x.check(2), Err(Error::Length { found: 3, expected: 2, .. })));
    }
    let x = Covariates::new().matrix("x", by_column.t());
    assert!(matches!(x.columns()[1].values, Cow::Borrowed(_)));
}
