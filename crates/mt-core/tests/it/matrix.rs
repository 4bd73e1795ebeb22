//! Matrices with one test for each pair.

use mt_core::Symmetric;

const NA: f64 = f64::NAN;

/// The p-values of the distinct pairs, if the matrix is symmetric.
fn pairs<const N: usize>(p: &[[f64; N]]) -> Option<Vec<f64>> {
    let symmetric = Symmetric::of(p.len(), N, |row, column| p[row][column])?;
    assert_eq!(symmetric.cells().count(), symmetric.pairs());
    Some(symmetric.cells().map(|(row, column)| p[row][column]).collect())
}

#[test]
fn both_triangles_or_either_give_the_same_pairs() {
    for p in [
        [[0.0, 0.1, 0.2], [0.1f64.next_up(), 1e-290, 0.3], [0.2, 0.3, 0.0]],
        [[1.0, 0.1, 0.2], [NA, 1.0, 0.3], [NA, NA, 1.0]],
        [[NA, NA, NA], [0.1, NA, NA], [0.2, 0.3, NA]],
    ] {
        assert_eq!(pairs(&p), Some(vec![0.1, 0.2, 0.3]));
    }
    assert_eq!(pairs(&[[0.0, 0.4], [0.4, 0.0]]), Some(vec![0.4]));
    assert_eq!(pairs(&[[1.0, NA, 0.2], [NA, 1.0, 0.3], [0.2, 0.3, 1.0]]).unwrap()[1..], [0.2, 0.3]);
}

#[test]
fn any_other_matrix_has_a_test_in_each_cell() {
    assert_eq!(pairs(&[[0.0, 1e-20, 0.2], [1e-30, 0.0, 0.3], [0.2, 0.3, 0.0]]), None);
    assert_eq!(pairs(&[[0.0, 0.1, 0.2], [NA, 0.0, 0.3], [0.2, 0.3, 0.0]]), None);
    assert_eq!(pairs(&[[0.0, 0.1, 0.2], [0.1, 0.0, 0.3]]), None);
    assert_eq!(pairs(&[[0.01, 0.4], [0.4, 0.7]]), None);
    assert_eq!(pairs(&[[0.1, NA, NA], [NA, 0.2, NA], [NA, NA, 0.3]]), None);
    assert_eq!(pairs(&[[0.5]]), None);
    assert_eq!(pairs::<0>(&[]), None);
}
