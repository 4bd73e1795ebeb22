//! Bad input gets a message with its place.

use mt_io::limits::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE};
use mt_io::{Added, Problem};

use crate::support::{Folder, gzip, read, refusal, save_with_copy};

#[test]
fn messages_name_the_line_the_column_and_the_cause() {
    let cases = [
        ("", "in.txt: the file holds no table"),
        ("\n \n", "in.txt: the file holds no table"),
        ("7.3\n2\n0.01\n", "in.txt, line 1, column '1': '7.3' is not a p-value"),
        (
            "# x\nid,p\n\"a\nb\",0.1\n\nc,-0.2\n",
            "in.txt, line 6, column 'p': '-0.2' is not a p-value",
        ),
        ("id,LOG10P\na,-2\nb,3\n", "in.txt, line 2, column 'LOG10P': '-2' cannot be -log10 p"),
        (
            "id,p\na,0.1\nb,0.2\nc,d,0.3\n",
            "in.txt, line 4: the line has 3 fields where the table has 2",
        ),
        (
            "id,p,x\na,0.1,1\nb,0.2,2\nc,0.",
            "in.txt, line 4: the line has 2 fields where the table has 3",
        ),
        (
            "id,x,p\na,1,5,0,1\nb,2,5,0,2\n",
            "in.txt, line 1: the line has 3 fields where the table has 5",
        ),
        (
            "id,p\n,unitless\na,0.1\nb,0.2\n",
            "in.txt, line 2, column 'p': 'unitless' is not a number",
        ),
        (
            "chr,p\n1,0.1,0.7\n1,0.2,0.8\n1,0.3,0.9\n",
            "in.txt, line 1: the line has 2 fields where the table has 3",
        ),
        ("BZh91AY&SY", "in.txt: bzip2 compression is not supported"),
    ];
    for (text, start) in cases {
        assert!(refusal(text).starts_with(start), "{text:?} gave {}", refusal(text));
    }
}

#[test]
fn the_first_of_many_faults_is_reported_however_far_down() {
    let rows = "gene,0.123456789\r\n".repeat(150_000);
    assert!(
        refusal(format!("id,p\r\n{rows}a,2\r\n{rows}b,3\r\n"))
            .starts_with("in.txt, line 150002, column 'p': '2'")
    );
}

#[test]
fn an_archive_cut_anywhere_is_refused() {
    let folder = Folder::new();
    let text: String = (1..300).map(|i| format!("{}\n", 1.0 / f64::from(i))).collect();
    save_with_copy(&mut folder.table(format!("p\n{text}")), &folder.path("blocks.gz")).unwrap();
    let blocked = std::fs::read(folder.path("blocks.gz")).unwrap();
    assert_eq!(read(&blocked).unwrap().rows, 299);
    for whole in [gzip(&text), zstd::encode_all(text.as_bytes(), 0).unwrap(), blocked] {
        // The last 28 bytes of a bgzip file are a whole block.
        for cut in (1..whole.len() - 16).step_by(41).chain([28]) {
            let error = read(&whole[..whole.len() - cut]).unwrap_err();
            assert!(matches!(error.problem, Problem::Damaged(_)), "{cut}: {error}");
        }
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let long = "x".repeat(MAX_LINE + 1);
    for text in [long.clone(), format!("id,p\n{}{long},0.5\n", "a,0.5\n".repeat(50))] {
        assert!(matches!(read(text).unwrap_err().problem, Problem::LongLine));
    }
    let wide = "1,".repeat(MAX_COLUMNS) + "1\n";
    assert!(matches!(
        read(wide.repeat(2)).unwrap_err().problem,
        Problem::TooMany { what: "columns", .. }
    ));

    let ids: String = (0..=MAX_LEVELS).map(|i| format!("g{i},0.5\n")).collect();
    let folder = Folder::new();
    assert!(matches!(
        folder.table(format!("id,p\n{ids}")).labels("id").unwrap_err().problem,
        Problem::TooManyLevels
    ));

    let mebibyte =
        zstd::encode_all(format!("{},0.5\n", &long[..1018]).repeat(1025).as_bytes(), 0).unwrap();
    let bomb = [zstd::encode_all(&b"id,p\n"[..], 0).unwrap(), mebibyte.repeat(300)].concat();
    assert!(matches!(read(bomb).unwrap_err().problem, Problem::Expansion(_)));
}

#[test]
fn a_file_that_changes_between_the_passes_writes_nothing() {
    let folder = Folder::new();
    let mut table = folder.table("p\n0.1\n");
    let p = table.numbers("p").unwrap();
    folder.file("in.txt", "p\n0.1\n0.2\n");
    let error = table.save(folder.path("out.csv"), &[Added::numbers("q", &p)]).unwrap_err();
    assert!(matches!(error.problem, Problem::Changed));
    assert_eq!(folder.entries(), 1);
}
