//! Gzip in the blocks of bgzip. Any gzip reader takes it, tabix can index it, and the blocks compress in parallel.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use flate2::read::GzDecoder;
use noodles_bgzf::io::Writer;
use noodles_bgzf::io::writer::{Builder, CompressionLevel};

/// Higher levels take far longer to make a table of numbers slightly smaller.
const LEVEL: CompressionLevel = CompressionLevel::new(3).expect("levels run from 0 to 9");

/// Replaces `text` by its blocks, with no end marker.
pub(crate) fn compress(text: &mut Vec<u8>) -> io::Result<()> {
    let blocks = Vec::with_capacity(text.len() / 2);
    let mut writer = Builder::default().set_compression_level(LEVEL).build_from_writer(blocks);
    writer.write_all(text)?;
    writer.flush()?;
    *text = writer.into_inner();
    Ok(())
}

/// The empty block that ends every bgzip file.
pub(crate) fn end_marker() -> Vec<u8> {
    Writer::new(Vec::new()).finish().expect("writing to memory cannot fail")
}

/// Whether a gzip file comes from bgzip and lacks its end marker. Cut between two blocks, it is still valid gzip.
pub(crate) fn is_cut_short(mut file: File) -> io::Result<bool> {
    let decoder = GzDecoder::new(&file);
    let extra = decoder.header().and_then(|header| header.extra());
    if !extra.is_some_and(|extra| extra.starts_with(b"BC\x02\0")) {
        return Ok(false);
    }
    drop(decoder);
    let (marker, mut end) = (end_marker(), Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(marker.len() as u64)))?;
    file.read_to_end(&mut end)?;
    Ok(end != marker)
}
