//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::{Error, Problem};

/// A file that takes its name only on [`commit`](Self::commit). Until then any file of that name is untouched.
///
/// On Linux the draft has no name at all, so not even a killed process leaves one behind.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    draft: Draft,
    /// The name as given, and with symbolic links followed.
    name: PathBuf,
    target: PathBuf,
}

#[derive(Debug)]
enum Draft {
    #[cfg(target_os = "linux")]
    Unnamed,
    Named(TempPath),
    /// A device or a pipe is written to directly.
    Direct,
}

impl AtomicFile {
    /// Starts a draft in the folder of `path`.
    ///
    /// # Errors
    /// If the folder cannot be written to, or `path` is a folder or is read-only.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().to_path_buf();
        let target = name.canonicalize().unwrap_or_else(|_| name.clone());
        let started = match fs::metadata(&target) {
            Ok(old) if !old.is_file() => {
                File::options().write(true).open(&target).map(|file| (file, Draft::Direct))
            }
            Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
            Ok(old) => {
                draft(&target).inspect(|(file, _)| drop(file.set_permissions(old.permissions())))
            }
            Err(_) => draft(&target),
        };
        match started {
            Ok((file, draft)) => Ok(Self { file, draft, name, target }),
            Err(error) => Err(Problem::Write(error).in_file(name.display())),
        }
    }

    /// The name as given.
    pub fn path(&self) -> &Path {
        &self.name
    }

    /// The draft's own name, where it needs one. A process that ends without dropping `self` should remove that file.
    pub fn draft_path(&self) -> Option<&Path> {
        if let Draft::Named(draft) = &self.draft { Some(draft) } else { None }
    }

    /// Gives the draft its name, replacing any older file.
    ///
    /// # Errors
    /// If the system refuses, in which case the draft is removed.
    pub fn commit(self) -> Result<(), Error> {
        let rename = |draft: TempPath| draft.persist(&self.target).map_err(|failure| failure.error);
        match self.draft {
            #[cfg(target_os = "linux")]
            Draft::Unnamed => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let open = format!("{OPEN_FILES}/{}", std::os::fd::AsRawFd::as_raw_fd(&self.file));
                let link =
                    |path: &Path| Ok(linkat(CWD, &open, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
                hidden(&self.target, link).and_then(|((), draft)| rename(draft))
            }
            Draft::Named(draft) => self.file.sync_data().and_then(|()| rename(draft)),
            Draft::Direct => Ok(()),
        }
        .map_err(|error| Problem::Write(error).in_file(self.name.display()))
    }
}

#[cfg(target_os = "linux")]
const OPEN_FILES: &str = "/proc/self/fd";

fn folder(target: &Path) -> &Path {
    target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Calls `make` with an unused hidden name beside `target`.
fn hidden<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(Builder::new().prefix(".draft-").make_in(folder(target), make)?.into_parts())
}

fn draft(target: &Path) -> io::Result<(File, Draft)> {
    #[cfg(target_os = "linux")]
    if Path::new(OPEN_FILES).is_dir() {
        use rustix::fs::{Mode, OFlags, open};
        // Some file systems, such as NFS, have no unnamed files.
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder(target), flags, Mode::from_raw_mode(0o666)) {
            return Ok((file.into(), Draft::Unnamed));
        }
    }
    hidden(target, |path| File::create_new(path)).map(|(file, path)| (file, Draft::Named(path)))
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
