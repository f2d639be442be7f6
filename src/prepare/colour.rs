//! A material's other maps.

use std::path::Path;

use super::{HeightRows, check_finite, each_band, height_source};
use crate::bake::{self, ColourChain, ColourKind, HeightChain, srgb};
use crate::diagnostic::Result;
use crate::memory;
use crate::plane::Plane;
use crate::project::{Convention, Material, Role, Settings};
use crate::source::{Header, Image, Sample, Samples, each_type};
use crate::texture::{HeightFormat, Texture};

/// A two-channel normal map, such as BC5, leaves z out: its blue is black or mid-grey.
const ABSENT_Z: f32 = 0.005;

/// The full chain of one of a material's maps, or `None` if it has no such source.
///
/// Normals are `Rgba8` in OpenGL convention, and albedo and emissive `Rgba8Srgb`. The height has the
/// material's format, and every other map is R8.
pub fn texture(material: &Material, role: Role) -> Result<Option<Texture>> {
    let settings = &material.settings;
    if role == Role::Height {
        let (source, image) = height_source(material)?;
        let rows = HeightRows::open(material, source, image)?;
        check_room(source.path.as_path(), rows.facts.size)?;
        let mut chain = HeightChain::new(rows.facts.size, settings.format);
        rows.each(|row| {
            chain.push(row);
            Ok(())
        })?;
        return Ok(Some(chain.into_texture()));
    }
    let Some(image) = open(material, role)? else { return Ok(None) };
    let (from, to) = (image.header.size, bake::fit(image.header.size, settings.max_size));
    check_room(image.path(), from)?;
    let kind = match role {
        Role::Normal => ColourKind::Normal,
        Role::Albedo | Role::Emissive => ColourKind::Colour,
        _ => {
            return Ok(Some(bake::height_chain(
                &bake::resample(&grey(material, role, image)?, to),
                HeightFormat::R8,
            )));
        }
    };
    let mut chain = ColourChain::new(kind, from, to);
    match kind {
        ColourKind::Normal => normal_rows(image, settings, |row| chain.push(row))?,
        ColourKind::Colour => rows(image, Curve::Srgb, |row| chain.push(row))?,
    }
    Ok(Some(chain.into_texture()))
}

/// For a chain of up to four bytes a texel, and as much again to make it from.
fn check_room(path: &Path, [width, height]: [usize; 2]) -> Result<()> {
    memory::check("baking it", 8 * width * height).map_err(|error| error.in_file(path))
}

/// Passes each row of a source to `take`, at the source's size: normals as vectors in OpenGL convention,
/// any other map in linear light. Passes none if there is no such source.
pub fn map_rows(material: &Material, role: Role, mut take: impl FnMut(&[[f32; 4]]) + Send) -> Result<()> {
    match open(material, role)? {
        Some(image) if role == Role::Normal => normal_rows(image, &material.settings, take),
        Some(image) => rows(image, Curve::Srgb, |row| take(row)),
        None => Ok(()),
    }
}

pub fn unit_normals(image: Image, settings: &Settings) -> Result<Plane<[f32; 3]>> {
    let (size, mut texels) = (image.header.size, Vec::with_capacity(image.header.texels()));
    normal_rows(image, settings, |row| texels.extend(row.iter().map(|&[x, y, z, _]| bake::unit([x, y, z]))))?;
    Ok(Plane::new(size[0], size[1], texels))
}

/// Relative luminance, from linear light with the Rec. 709 weights.
pub fn luminance(image: Image) -> Result<Vec<f32>> {
    let mut texels = Vec::with_capacity(image.header.texels());
    let luminance = |&[r, g, b, _]: &[f32; 4]| g + 0.2126 * (r - g) + 0.0722 * (b - g);
    rows(image, Curve::Srgb, |row| texels.extend(row.iter().map(luminance)))?;
    Ok(texels)
}

fn open(material: &Material, role: Role) -> Result<Option<Image>> {
    material.sources.get(&role).map(|source| super::open(material, role, source)).transpose()
}

/// A grey image gives its grey. A packed one is read as glTF packs occlusion, roughness and metallic, and a
/// file shared with another map gives its alpha for opacity or smoothness.
fn grey(material: &Material, role: Role, image: Image) -> Result<Plane<f32>> {
    let shared = material.sources.values().filter(|source| source.path == image.path()).count() > 1;
    let in_alpha = shared && image.header.alpha().is_some();
    let pick = |&[r, g, b, a]: &[f32; 4]| match role {
        Role::Opacity | Role::Smoothness if in_alpha => a,
        Role::Opacity => r * a,
        Role::Roughness => g,
        Role::Metallic => b,
        _ => r,
    };
    let (size, mut texels) = (image.header.size, Vec::with_capacity(image.header.texels()));
    rows(image, Curve::Linear, |row| texels.extend(row.iter().map(pick)))?;
    Ok(Plane::new(size[0], size[1], texels))
}

fn normal_rows(image: Image, settings: &Settings, mut take: impl FnMut(&[[f32; 4]]) + Send) -> Result<()> {
    let green = if settings.normal_convention == Convention::DirectX { -1.0 } else { 1.0 };
    let red = if settings.normal_flip_red { -1.0 } else { 1.0 };
    rows(image, Curve::Vector, |row| {
        for texel in row.iter_mut() {
            let [x, y, z, _] = *texel;
            let (x, y) = if settings.normal_swap { (y, x) } else { (x, y) };
            let z = if z > ABSENT_Z { z } else { (1.0 - x * x - y * y).max(0.0).sqrt() };
            *texel = [x * red, y * green, z, 1.0];
        }
        take(row);
    })
}

