//! Text output and atomic files.

use std::fs;
use std::io::{Read, Write};

use mt_io::{Added, AtomicFile, Problem, Table};

use crate::support::{Folder, save_with_copy};

fn written(input: impl AsRef<[u8]>, name: &str) -> Vec<u8> {
    let folder = Folder::new();
    save_with_copy(&mut folder.table(input), &folder.path(name)).unwrap();
    fs::read(folder.path(name)).unwrap()
}

#[test]
fn lines_are_kept_byte_for_byte_and_extended() {
    let cases: [(&[u8], &str, &[u8]); 8] = [
        (
            b"# run 1\r\n\"\",\"p\"\r\n\"007\", 1.0E-02\r\n\r\n\xb5,NA",
            "o.csv",
            b"# run 1\r\n\"\",\"p\",q\r\n\"007\", 1.0E-02,0.01\r\n\r\n\xb5,NA,NA\r\n",
        ),
        (b"x p\na 1 0.50\n", "o.txt", b"x p q\na 1 0.50 0.5\n"),
        (b"#ID\tP\nrs1\t1e-400\n", "o.tsv", b"#ID\tP\tq\nrs1\t1e-400\t1e-400\n"),
        (b"id;p\na;0,25\n;\n", "o.csv", b"id;p;q\na;0,25;0,25\n;;\n"),
        (b"\xef\xbb\xbfp\n1\n", "o", b"\xef\xbb\xbfp\tq\n1\t1.0\n"),
        (b"id,p\na,0.5,\n", "o.csv", b"id,p,,q\na,0.5,,0.5\n"),
        (b"0.5\n0.25\n", "o.csv", b"V1,q\n0.5,0.5\n0.25,0.25\n"),
        (b"p,Q\n0.5,0.7\n", "o.csv", b"p,Q,q_2\n0.5,0.7,0.5\n"),
    ];
    for (input, name, expected) in cases {
        assert_eq!(
            written(input, name).escape_ascii().to_string(),
            expected.escape_ascii().to_string()
        );
    }
}

#[test]
fn the_extension_sets_the_separator() {
    assert_eq!(
        written("term p\n\"1\" \"a, \\\"b\\\"\" 0.50\n", "O.CSV"),
        b",term,p,q\n1,\"a, \"\"b\"\"\",0.50,0.5\n"
    );
    assert_eq!(written("id,p\n\"a,b\",0.5\n", "o.tsv"), b"id\tp\tq\na,b\t0.5\t0.5\n");
    let mut text = String::new();
    flate2::read::MultiGzDecoder::new(&written("id p\na 0.5\n", "o.csv.gz")[..])
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(text, "id,p,q\na,0.5,0.5\n");

    let folder = Folder::new();
    let error = folder.table("0.5\n").save(folder.path("o.xls"), &[]).unwrap_err();
    assert!(matches!(error.problem, Problem::Unsupported(_)));
}

#[test]
fn several_files_become_one_table_with_every_column() {
    let folder = Folder::new();
    let paths = [folder.file("a", "id,p\na,0.1"), folder.file("b", "P\tid\tx\n0.2\tb\t7\n")];
    let added = [Added::numbers("n", &[1.5, f64::NAN]), Added::flags("f", |row| Some(row == 1))];
    Table::open_all(&paths, None).unwrap().save(folder.path("o.csv"), &added).unwrap();
    assert_eq!(
        fs::read_to_string(folder.path("o.csv")).unwrap(),
        "id,p,x,n,f\na,0.1,NA,1.5,FALSE\nb,0.2,7,NA,TRUE\n"
    );
}

#[test]
fn an_older_file_is_untouched_until_the_commit() {
    let folder = Folder::new();
    let path = folder.file("out.csv", "old");
    let draft = || {
        let mut file = AtomicFile::create(&path).unwrap();
        file.write_all(b"new").unwrap();
        file
    };
    drop(draft());
    assert_eq!((fs::read(&path).unwrap(), folder.entries()), (b"old".into(), 1));
    draft().commit().unwrap();
    assert_eq!((fs::read(&path).unwrap(), folder.entries()), (b"new".into(), 1));
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let (real, link) = (folder.file("real.csv", "old"), folder.path("link.csv"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    folder.table("p\n0.5\n").save(&link, &[]).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"p\n0.5\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_full_disk_is_an_error_in_every_format() {
    let folder = Folder::new();
    let mut table = folder.table("id,p\na,0.5\n");
    let formats =
        ["o.csv", "o.gz", "o.xlsx", "o.parquet"].map(|name| mt_io::Format::of(name.as_ref()));
    for format in formats.into_iter().flatten() {
        let error = table.write(&mut &mut [0; 6][..], "disk", format, &[]).unwrap_err();
        assert!(matches!(error.problem, Problem::Write(_)), "{error}");
    }
}
