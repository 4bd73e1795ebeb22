//! No row is lost or refused for its quotes, its first character or its compression.

use std::io::Write;

use flate2::{Compression, GzBuilder};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Folder, p_values, read, refusal, save_with_copy};

/// Checks the ids and that the p-values are 0.1, 0.2 and so on, with every kind of line end.
#[track_caller]
fn assert_rows(text: &str, ids: &[&str]) {
    for end in ["\n", "\r\n", "\r"] {
        let folder = Folder::new();
        let mut table = folder.table(text.replace('\n', end));
        let ids: Vec<_> = ids.iter().map(|id| id.replace('\n', end)).collect();
        assert_eq!(table.text("id").unwrap(), ids, "{text:?}");
        let p = Vec::from_iter((1..=ids.len()).map(|row| row as f64 / 10.0));
        assert_eq!(table.numbers("p").unwrap(), p, "{text:?}");
    }
}

#[test]
fn stray_quotes_are_text() {
    assert_rows("id\tp\n\"a\t0.1\nb\t0.2\nc\"\t0.3\n", &["\"a", "b", "c\""]);
    assert_rows("id,p\n\"a,0.1\nb\",0.2\nc,0.3\n", &["\"a", "b\"", "c"]);
    assert_rows("p,id\n0.1,\"a\n\n# note\n0.2,b\"\n", &["\"a", "b\""]);
    assert_rows("id,x,p\na,\"u,0.1\nb,v,0.2\nc\",w,0.3\n", &["a", "b", "c\""]);
    assert_rows("id p\n\"a 0.1\nb 0.2\n5\" 0.3\n", &["\"a", "b", "5\""]);
    assert_rows("id\tp\n\"\t0.1\n\"\t0.2\n", &["\"", "\""]);
    assert_rows("id\tp\n\"a\" or \"b\"\t0.1\n", &["\"a\" or \"b\""]);
}

#[test]
fn a_faulty_line_with_a_stray_quote_hides_no_rows() {
    let message = refusal("id,p\na,0.1\n\"b, or c,0.2\nd,0.3\ne\",0.4\nf,0.5\n");
    assert!(message.starts_with("in.txt, line 3: the line has 3 fields"), "{message}");
}

#[test]
fn stray_quotes_anywhere_in_a_long_file_change_no_row() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for share in [1e-4, 0.3] {
        let mut name = || match rng.random_bool(share) {
            true => *["\"open", "shut\"", "\"", "3\" end"].choose(&mut rng).unwrap(),
            false => "kinase",
        };
        let names: Vec<_> = (0..60_000).map(|_| name()).collect();
        let rows = names.iter().zip(1..).map(|(name, row)| format!("{row}\t{name}\t0.5\n"));
        let folder = Folder::new();
        let mut table = folder.table(format!("row\tname\tp\n{}", String::from_iter(rows)));
        save_with_copy(&mut table, &folder.path("o.csv")).unwrap();
        let written = csv::Reader::from_path(folder.path("o.csv")).unwrap().into_records();
        assert_eq!(Vec::from_iter(written.map(|row| row.unwrap()[1].to_owned())), names);
    }
}

#[test]
fn one_stray_quote_is_not_followed_past_the_longest_line() {
    let row = format!("{}\t0.5\n", "x".repeat(1000));
    let rows = mt_io::limits::MAX_LINE / 1000;
    assert_eq!(read(format!("id\tp\n\"a\t0.1\n{}", row.repeat(rows))).unwrap().rows, rows + 1);
}

#[test]
fn a_quoted_cell_may_have_several_lines() {
    assert_rows("id,p\n\"a,\nb,\nc\",0.1\n\"d\ne\",0.2\n", &["a,\nb,\nc", "d\ne"]);
    assert_rows("p,id\n0.1,\"a\nb, c\"\n0.2,d\n", &["a\nb, c", "d"]);
    assert_rows("x,id,p\nu,\"a\nb\",0.1\nv,\"c\nd\",0.2\n", &["a\nb", "c\nd"]);
    assert_rows("id,\"mean\n(cm)\",p\na,5,0.1\nb,6,0.2\n", &["a", "b"]);
}

#[test]
fn a_backslash_escapes_a_quote_only_where_rfc_4180_cannot_read_the_line() {
    let standard = r#"id,p
"{""k"": ""\""v\"", w""}",0.1
"C:\",0.2
"a\"",b",0.3
"#;
    assert_rows(standard, &[r#"{"k": "\"v\", w"}"#, r"C:\", r#"a\",b"#]);
    let from_r = r#""id" "p"
"1" "5\"" 0.1
"2" "a \" b" 0.2
"3" "\"c\"" 0.3
"4" "C:\" 0.4
"#;
    assert_rows(from_r, &["5\"", "a \" b", "\"c\"", r"C:\"]);
}

#[test]
fn a_row_may_start_with_a_hash() {
    assert_rows("id\tp\na\t0.1\n# of visits\t0.2\n## b\t0.3\n", &["a", "# of visits", "## b"]);
    assert_rows("id,p\n# of a,0.1\n# of b,0.2\n", &["# of a", "# of b"]);
    assert_rows("#id,p\n#1,0.1\n#2,0.2\nc,0.3\n", &["#1", "#2", "c"]);
    assert_eq!(p_values(&read("id,p\na,0.5\n# of b,NA\n").unwrap()), [Some(0.5), None]);
    let folder = Folder::new();
    assert_eq!(
        folder.table("# note\n#1,0.1\n#2,0.2\nc,0.3\n").numbers("2").unwrap(),
        [0.1, 0.2, 0.3]
    );
}

#[test]
fn comments_and_annotations_are_not_rows() {
    assert_rows("# alpha,0.05\nid,p\na,0.1\n# first, second\n# padded,\nb,0.2\n", &["a", "b"]);
    assert_rows("id n p\na 5 0.1\n# alpha 0.05\nb 6 0.2\n", &["a", "b"]);
    assert_rows("1\t2\tp\tid\n#!{Type}E\tE\tN\tT\n#!{N:Dose}5\t10\t\t\n7\t8\t0.1\ta\n", &["a"]);
}

const TEXT: &[u8] = b"p\n0.25\n0.5\n";

#[test]
fn gzip_is_not_taken_for_bgzip_by_its_stored_name() {
    for header in [GzBuilder::new().filename("ABBC.csv"), GzBuilder::new().extra(*b"XY\x02\0BC")] {
        let mut encoder = header.write(Vec::new(), Compression::default());
        encoder.write_all(TEXT).unwrap();
        assert_eq!(p_values(&read(encoder.finish().unwrap()).unwrap()), [Some(0.25), Some(0.5)]);
    }
}

#[test]
fn zstd_may_have_skippable_frames_and_a_long_window() {
    let frame = |text| zstd::encode_all(text, 0).unwrap();
    let skippable = |kind: u8| vec![0x50 + kind, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7];
    let (top, bottom) = TEXT.split_at(5);
    // A frame that declares a window of 256 MiB, and holds one block that is not compressed.
    let long =
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, 18 << 3, (TEXT.len() as u8) << 3 | 1, 0, 0], TEXT].concat();
    for bytes in [[skippable(0), frame(top), skippable(15), frame(bottom)].concat(), long] {
        assert_eq!(p_values(&read(bytes).unwrap()), [Some(0.25), Some(0.5)]);
    }
}
