//! The files that the given paths stand for. A folder stands for the Parquet parts in it.

use std::path::{Path, PathBuf};

use crate::Error;

pub(crate) struct Input {
    pub path: PathBuf,
    pub keys: Vec<Key>,
}

/// A column with one value for a whole file, given by a folder such as `chr=7`.
#[derive(Debug)]
#[cfg_attr(not(feature = "parquet"), expect(dead_code))]
pub(crate) struct Key {
    pub name: String,
    pub value: Option<String>,
}

pub(crate) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<Input>, Error> {
    let mut inputs = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        #[cfg(feature = "parquet")]
        if path != Path::new("-") && path.is_dir() {
            inputs.extend(folder::parts(path)?);
            continue;
        }
        inputs.push(Input { path: path.into(), keys: Vec::new() });
    }
    Ok(inputs)
}

#[cfg(feature = "parquet")]
mod folder {
    use std::ffi::OsStr;
    use std::path::Path;

    use percent_encoding::percent_decode_str;
    use walkdir::{DirEntry, WalkDir};

    use super::{Input, Key};
    use crate::source::{Container, Source};
    use crate::{Error, Problem};

    /// The parts in the order of their numbers, so that part 2 comes before part 10.
    pub fn parts(folder: &Path) -> Result<Vec<Input>, Error> {
        if folder.join("_delta_log").exists() {
            let what = "a Delta Lake table, whose folder also holds its deleted rows,";
            return Err(Problem::Unsupported(what).in_file(folder.display()));
        }
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .sort_by(|a, b| alphanumeric_sort::compare_os_str(a.file_name(), b.file_name()));
        let mut parts = Vec::new();
        for entry in walk.into_iter().filter_entry(|entry| !is_bookkeeping(entry)) {
            let entry = entry.map_err(|error| {
                let place = error.path().unwrap_or(folder).display().to_string();
                Problem::Read(error.into()).in_file(place)
            })?;
            if entry.file_type().is_dir() {
                continue;
            }
            let path = entry.path();
            let fail = |problem: Problem| problem.in_file(path.display());
            if !entry.file_type().is_file()
                || Source::new(path).map_err(fail)?.container != Container::Parquet
            {
                return Err(fail(Problem::NotParquetParts));
            }
            let between = path.parent().and_then(|parent| parent.strip_prefix(folder).ok());
            let keys = between.into_iter().flatten().filter_map(key).collect();
            parts.push(Input { path: path.into(), keys });
        }
        if parts.is_empty() {
            return Err(Problem::NotParquetParts.in_file(folder.display()));
        }
        Ok(parts)
    }

    /// Whether this is one of the files that writers leave beside the parts, such as `_SUCCESS` or a checksum.
    fn is_bookkeeping(entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0 && name.starts_with(['.', '_']) && !name.contains('=')
    }

    /// The key in a folder's name, by Hive's convention.
    fn key(name: &OsStr) -> Option<Key> {
        const MISSING: &str = "__HIVE_DEFAULT_PARTITION__";
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (name, value) = name.to_str()?.split_once('=')?;
        Some(Key { name: decode(name), value: (value != MISSING).then(|| decode(value)) })
    }
}
