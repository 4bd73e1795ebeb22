//! Seeded random tables, long enough to span many chunks.

use mt_io::Table;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Folder, save_with_copy};

#[test]
fn what_a_csv_writer_wrote_is_read_back_and_survives_every_separator() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let pieces = ["a", "bc", ",", ";", "\t", "\"", "\n", "\r\n", " ", "#", "é", "\\"];
    let mut text = |length| {
        format!("<{}>", String::from_iter((0..length).map(|_| *pieces.choose(&mut rng).unwrap())))
    };
    let ids: Vec<String> = (0..40_000).map(|row| text(row % 20)).collect();
    let p: Vec<f64> = ids.iter().map(|_| rng.random::<f64>().powi(20)).collect();

    for (separator, end, threads) in
        [(b',', csv::Terminator::CRLF, 1), (b'\t', csv::Terminator::Any(b'\n'), 3)]
    {
        let mut writer =
            csv::WriterBuilder::new().delimiter(separator).terminator(end).from_writer(Vec::new());
        writer.write_record(["id", "p"]).unwrap();
        ids.iter()
            .zip(&p)
            .for_each(|(id, p)| writer.write_record([id, &format!("{p:e}")]).unwrap());
        let folder = Folder::new();
        let mut table = folder.table(writer.into_inner().unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| save_with_copy(&mut table, &folder.path("out.csv"))).unwrap();

        let rows: Vec<_> = csv::Reader::from_path(folder.path("out.csv"))
            .unwrap()
            .into_records()
            .map(Result::unwrap)
            .collect();
        assert_eq!(rows.len(), ids.len());
        for ((row, id), &p) in rows.iter().zip(&ids).zip(&p) {
            assert_eq!((&row[0], row[1].parse(), row[2].parse()), (&id[..], Ok(p), Ok(p)));
        }
    }
}

#[test]
fn no_jumble_of_bytes_panics_and_whatever_is_read_can_be_written() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let pieces = [
        "p", "0.5", "0.5", "1", "NA", ",", ",", ";", "\t", " ", "\"", "\\", "\n", "\n", "\n", "\r",
        "#", "é", "\0",
    ];
    let (folder, mut tables) = (Folder::new(), 0);
    for _ in 0..4000 {
        let text = String::from_iter(
            (0..rng.random_range(0..14)).map(|_| *pieces.choose(&mut rng).unwrap()),
        );
        let Ok(mut table) = Table::open(folder.file("in", &text)) else { continue };
        let Ok(values) = table.numbers("1") else { continue };
        assert_eq!(table.text("1").unwrap().len(), values.len(), "{text:?}");
        for name in ["o.txt", "o.csv"] {
            let format = mt_io::Format::of(name.as_ref()).unwrap();
            table
                .write(&mut Vec::new(), name, format, &[mt_io::Added::numbers("x", &values)])
                .unwrap();
        }
        tables += 1;
    }
    assert!(tables > 500);
}
