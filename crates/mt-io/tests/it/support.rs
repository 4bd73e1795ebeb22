use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use mt_io::{Added, Data, Error, Table};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn table(&self, bytes: impl AsRef<[u8]>) -> Table {
        Table::open(self.file("in.txt", bytes)).unwrap()
    }

    pub fn entries(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

/// Reads the p-values from the column that is found by its name.
pub fn read(bytes: impl AsRef<[u8]>) -> Result<Data, Error> {
    let folder = Folder::new();
    let mut table = Table::open(folder.file("in.txt", bytes))?;
    table.read(Some(table.find_p()?), &[])
}

pub fn p_values(data: &Data) -> Vec<Option<f64>> {
    data.p.iter().map(|p| p.map(|p| p.value())).collect()
}

/// The message that reading gives, from the file's name on.
pub fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let message = read(bytes).unwrap_err().to_string();
    message[message.find("in.txt").unwrap()..].into()
}

/// Saves the table with its own p-values added as the column `q`.
pub fn save_with_copy(table: &mut Table, path: &Path) -> Result<(), Error> {
    let p = table.read(Some(table.find_p()?), &[])?.p;
    table.save(path, &[Added::probabilities("q", |row| p.get(row))])
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
