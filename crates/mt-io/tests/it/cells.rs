//! What the text of cells is taken to mean.

use mt_io::{Kind, Problem};

use crate::support::{Folder, p_values, read, refusal};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

#[test]
fn tiny_p_values_keep_their_size() {
    let data = read("1e-400\n3e-350\n0.5\n").unwrap();
    let shown: Vec<String> = data.p.present().map(|p| format!("{p:.1e}")).collect();
    assert_eq!(shown, ["1.0e-400", "3.0e-350", "5.0e-1"]);
}

#[test]
fn a_bound_is_taken_as_the_p_value_with_a_note() {
    let data = read("gene,p\na,<0.001\nb,< 2.2e-16\nc,0.3\n").unwrap();
    assert_eq!(p_values(&data), [Some(0.001), Some(2.2e-16), Some(0.3)]);
    assert!(data.notes[0].contains("(2 in all)"));
    assert_eq!(p_values(&read("<1e-16\n0.3\n").unwrap()), [Some(1e-16), Some(0.3)]);
}

#[test]
fn a_row_of_totals_is_pointed_out() {
    assert!(
        read("gene,p\na,0.1\nb,0.2\nTotal,0.3\n\n").unwrap().notes[0]
            .contains("looks like a total")
    );
    assert!(read("gene,p\na,0.1\nb,0.2\nTotal,\n").unwrap().notes.is_empty());
}

#[test]
fn large_p_values_in_words_are_refused_since_skipping_them_would_select_on_p() {
    for word in [">0.05", "n.s.", "ns"] {
        let message = refusal(format!("gene,p\na,0.001\nb,{word}\n"));
        assert!(
            message.starts_with(&format!("in.txt, line 3, column 'p': '{word}' is not a number")),
            "{message}"
        );
    }
}

#[test]
fn rounded_zeros_are_raised_by_one_step() {
    let data = read(format!("p\n{}", lines(2000, |i| format!("{:.3}", (i as f64 + 0.5) / 2000.0))))
        .unwrap();
    let p = p_values(&data);
    assert_eq!([p[0], p[1], p[1999]], [Some(0.001), Some(0.002), Some(1.0)]);
    assert!(data.notes[0].contains("3 decimals"));
    assert_eq!(mt_core::bh(&data.p).count(0.1), 0);
}

#[test]
fn other_zeros_and_other_grids_are_left_alone() {
    let grid = lines(100, |i| format!("{:.2}", (i + 1) as f64 / 100.0));
    for text in [
        "p\n0\n0.5\n".into(),
        format!("p\n{grid}"),
        format!("p\n0\n1e-300\n{grid}"),
        format!("p\n0\n1e-400\n{grid}"),
    ] {
        let data = read(&text).unwrap();
        assert!(data.notes.is_empty() && p_values(&data).contains(&Some(0.5)), "{text}");
    }
}

#[test]
fn numbers_may_be_infinite_missing_or_typeset() {
    let folder = Folder::new();
    let x = folder
        .table("x,p\n-Inf,1\n\u{2212}2.5,1\n+1e3,1\n\"0,5\",1\n#DIV/0!,1\n")
        .numbers("x")
        .unwrap();
    assert_eq!(x[..4], [f64::NEG_INFINITY, -2.5, 1000.0, 0.5]);
    assert!(x[4].is_nan());
}

#[test]
fn a_mark_that_may_group_thousands_is_not_guessed_at() {
    let folder = Folder::new();
    assert_eq!(folder.table("n;p\n1,234;0,5\n").numbers("n").unwrap(), [1.234]);
    assert_eq!(folder.table("n;p\n1.234;0.5\n").numbers("n").unwrap(), [1.234]);
    let grouped =
        folder.table("n;p\n1,234.5;1\n1.234,5;1\n1\u{a0}234,5;1\n-1,234,500;1\n").numbers("n");
    assert_eq!(grouped.unwrap(), [1234.5, 1234.5, 1234.5, -1_234_500.0]);
    for text in ["n;p\n1,234;0.5\n", "n;p\n1.234;0,5\n"] {
        assert!(
            matches!(
                folder.table(text).numbers("n").unwrap_err().problem,
                Problem::AmbiguousNumber(_)
            ),
            "{text}"
        );
    }
}

#[test]
fn text_makes_a_column_categorical_with_levels_in_order() {
    let folder = Folder::new();
    let mut table = folder.table("chr,strand,p\n10,+,0.1\nX,-,0.2\n2,,0.3\n10,-,0.4\n");
    let data =
        table.read(None, &[(0, Kind::Either), (1, Kind::Either), (2, Kind::Either)]).unwrap();
    let [chromosome, strand, p] = &data.columns[..] else { panic!("three columns were asked for") };
    assert_eq!(chromosome.levels.as_deref().unwrap(), ["2", "10", "X"]);
    assert_eq!(Vec::from_iter(chromosome.codes()), [Some(1), Some(2), Some(0), Some(1)]);
    assert_eq!(Vec::from_iter(strand.codes()), [Some(0), Some(1), None, Some(1)]);
    assert_eq!(p.levels, None);
    assert_eq!(data.notes.len(), 1);
}

#[test]
fn stray_text_among_many_numbers_is_an_error() {
    let folder = Folder::new();
    let mut table =
        folder.table(format!("x,p\n{}about 7,0.5\n", lines(60, |i| format!("{i},0.5"))));
    let error = table.read(None, &[(0, Kind::Either)]).unwrap_err();
    assert!(error.to_string().contains("line 62, column 'x': 'about 7' is not a number"));
    // With more numbers than a column may have levels.
    let mut table =
        folder.table(format!("x,p\nabout 7,0.5\n{}", lines(70_000, |i| format!("{i},0.5"))));
    let error = table.read(None, &[(0, Kind::Either)]).unwrap_err();
    assert!(error.to_string().contains("line 2, column 'x': 'about 7' is not a number"));
}

#[test]
fn grouped_thousands_and_full_width_digits_do_not_make_a_column_categorical() {
    let folder = Folder::new();
    for (first, second) in [
        ("12\u{a0}345", "1\u{a0}000,5"),
        ("12,345.0", "1,000.5"),
        ("12.345,0", "1.000,5"),
        ("１２３４５", "１０００．５"),
    ] {
        let mut table = folder.table(format!("p\tn\n1\t{first}\n1\t{second}\n"));
        let column = table.read(None, &[(1, Kind::Either)]).unwrap().columns.remove(0);
        assert_eq!((column.values, column.levels), (vec![12_345.0, 1_000.5], None), "{first}");
    }
}
