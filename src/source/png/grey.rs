//! The usual height map: grey, of 8 or 16 bits, not interlaced. Inflating is the one step that cannot be shared
//! out, so it runs a band ahead, on a thread that does nothing else.

use std::io::BufRead;

use png::{Decoded, StreamingDecoder, UnfilterRegion, chunk};

use super::unfilter::Unfilter;
use crate::source::reader::Reader;
use crate::source::{Decode, Fault, Sample};

/// How far back deflate can refer.
const WINDOW: usize = 1 << 15;

/// `reader` is at the start of the file. Samples have `N` bytes.
pub fn decoder<T: Sample, const N: usize>(
    reader: Reader,
    [width, mut rows_left]: [usize; 2],
    sample: impl Fn([u8; N]) -> T + Copy + Send + Sync + 'static,
) -> Decode {
    let mut chunks = StreamingDecoder::new();
    chunks.set_ignore_text_chunk(true);
    chunks.set_ignore_iccp_chunk(true);
    let (mut inflater, mut unfilter) = (Inflater { reader, chunks }, Unfilter::new(width));
    let (row_bytes, mut band, mut next) = (1 + width * N, Vec::new(), Vec::new());
    Box::new(move |rows| {
        if band.is_empty() {
            inflater.inflate(&[], rows * row_bytes, &mut band)?;
        }
        rows_left -= rows;
        let (inflated, samples) = rayon::join(
            || match rows.min(rows_left) {
                0 => inflater.finish(),
                rows => inflater.inflate(&band, rows * row_bytes, &mut next),
            },
            || unfilter.rows(&band[band.len() - rows * row_bytes..], sample),
        );
        std::mem::swap(&mut band, &mut next);
        inflated.and(samples.map(T::wrap).ok_or_else(|| "a row has an unknown filter".into()))
    })
}

struct Inflater {
    reader: Reader,
    chunks: StreamingDecoder,
}

impl Inflater {
    /// Fills `buffer` with the end of what came `before`, and then the next `count` bytes.
    fn inflate(&mut self, before: &[u8], count: usize, buffer: &mut Vec<u8>) -> Result<(), Fault> {
        let history = &before[before.len().saturating_sub(WINDOW)..];
        buffer.resize(history.len() + count, 0);
        buffer[..history.len()].copy_from_slice(history);
        let mut region = UnfilterRegion { available: 0, filled: history.len() };
        while region.filled < buffer.len() {
            let event = self.step(Some(&mut region.as_buf(buffer)))?;
            if matches!(event, Decoded::ImageDataFlushed) && region.filled < buffer.len() {
                return Err("some of its rows are missing".into());
            }
        }
        Ok(())
    }

    /// The last checksum follows the last row.
    fn finish(&mut self) -> Result<(), Fault> {
        while !matches!(self.step(None)?, Decoded::ChunkComplete(chunk::IEND)) {}
        Ok(())
    }

    fn step(&mut self, output: Option<&mut png::UnfilterBuf>) -> Result<Decoded, Fault> {
        let input = Some(self.reader.fill_buf()?).filter(|input| !input.is_empty()).ok_or("it ends early")?;
        let (used, event) = self.chunks.update(input, output)?;
        self.reader.consume(used);
        Ok(event)
    }
}