/// What the red, green and blue of an image stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Curve {
    Linear,
    /// Integers are sRGB; floats are linear light already.
    Srgb,
    /// Components in −1..1; see `vector_scaling`.
    Vector,
}

/// Passes each row to `take` as RGBA.
fn rows(image: Image, curve: Curve, mut take: impl FnMut(&mut [[f32; 4]]) + Send) -> Result<()> {
    // Only a height can have voids.
    let (header, path) = (Header { no_data: None, ..image.header }, image.path().to_owned());
    let (mut row, mut table) = (Vec::new(), Vec::new());
    each_band(image, |band, top| {
        check_finite(&band, header, header.channels, top).map_err(|error| error.in_file(&path))?;
        let [scale, offset] = match curve {
            Curve::Vector if !header.unsigned => {
                each_type!(&band, values => vector_scaling(values, header.channels))
            }
            _ => VECTOR_SCALINGS[0],
        };
        let decode = |value: f64| match curve {
            Curve::Srgb if header.unsigned => srgb::to_linear(value) as f32,
            Curve::Vector => (scale * value + offset).clamp(-1.0, 1.0) as f32,
            _ => value.clamp(0.0, 1.0) as f32,
        };
        let row_samples = header.size[0] * header.channels;
        for span in (0..band.len()).step_by(row_samples).map(|start| start..start + row_samples) {
            match &band {
                Samples::U8(codes) => {
                    look_up(&codes[span], header.channels, u8::MAX, &mut table, decode, &mut row)
                }
                Samples::U16(codes) => {
                    look_up(&codes[span], header.channels, u16::MAX, &mut table, decode, &mut row)
                }
                _ => {
                    each_type!(&band, values => expand(&values[span], header.channels, |v| decode(v.value()), &mut row))
                }
            }
            take(&mut row);
        }
        Ok(())
    })
}

/// The scale and offset that give −1..1 from 0..1, from −1..1, and from signed integers of 8 and 16 bits.
const VECTOR_SCALINGS: [[f64; 2]; 4] = [[2.0, -1.0], [1.0, 0.0], [1.0 / 127.0, 0.0], [1.0 / 32767.0, 0.0]];

/// The scaling under which a whole map comes nearest to unit vectors that point out of the surface. No
/// threshold on the values would do: a gentle signed map has hardly a negative one.
fn vector_scaling<T: Sample>(values: &[T], channels: usize) -> [f64; 2] {
    let misfit = |[scale, offset]: [f64; 2]| -> f64 {
        let of_texel = |texel: &[T]| {
            let [x, y, z] =
                [0, 1, 2].map(|axis| scale * texel[if channels < 3 { 0 } else { axis }].value() + offset);
            let lean = x * x + y * y;
            // Without z there is no length to go by, so the usual scaling gets the benefit of the doubt.
            let least = if offset == 0.0 { 0.125 } else { 0.0 };
            let excess = if z > ABSENT_Z.into() { lean + z * z - 1.0 } else { (lean - 1.0).max(least) };
            // Filtering shortens vectors, but nothing lengthens them.
            lean + (4.0 * excess).max(-excess)
        };
        values.chunks_exact(channels).map(of_texel).sum()
    };
    // Integers are told by their size: under their scalings, any floats would pass for a flat map.
    let largest = values.iter().fold(0.0, |most: f64, value| most.max(value.value().abs()));
    let is_whole = || values.iter().all(|value| value.value().fract() == 0.0);
    match VECTOR_SCALINGS {
        [_, _, bytes, words] if largest > 2.0 && is_whole() => {
            if largest > 128.0 {
                words
            } else {
                bytes
            }
        }
        [unsigned, signed, ..] => {
            if misfit(signed) < misfit(unsigned) {
                signed
            } else {
                unsigned
            }
        }
    }
}

/// `expand` for integers, through a table of every code up to `one` that is filled on first use.
fn look_up<T: Sample + Into<usize>>(
    codes: &[T],
    channels: usize,
    one: T,
    table: &mut Vec<f32>,
    decode: impl Fn(f64) -> f32,
    row: &mut Vec<[f32; 4]>,
) {
    let one = one.into();
    table.extend((table.len()..=one).map(|code| decode(code as f64 / one as f64)));
    expand(codes, channels, |code| table[code.into()], row);
}

fn expand<T: Sample>(samples: &[T], channels: usize, decode: impl Fn(T) -> f32, row: &mut Vec<[f32; 4]>) {
    let alpha = |sample: T| sample.value().clamp(0.0, 1.0) as f32;
    row.clear();
    match channels {
        1 => row.extend(samples.iter().map(|&grey| decode(grey)).map(|grey| [grey, grey, grey, 1.0])),
        2 => row
            .extend(samples.as_chunks().0.iter().map(|&[y, a]| [decode(y), decode(y), decode(y), alpha(a)])),
        3 => {
            row.extend(samples.as_chunks().0.iter().map(|&[r, g, b]| [decode(r), decode(g), decode(b), 1.0]))
        }
        _ => row.extend(
            samples.as_chunks().0.iter().map(|&[r, g, b, a]| [decode(r), decode(g), decode(b), alpha(a)]),
        ),
    }
}
