//! An export's textures: their texels, and their files.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use super::{Form, Map};
use crate::bake::{self, HeightChain};
use crate::diagnostic::{Diagnostic, Result};
use crate::prepare;
use crate::project::{Material, Role};
use crate::store::container;
use crate::texture::{HeightFormat, TexelFormat, Texture};

pub fn texture(material: &Material, map: Map) -> Result<Texture> {
    match map {
        Map::Height(format) | Map::Depth(format) => {
            let height = prepare::height(material)?;
            let (mut chain, mut row) = (HeightChain::new(height.facts.size, format), Vec::new());
            for y in 0..height.facts.size[1] {
                height.row(y, &mut row);
                if map == Map::Depth(format) {
                    row.iter_mut().for_each(|height| *height = 1.0 - *height);
                }
                chain.push(&row);
            }
            Ok(chain.into_texture())
        }
        Map::NormalOpenGl | Map::NormalDirectX => {
            let mut normals = match prepare::texture(material, Role::Normal)? {
                Some(normals) => normals,
                None => bake::derived_normals(&prepare::height(material)?, material.settings.wrap),
            };
            if map == Map::NormalDirectX {
                let texels = normals.levels.iter_mut().flat_map(|level| level.chunks_exact_mut(4));
                texels.for_each(|texel| texel[1] = 255 - texel[1]);
            }
            Ok(normals)
        }
        Map::ReversedNormalAndHeight => {
            let mut normals = texture(material, Map::NormalDirectX)?;
            let height = bake::decode_level(&texture(material, Map::Height(HeightFormat::R32f))?, 0);
            let height = bake::resample(&height, [normals.width, normals.height]);
            normals.levels.truncate(1);
            for (texel, height) in normals.levels[0].chunks_exact_mut(4).zip(height.texels) {
                texel[0] = 255 - texel[0];
                texel[3] = (height * 255.0).round() as u8;
            }
            Ok(normals)
        }
        Map::Albedo => {
            prepare::texture(material, Role::Albedo)?.ok_or_else(|| Diagnostic::new("there is no albedo"))
        }
    }
}

pub fn write(file: &mut File, texture: &Texture, form: Form) -> io::Result<()> {
    if let Form::Chain(kind) = form {
        return container::write(file, kind, texture);
    }
    let texels = &texture.levels[0];
    let is_opaque = || texels.iter().skip(3).step_by(4).all(|&alpha| alpha == 255);
    // The bytes of a texel that go into the file, in order. PNG is big-endian.
    let (colour, depth, stride, order): (_, _, _, &[usize]) = match texture.format {
        TexelFormat::Grey(HeightFormat::R8) => (png::ColorType::Grayscale, png::BitDepth::Eight, 1, &[0]),
        TexelFormat::Grey(_) if form == Form::Png => {
            (png::ColorType::Grayscale, png::BitDepth::Sixteen, 2, &[1, 0])
        }
        TexelFormat::Grey(_) => (png::ColorType::Rgb, png::BitDepth::Sixteen, 2, &[1, 0, 1, 0, 1, 0]),
        _ if is_opaque() => (png::ColorType::Rgb, png::BitDepth::Eight, 4, &[0, 1, 2]),
        _ => (png::ColorType::Rgba, png::BitDepth::Eight, 4, &[0, 1, 2, 3]),
    };
    let mut buffered = BufWriter::new(file);
    let mut encoder = png::Encoder::new(&mut buffered, texture.width as u32, texture.height as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    // Someone is waiting for the engine to reload, and the engine compresses it again anyway.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    for row in texels.chunks_exact(texture.width * stride) {
        let bytes = row.chunks_exact(stride).flat_map(|texel| order.iter().map(|&index| texel[index]));
        stream.write_all(&bytes.collect::<Vec<_>>())?;
    }
    stream.finish()?;
    writer.finish()?;
    buffered.flush()
}
