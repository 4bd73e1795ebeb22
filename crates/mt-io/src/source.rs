//! Where a table's bytes come from. Every source can be read again from its start, so no text is held in memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::limits::{self, MAX_LINE};
use crate::{Problem, bgzf};

pub(crate) type Stream = Box<dyn Read + Send>;

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A file's format, as its first bytes tell it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Text { marked: bool },
    Gzip,
    Zstd,
    Xlsx,
    Parquet,
}

#[derive(Debug)]
enum Store {
    /// A regular file, with the time of its last change.
    Path(PathBuf, Option<SystemTime>),
    /// An unnamed temporary copy of something that can be read only once.
    Copy(File),
}

#[derive(Debug)]
pub(crate) struct Source {
    store: Store,
    pub size: u64,
    pub container: Container,
}

impl Source {
    /// A file, a pipe, or standard input for `-`.
    pub fn new(path: &Path) -> Result<Self, Problem> {
        if path == Path::new("-") {
            return Self::copy_of(io::stdin().lock());
        }
        let file = File::open(path).map_err(Problem::Read)?;
        let metadata = file.metadata().map_err(Problem::Read)?;
        if metadata.is_file() {
            Self::identify(Store::Path(path.into(), metadata.modified().ok()), metadata.len())
        } else {
            Self::copy_of(file)
        }
    }

    pub fn copy_of(mut input: impl Read) -> Result<Self, Problem> {
        // The copy is not made of what is plainly no table, which may have no end.
        let mut start = Vec::new();
        input.by_ref().take(MAX_LINE as u64 + 1).read_to_end(&mut start).map_err(Problem::Read)?;
        let is_text = matches!(container(&start)?, Container::Text { .. });
        if is_text && start.len() > MAX_LINE && memchr::memchr2(b'\n', b'\r', &start).is_none() {
            return Err(Problem::LongLine);
        }
        let mut input = io::Cursor::new(start).chain(input);
        let copied =
            tempfile::tempfile().and_then(|mut copy| Ok((io::copy(&mut input, &mut copy)?, copy)));
        let (size, copy) = copied.map_err(|error| {
            let reason = format!(
                "no temporary copy could be made ({error}): set TMPDIR to a folder with room"
            );
            Problem::Read(io::Error::new(error.kind(), reason))
        })?;
        Self::identify(Store::Copy(copy), size)
    }

    fn identify(store: Store, size: u64) -> Result<Self, Problem> {
        let mut source = Self { store, size, container: Container::Text { marked: false } };
        let mut bytes = Vec::new();
        source.file()?.take(START).read_to_end(&mut bytes).map_err(Problem::Read)?;
        source.container = container(&bytes)?;
        if source.container == Container::Gzip
            && bgzf::is_cut_short(source.file()?).map_err(Problem::Read)?
        {
            return Err(Problem::damaged("bgzip's end marker is missing"));
        }
        Ok(source)
    }

    /// The file as stored, at its start.
    pub fn file(&self) -> Result<File, Problem> {
        match &self.store {
            Store::Path(path, modified) => {
                let file = File::open(path).map_err(Problem::Read)?;
                let now = file.metadata().map_err(Problem::Read)?;
                let same = now.len() == self.size && now.modified().ok() == *modified;
                if same { Ok(file) } else { Err(Problem::Changed) }
            }
            Store::Copy(copy) => copy
                .try_clone()
                .and_then(|mut file| file.rewind().map(|()| file))
                .map_err(Problem::Read),
        }
    }

    /// The text of the file, decompressed and without a byte-order mark. UTF-16 becomes UTF-8; other bytes are kept.
    pub fn text(&self) -> Result<Stream, Problem> {
        let (file, limit) = (self.file()?, limits::expanded(self.size));
        let bytes: Stream = match self.container {
            Container::Gzip => Box::new(Capped(MultiGzDecoder::new(file).take(limit), limit)),
            Container::Zstd => {
                let mut decoder = zstd::Decoder::new(file).map_err(Problem::reading)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG).map_err(Problem::reading)?;
                Box::new(Capped(decoder.take(limit), limit))
            }
            _ => Box::new(file),
        };
        Ok(Box::new(
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
        ))
    }
}

/// How many bytes tell the format.
const START: u64 = 8;
/// The largest window that `zstd --long` can use.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

fn container(start: &[u8]) -> Result<Container, Problem> {
    let other = |name| Err(Problem::Unsupported(name));
    match start {
        [0x1f, 0x8b, ..] => Ok(Container::Gzip),
        // The second is a skippable frame, which pzstd puts first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Ok(Container::Zstd),
        [b'P', b'K', 3, 4, ..] => Ok(Container::Xlsx),
        [b'P', b'A', b'R', b'1', 0x15 | 0, ..] => Ok(Container::Parquet),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => other("an .xls or password-protected workbook"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => other("bzip2 compression"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => other("xz compression"),
        [0, 0, ..] => other("binary data"),
        _ => Ok(Container::Text { marked: start.starts_with(BYTE_ORDER_MARK) }),
    }
}

/// A decoder that fails once it has given as many bytes as its limit.
struct Capped<R>(io::Take<R>, u64);

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(io::Error::other(Problem::Expansion(self.1))),
            _ => self.0.read(buffer),
        }
    }
}
