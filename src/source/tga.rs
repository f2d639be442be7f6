//! Truevision TGA.

use image::ImageDecoder;
use image::codecs::tga::TgaDecoder;

use super::reader::Reader;
use super::{Header, Opened, Request, Samples, at_once};

/// TGA has no signature, so this asks for a known colour map type, image type and depth.
pub fn is_plausible(start: &[u8]) -> bool {
    matches!(start, [_, 0 | 1, 1..=3 | 9..=11, ..]) && matches!(start.get(16), Some(8 | 15 | 16 | 24 | 32))
}

pub fn open(reader: Reader, _: Request) -> Opened {
    let decoder = TgaDecoder::new(reader)?;
    let (width, height) = decoder.dimensions();
    let channels = decoder.color_type().channel_count().into();
    let header = Header::whole([width as usize, height as usize], 8, true, channels);
    let decode = move || {
        let mut bytes = vec![0; decoder.total_bytes() as usize];
        decoder.read_image(&mut bytes)?;
        Ok(Samples::U8(bytes))
    };
    Ok((header, at_once(decode)))
}
