//! Cuts a stream into chunks of whole records.

use std::io::{self, Read};

use memchr::{memchr, memrchr2};

use super::Shape;
use crate::Problem;
use crate::limits::MAX_LINE;
use crate::source::Stream;

/// The usual size of a chunk: small enough to stay in the cache.
const CHUNK: usize = 256 << 10;

pub(crate) struct Chunks {
    stream: Stream,
    shape: Shape,
    /// The start of a record that the last chunk could not finish.
    carried: Vec<u8>,
}

impl Chunks {
    /// Starts `skip` bytes into the stream.
    pub fn new(mut stream: Stream, shape: Shape, skip: usize) -> Result<Self, Problem> {
        io::copy(&mut stream.by_ref().take(skip as u64), &mut io::sink())
            .map_err(Problem::reading)?;
        Ok(Self { stream, shape, carried: Vec::new() })
    }

    /// Hands `work` one batch of chunks after another, while the next batch is being read.
    pub fn for_each_batch<E: Send>(
        mut self,
        mut work: impl FnMut(&[Vec<u8>]) -> Result<(), E> + Send,
    ) -> Result<Result<(), E>, Problem> {
        let (mut batch, mut next) = (Vec::new(), Vec::new());
        self.fill_batch(&mut batch)?;
        while !batch.is_empty() {
            let (read, done) = rayon::join(|| self.fill_batch(&mut next), || work(&batch));
            if done.is_err() {
                return Ok(done);
            }
            read?;
            std::mem::swap(&mut batch, &mut next);
        }
        Ok(Ok(()))
    }

    fn fill_batch(&mut self, batch: &mut Vec<Vec<u8>>) -> Result<(), Problem> {
        batch.resize_with(4 * rayon::current_num_threads().min(16), Vec::new);
        for filled in 0..batch.len() {
            self.fill(&mut batch[filled])?;
            if batch[filled].is_empty() {
                batch.truncate(filled);
                break;
            }
        }
        Ok(())
    }

    /// Replaces `chunk` by the next one, which is empty at the end of the stream.
    pub fn fill(&mut self, chunk: &mut Vec<u8>) -> Result<(), Problem> {
        let mut filled = self.carried.len();
        // What the chunk held is overwritten and not cleared, which spares zeroing it.
        chunk.resize(filled + CHUNK, 0);
        chunk[..filled].copy_from_slice(&self.carried);
        let whole = loop {
            let read = match self.stream.read(&mut chunk[filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map_err(Problem::reading)?,
            };
            filled += read;
            if read == 0 {
                break filled;
            } else if filled == chunk.len() {
                match self.whole_records(chunk) {
                    0 if filled > MAX_LINE => return Err(Problem::LongLine),
                    0 => chunk.resize((2 * filled).min(MAX_LINE + 3), 0),
                    whole => break whole,
                }
            }
        };
        self.carried.clear();
        self.carried.extend_from_slice(&chunk[whole..filled]);
        chunk.truncate(whole);
        Ok(())
    }

    /// The length of the records at the start of `bytes` that no further input can change.
    fn whole_records(&self, bytes: &[u8]) -> usize {
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let lines = &bytes[..memrchr2(b'\n', b'\r', bytes).map_or(0, |last| last + 1)];
        if memchr(b'"', lines).is_none() {
            return lines.len();
        }
        self.shape.records(lines).take_while(|record| !record.open).map(|record| record.len()).sum()
    }
}
