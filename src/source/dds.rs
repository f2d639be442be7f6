//! The first level of a DDS file, in any format.

use dds::header::ParseOptions;
use dds::{Channels, ColorFormat, Decoder, Format, ImageViewMut, Precision};

use super::reader::Reader;
use super::{Fault, Header, Opened, Request, Samples, at_once};

pub fn open(reader: Reader, _: Request) -> Opened {
    let options = ParseOptions::new_permissive(Some(reader.length));
    let mut decoder = Decoder::new_with_options(reader, &options)?;
    decoder.options.memory_limit = usize::MAX;
    let native = decoder.native_color();
    let (bits, precision) = match (decoder.format(), native.precision) {
        // Their palettes lie between the 8-bit codes.
        (Format::BC4_UNORM | Format::BC4_SNORM | Format::BC5_UNORM | Format::BC5_SNORM, _) => {
            (8, Precision::U16)
        }
        (_, Precision::U8) => (8, Precision::U8),
        (_, Precision::U16) => (16, Precision::U16),
        (Format::R16_FLOAT | Format::R16G16_FLOAT | Format::R16G16B16A16_FLOAT, _) => (16, Precision::F32),
        (_, Precision::F32) => (32, Precision::F32),
    };
    let size = [decoder.main_size().width as usize, decoder.main_size().height as usize];
    let channels = native.channels.count().into();
    let header = Header::whole(size, bits, precision != Precision::F32, channels);
    let decode = move || {
        Ok(match precision {
            Precision::U8 => Samples::U8(read(decoder, native.channels, precision)?),
            Precision::U16 => Samples::U16(read(decoder, native.channels, precision)?),
            Precision::F32 => Samples::F32(read(decoder, native.channels, precision)?),
        })
    };
    Ok((header, at_once(decode)))
}

fn read<T: bytemuck::Pod>(
    mut decoder: Decoder<Reader>,
    channels: Channels,
    precision: Precision,
) -> Result<Vec<T>, Fault> {
    let size = decoder.main_size();
    let mut values = bytemuck::zeroed_vec(size.pixels() as usize * usize::from(channels.count()));
    let view =
        ImageViewMut::new(bytemuck::cast_slice_mut(&mut values), size, ColorFormat::new(channels, precision));
    decoder.read_surface(view.ok_or("it is too large")?)?;
    Ok(values)
}
