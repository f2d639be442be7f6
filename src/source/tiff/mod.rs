//! The first image of a TIFF or BigTIFF file.

mod photometric;

use photometric::{AsGrey, Photometric};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::reader::{Reader, unpack};
use super::{Fault, Header, Opened, at_once, interleave, orientation};
use crate::bake::{Sample, Samples, each_type};
use crate::diagnostic::Diagnostic;

pub fn open(reader: Reader) -> Opened {
    let (reader, photometric) = AsGrey::new(reader)?;
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, usize::MAX);
    let mut decoder = Decoder::new(reader)?.with_limits(limits);
    let (width, height) = decoder.dimensions()?;
    let colour = decoder.colortype()?;
    let (bits, stored_channels, channels) = match colour {
        ColorType::Gray(bits) => (bits, 1, 1),
        ColorType::Multiband { bit_depth, num_samples } => (bit_depth, num_samples.into(), 2),
        ColorType::RGB(bits) | ColorType::YCbCr(bits @ 8) => (bits, 3, 3),
        ColorType::RGBA(bits) => (bits, 4, 4),
        other => {
            let error = Diagnostic::new(format!("its colours are {other:?}, which hold no heights"));
            return Err(error.with_help("convert it to grey or RGB").into());
        }
    };
    let format = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?;
    let unsigned = !matches!(format.as_deref(), Some([2 | 3, ..]));
    let turn = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten().unwrap_or(1);
    let stored = Header { size: [width as usize, height as usize], bits, unsigned, channels, streams: false };
    let header = match photometric {
        Photometric::Palette => Header { bits: 16, channels: 3, ..stored },
        _ => stored,
    };

    let decode = move || {
        let mut samples = read(&mut decoder, stored, stored_channels)?;
        match (photometric, &mut samples) {
            (Photometric::WhiteIsZero, samples) => each_type!(samples, values => {
                values.iter_mut().step_by(channels).for_each(|value| *value = Sample::from_value(1.0 - value.value()));
            }),
            (Photometric::Palette, _) => {
                return look_up(&samples, stored, &decoder.get_tag_u16_vec(Tag::ColorMap)?);
            }
            (_, Samples::U8(values)) if colour == ColorType::YCbCr(8) => {
                values.as_chunks_mut().0.iter_mut().for_each(|texel| *texel = ycbcr_to_rgb(*texel));
            }
            _ => {}
        }
        Ok(samples)
    };
    Ok(orientation::upright(header, turn, at_once(decode)))
}

/// The first `header.channels` of `stored_channels`, interleaved.
fn read(decoder: &mut Decoder<AsGrey>, header: Header, stored_channels: usize) -> Result<Samples, Fault> {
    fn convert<A, B: Sample>(values: Vec<A>, convert: impl Fn(A) -> B) -> Samples {
        B::wrap(values.into_iter().map(convert).collect())
    }
    let mut result = DecodingResult::U8(Vec::new());
    let planar = decoder.read_image_to_buffer(&mut result)?.planes > 1;
    let samples = match result {
        mut packed if !matches!(header.bits, 8 | 16 | 32 | 64) => {
            if !header.unsigned || header.bits > 16 {
                return Err(format!("samples of {} bits are not supported", header.bits).into());
            }
            let (buffer, one) = (packed.as_buffer(0), f64::from((1u32 << header.bits) - 1));
            let row_samples = header.size[0] * if planar { 1 } else { stored_channels };
            let codes = unpack(buffer.as_bytes(), row_samples, header.bits.into());
            let scaled = codes.take(header.texels() * stored_channels).map(|code| f64::from(code) / one);
            match 8 % header.bits {
                0 => Samples::U8(scaled.map(u8::from_value).collect()),
                _ => Samples::U16(scaled.map(u16::from_value).collect()),
            }
        }
        DecodingResult::U8(values) => Samples::U8(values),
        DecodingResult::U16(values) => Samples::U16(values),
        DecodingResult::U32(values) => convert(values, |value| f64::from(value) / f64::from(u32::MAX)),
        DecodingResult::U64(values) => convert(values, |value| value as f64 / u64::MAX as f64),
        DecodingResult::I8(values) => convert(values, f32::from),
        DecodingResult::I16(values) => convert(values, f32::from),
        DecodingResult::I32(values) => convert(values, f64::from),
        DecodingResult::I64(values) => convert(values, |value| value as f64),
        DecodingResult::F16(values) => convert(values, f32::from),
        DecodingResult::F32(values) => Samples::F32(values),
        DecodingResult::F64(values) => Samples::F64(values),
    };
    Ok(each_type!(samples, values => {
        let mut values = values;
        if planar {
            values.truncate(header.texels() * header.channels);
            values = interleave(values, header.channels);
        } else if stored_channels > header.channels {
            values = values.chunks_exact(stored_channels).flat_map(|texel| &texel[..header.channels]).copied().collect();
        }
        Sample::wrap(values)
    }))
}

/// `map` holds all the reds, then the greens, then the blues.
fn look_up(indices: &Samples, stored: Header, map: &[u16]) -> Result<Samples, Fault> {
    let entries = map.len() / 3;
    if stored.bits > 16 || !stored.unsigned || entries != 1 << stored.bits {
        return Err("its palette does not match its depth".into());
    }
    let colour = |scaled: f64| {
        [0, 1, 2].map(|channel| map[channel * entries + (scaled * (entries - 1) as f64 + 0.5) as usize])
    };
    Ok(Samples::U16(each_type!(indices, values => {
        values.iter().step_by(stored.channels).flat_map(|index| colour(index.value())).collect()
    })))
}

/// As in JFIF. The decoder leaves JPEG-compressed strips unconverted.
fn ycbcr_to_rgb(texel: [u8; 3]) -> [u8; 3] {
    let [y, cb, cr] = [f64::from(texel[0]), f64::from(texel[1]) - 128.0, f64::from(texel[2]) - 128.0];
    [y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb].map(|code| (code + 0.5) as u8)
}
