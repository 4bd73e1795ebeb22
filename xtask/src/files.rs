//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};

/// A path in the checkout, wherever the command was run from.
pub fn workspace(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// A file name that no other process picks, on this machine or another of a cluster.
pub fn unique_name() -> String {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{}", now.as_nanos(), std::process::id())
}

/// Replaces `path` by `contents`, creating its directory if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(contents.as_ref())?))
}

/// Like [`write`], for contents that `fill` produces piece by piece.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let draft = path.with_file_name(format!(".{}.tmp", unique_name()));
    let attempt = || -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut out = BufWriter::new(File::create_new(&draft)?);
        fill(&mut out)?;
        out.flush()?;
        Ok(fs::rename(&draft, path)?)
    };
    attempt()
        .inspect_err(|_| drop(fs::remove_file(&draft)))
        .with_context(|| format!("cannot write {}", path.display()))
}
