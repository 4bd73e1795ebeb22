//! The cells of a square matrix that are tests.

use mt_core::{MatrixCells, Prob, Square};

const NA: f64 = f64::NAN;

fn square<const N: usize>(p: [[f64; N]; N], row_of: Vec<usize>) -> Square {
    Square::new(p.as_flattened().iter().map(|&p| Prob::new(p)).collect(), row_of)
}

/// The kind of cells that are tests, and their p-values row by row.
fn tests<const N: usize>(p: [[f64; N]; N]) -> (MatrixCells, Vec<f64>) {
    let square = square(p, (0..N).collect());
    let cells = square.cells();
    let tested = (0..N * N).filter(|at| square.is_test(cells, at / N, at % N));
    (cells, tested.map(|at| p[at / N][at % N]).collect())
}

#[test]
fn both_triangles_or_either_give_the_same_pairs() {
    for p in [
        [[0.0, 0.1, 0.2], [0.1f64.next_up(), 1e-290, 0.3], [0.2, 0.3, 0.0]],
        [[1.0, 0.1, 0.2], [NA, 1.0, 0.3], [NA, NA, 1.0]],
        [[NA, NA, NA], [0.1, NA, NA], [0.2, 0.3, NA]],
    ] {
        assert_eq!(tests(p), (MatrixCells::Pairs, vec![0.1, 0.2, 0.3]));
    }
    assert_eq!(tests([[0.0, 0.4], [0.4, 0.0]]), (MatrixCells::Pairs, vec![0.4]));
}

#[test]
fn a_filler_and_a_constant_diagonal_are_not_tests() {
    let filled = [[0.0, 0.1, 0.2], [0.0, 0.0, 0.3], [0.0, 0.0, 0.0]];
    assert_eq!(tests(filled), (MatrixCells::Upper, vec![0.1, 0.2, 0.3]));
    assert_eq!(tests([[0.0, 1e-20], [1e-30, 0.0]]), (MatrixCells::OffDiagonal, vec![1e-20, 1e-30]));
    assert_eq!(tests([[0.01, 0.4], [0.4, 0.7]]), (MatrixCells::All, vec![0.01, 0.4, 0.4, 0.7]));
    assert_eq!(tests([[0.5]]), (MatrixCells::All, vec![0.5]));
}

#[test]
fn the_rows_may_come_in_another_order() {
    let square = square([[0.1, 0.0, 0.3], [0.2, 0.3, 0.0], [0.0, 0.1, 0.2]], vec![2, 0, 1]);
    assert_eq!(square.cells(), MatrixCells::Pairs);
    assert_eq!([square.mirror(0, 2), square.mirror(0, 1)], [(1, 1), (0, 1)]);
}
