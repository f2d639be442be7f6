//! OpenEXR. Channels are picked by name, so their order and number do not matter.

use exr::block::reader::ChunksReader;
use exr::meta::attribute::{ChannelDescription, SampleType};
use exr::prelude::{Vec2, f16};

use super::reader::Reader;
use super::{Header, Opened, Samples, at_once};
use crate::diagnostic::{Diagnostic, Result};

pub fn open(reader: Reader) -> Opened {
    let file = exr::block::read(reader, false)?;
    let part = file.headers().iter().position(|header| !header.deep).ok_or("it holds only deep data")?;
    let layer = file.headers()[part].clone();
    let picked = pick(&layer.channels.list)?;
    let bits = 8 * layer.channels.list[picked.iter().find_map(|&index| index).unwrap_or(0)]
        .sample_type
        .bytes_per_sample() as u8;
    let size @ [width, _] = [layer.layer_size.width(), layer.layer_size.height()];
    let header = Header { size, bits, unsigned: false, channels: picked.len(), least_rows: size[1] };

    let decode = move || {
        let mut values = vec![0.0; header.texels() * picked.len()];
        let mut filled = 0;
        let chunks =
            file.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
        chunks.decompress_sequential(false, |_, block| {
            for line in block.lines(&layer.channels) {
                let Some(slot) = picked.iter().position(|&channel| channel == Some(line.location.channel))
                else {
                    continue;
                };
                let Vec2(x, y) = line.location.position;
                let targets =
                    values[(y * width + x) * picked.len() + slot..].iter_mut().step_by(picked.len());
                match layer.channels.list[line.location.channel].sample_type {
                    SampleType::F16 => fill(targets, line.read_samples(), f16::to_f32)?,
                    SampleType::F32 => fill(targets, line.read_samples(), |value: f32| value)?,
                    SampleType::U32 => fill(targets, line.read_samples(), |value: u32| value as f32)?,
                }
                filled += line.location.sample_count;
            }
            Ok(())
        })?;
        if filled == header.texels() * picked.iter().flatten().count() {
            Ok(Samples::F32(values))
        } else {
            Err("some of its rows are missing".into())
        }
    };
    Ok((header, at_once(decode)))
}

fn fill<'a, T>(
    targets: impl Iterator<Item = &'a mut f32>,
    samples: impl Iterator<Item = exr::error::Result<T>>,
    convert: impl Fn(T) -> f32,
) -> exr::error::UnitResult {
    targets.zip(samples).try_for_each(|(target, sample)| sample.map(|sample| *target = convert(sample)))
}

/// The indices of the grey or RGB channels, and then of alpha if there is one. A colour that is missing reads
/// as zero. Channels outside any named layer come before such as `ViewLayer.Combined.R`.
fn pick(channels: &[ChannelDescription]) -> Result<Vec<Option<usize>>> {
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
    let prefixes = names.iter().map(|name| &name[..name.rfind('.').map_or(0, |dot| dot + 1)]);
    for prefix in [""].into_iter().chain(prefixes) {
        let find = |name: &str| {
            names.iter().position(|known| known.eq_ignore_ascii_case(&format!("{prefix}{name}")))
        };
        let others: Vec<_> = (0..names.len()).map(Some).filter(|&index| index != find("A")).collect();
        let mut picked = match (["R", "G", "B"].map(find), ["X", "Y", "Z"].map(find)) {
            _ if others.len() == 1 => others,
            (rgb, _) if rgb.iter().flatten().count() >= 2 => rgb.to_vec(),
            (_, xyz) if xyz.iter().all(Option::is_some) => xyz.to_vec(),
            _ => match ["Y", "Height", "Displacement", "R"].into_iter().find_map(find) {
                Some(grey) => vec![Some(grey)],
                None => continue,
            },
        };
        picked.extend(find("A").map(Some));
        return Ok(picked);
    }
    match names.len() {
        1 => Ok(vec![Some(0)]),
        _ => {
            Err(Diagnostic::new(format!("it is unclear which of its channels to read: {}", names.join(", ")))
                .with_help("export the height as one channel, or as R, G and B"))
        }
    }
}
