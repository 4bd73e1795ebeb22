//! Gzip in the blocks of bgzip. Any gzip reader takes it, tabix can index it, and the blocks compress in parallel.

use std::io::{self, Write};

use flate2::{Compression, GzBuilder};

/// The most text in a block, so that it stays under 64 KiB however badly it compresses.
const BLOCK: usize = 56 << 10;
/// Where the header gives the block's size.
const SIZE_AT: usize = 16;

/// Replaces `text` by its blocks.
pub(super) fn compress(text: &mut Vec<u8>) -> io::Result<()> {
    let mut out = Vec::with_capacity(text.len() / 2);
    for block in text.chunks(BLOCK) {
        let start = out.len();
        let mut encoder =
            GzBuilder::new().extra(*b"BC\x02\0\0\0").write(&mut out, Compression::new(3));
        encoder.write_all(block)?;
        encoder.finish()?;
        let size = u16::try_from(out.len() - start - 1).map_err(io::Error::other)?;
        out[start + SIZE_AT..][..2].copy_from_slice(&size.to_le_bytes());
    }
    *text = out;
    Ok(())
}
