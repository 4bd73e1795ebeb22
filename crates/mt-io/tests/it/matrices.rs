//! Matrices of p-values.

use mt_io::MatrixCells;

use crate::support::Folder;

/// The cells that are tests, and each test as `row, column=p`.
fn unfolded(text: &str) -> (MatrixCells, Vec<String>) {
    let folder = Folder::new();
    let (mut table, p) = folder.table(text).unfold().unwrap();
    let p = table.read(Some(p), &[]).unwrap().p;
    let tests = table.ids().unwrap().unwrap().into_iter().zip(p.iter());
    let tests = tests.filter_map(|(id, p)| Some(format!("{id}={}", p?.value())));
    (table.matrix().unwrap().cells, tests.collect())
}

fn is_matrix(text: &str) -> bool {
    Folder::new().table(text).is_matrix().unwrap()
}

/// A matrix whose rows and columns are named `r0`, `r1`, ... and `c0`, `c1`, ...
fn matrix(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f64) -> String {
    let header: String = (0..columns).map(|j| format!(",c{j}")).collect();
    let cells = |i| (0..columns).map(|j| format!(",{}", cell(i, j))).collect::<String>();
    (0..rows).fold(header + "\n", |text, i| format!("{text}r{i}{}\n", cells(i)))
}

#[test]
fn each_pair_is_tested_once_however_the_matrix_is_saved() {
    let saved = [
        ("whole", ",N,P,K\nN,0,0.1,0.2\nP,0.1,0,0.3\nK,0.2,0.3,0\n"),
        ("a short header", "N P K\nN NA 0.1 0.2\nP 0.1 NA 0.3\nK 0.2 0.3 NA\n"),
        ("a # header", "#id\tN\tP\tK\nN\t1\t0.1\t0.2\nP\t0.1\t1\t0.3\nK\t0.2\t0.3\t1\n"),
        ("rounding noise", ",N,P,K\nN,0,0.1,0.2\nP,0.10000000001,1e-300,0.3\nK,0.2,0.3,0\n"),
        ("rows in another order", ",N,P,K\nK,0.2,0.3,0\nN,0,0.1,0.2\nP,0.1,0,0.3\n"),
        ("one triangle", ",N,P,K\nN,,0.1,0.2\nP,,,0.3\nK,,,\n"),
        ("zeros below", ",N,P,K\nN,0,0.1,0.2\nP,0,0,0.3\nK,0,0,0\n"),
        ("decimal commas", ";N;P;K\nN;1;0,1;0,2\nP;0,1;1;0,3\nK;0,2;0,3;1\n"),
    ];
    for (name, text) in saved {
        assert!(is_matrix(text), "{name}");
        assert_eq!(unfolded(text).1, ["N, P=0.1", "N, K=0.2", "P, K=0.3"], "{name}");
    }
    let lower = ",a,b,c\na,1,NA,NA\nb,0.1,1,NA\nc,0.2,0.3,1\n";
    assert_eq!(unfolded(lower).1, ["b, a=0.1", "c, a=0.2", "c, b=0.3"]);
    let bare = "0 0.1 0.2\n0.1 0 0.3\n0.2 0.3 0\n";
    assert!(is_matrix(bare));
    assert_eq!(unfolded(bare).1, ["1, 2=0.1", "1, 3=0.2", "2, 3=0.3"]);
}

#[test]
fn a_directed_matrix_keeps_its_diagonal_only_if_that_holds_tests() {
    let uneven = |i: usize, j: usize| ((7 * i + 3 * j) % 11 + 1) as f64 / 12.0;
    let (cells, tests) = unfolded(&matrix(6, 6, |i, j| if i == j { 0.0 } else { uneven(i, j) }));
    assert_eq!((cells, tests.len()), (MatrixCells::OffDiagonal, 30));
    let (cells, tests) = unfolded(&matrix(6, 6, uneven));
    assert_eq!((cells, tests.len()), (MatrixCells::All, 36));
}

#[test]
fn adjusted_values_above_the_diagonal_are_not_tested() {
    let raw = |i: usize, j: usize| if i == j { 0.0 } else { (i + j) as f64 / 100.0 };
    let bonferroni = |i, j| if i < j { (15.0 * raw(i, j)).min(1.0) } else { raw(i, j) };
    let (cells, tests) = unfolded(&matrix(6, 6, bonferroni));
    assert_eq!((cells, tests.len(), &*tests[0]), (MatrixCells::Lower, 15, "r1, c0=0.01"));
}

#[test]
fn only_a_plain_matrix_is_taken_for_one() {
    let cell = |i: usize, j: usize| (i + 2 * j) as f64 / 100.0;
    assert!(is_matrix(&matrix(4, 12, cell)));
    assert!(is_matrix("N,P,K\n0,0.1,0.2\n0.1,0,0.3\n0.2,0.3,0\n"));
    assert!(is_matrix(&matrix(60, 60, |i, j| (i * j) as f64 / 3600.0).replace("c5,", "P,")));
    assert!(!is_matrix("x,p,y\n1,1,1\n1,1,1\n1,1,1\n"));
    assert!(!is_matrix(&matrix(4, 3, cell)));
    assert!(!is_matrix(&matrix(3, 3, cell)));
    assert!(!is_matrix(&matrix(4, 12, cell).replace("c5", "pvalue")));
    assert!(!is_matrix(&matrix(4, 12, |i, j| 5.0 * cell(i, j))));
}

#[test]
fn columns_named_like_p_values_are_the_matrix_and_the_rest_describe_its_rows() {
    let folder = Folder::new();
    let text = "gene,maf,p_liver,p_lung\n#a,0.3,1e-400,NA\nb,0.4,0.5,0.6\nc,0.1,0.7,0.8\n";
    let (mut table, p) = folder.table(text).unfold().unwrap();
    assert_eq!(table.names(), ["row", "column", "p", "maf"]);
    let p = table.read(Some(p), &[]).unwrap().p;
    assert_eq!((p.len(), p.tested(), p.get(0).unwrap().to_string()), (6, 5, "1e-400".into()));
    assert_eq!(table.numbers("maf").unwrap(), [0.3, 0.3, 0.4, 0.4, 0.1, 0.1]);
}

#[test]
fn a_bad_cell_is_reported_at_its_place_in_the_matrix() {
    let folder = Folder::new();
    let error = folder.table(",a,b\na,1,0.4\nb,-0.4,1\n").unfold().unwrap_err();
    assert!(error.to_string().contains("in.txt, line 3, column 'a': '-0.4' is not a p-value"));
}
