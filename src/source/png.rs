//! PNG of every colour type and depth, row by row unless it is interlaced.

use png::{BitDepth, ColorType, Decoder, Limits, Transformations};

use super::reader::{Reader, values};
use super::{Header, Opened, Request, Samples, check_size};

pub fn open(reader: Reader, _: Request) -> Opened {
    let mut decoder = Decoder::new_with_limits(reader, Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info()?;
    let size = [info.width as usize, info.height as usize];
    let bits = if info.color_type == ColorType::Indexed { 8 } else { info.bit_depth as u8 };
    let streams = !info.interlaced;
    let least_rows = if streams { 1 } else { size[1] };
    check_size(size)?;

    let mut png = decoder.read_info()?;
    let (colour, depth) = png.output_color_type();
    let header = Header { size, bits, unsigned: true, channels: colour.samples(), least_rows, no_data: None };
    let row_bytes = size[0] * header.channels * header.sample_bytes();
    let (mut bytes, mut rows_left) = (Vec::new(), size[1]);
    let decode = move |rows: usize| {
        bytes.resize(rows * row_bytes, 0);
        if streams {
            bytes.chunks_exact_mut(row_bytes).try_for_each(|row| png.read_row(row).map(drop))?;
        } else {
            png.next_frame(&mut bytes)?;
        }
        rows_left -= rows;
        if rows_left == 0 {
            // The last checksum follows the last row.
            png.finish()?;
        }
        Ok(match depth {
            BitDepth::Sixteen => Samples::U16(values(&bytes, u16::from_be_bytes)),
            _ => Samples::U8(std::mem::take(&mut bytes)),
        })
    };
    Ok((header, Box::new(decode)))
}
