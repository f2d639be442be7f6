//! A material's other maps.

use super::{HeightRows, check_finite, each_band, height_source};
use crate::bake::{self, ColourChain, HeightChain, Palette, srgb};
use crate::diagnostic::Result;
use crate::plane::Plane;
use crate::project::{Convention, Material, Role, Settings};
use crate::source::{Image, Sample, Samples, each_type};
use crate::texture::{HeightFormat, Texture};

/// The full chain of one of a material's maps, or `None` if it has no such source.
///
/// Normals are `Rgba8` in OpenGL convention, and albedo and emissive `Rgba8Srgb`. The height has the
/// material's format, and every other map is R8.
pub fn texture(material: &Material, role: Role) -> Result<Option<Texture>> {
    let settings = &material.settings;
    if role == Role::Height {
        let (source, image) = height_source(material)?;
        let rows = HeightRows::open(material, source, image)?;
        let mut chain = HeightChain::new(rows.facts.size, settings.format);
        rows.each(|row| {
            chain.push(row);
            Ok(())
        })?;
        return Ok(Some(chain.into_texture()));
    }
    let Some(image) = open(material, role)? else { return Ok(None) };
    let (from, to) = (image.header.size, bake::fit(image.header.size, settings.max_size));
    let palette = match role {
        Role::Normal => Palette::Normal,
        Role::Albedo | Role::Emissive => Palette::Colour,
        _ => {
            return Ok(Some(bake::height_chain(
                &bake::resample(&grey(material, role, image)?, to),
                HeightFormat::R8,
            )));
        }
    };
    let mut chain = ColourChain::new(palette, from, to);
    match palette {
        Palette::Normal => normal_rows(image, settings, |row| chain.push(row))?,
        Palette::Colour => rows(image, Curve::Srgb, |row| chain.push(row))?,
    }
    Ok(Some(chain.into_texture()))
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
    material.sources.get(&role).map(|source| Image::open(&source.path, material.settings.raw)).transpose()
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
    rows(image, Curve::Vector, |row| {
        for texel in row.iter_mut() {
            let [x, y, z, _] = *texel;
            let (x, y) = if settings.normal_swap { (y, x) } else { (x, y) };
            // A two-channel map, such as BC5, leaves z out: its blue is black or mid-grey.
            let z = if z > 0.005 { z } else { (1.0 - x * x - y * y).max(0.0).sqrt() };
            *texel = [x, y * green, z, 1.0];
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
    /// 0..1 stands for −1..1, unless the image holds plainly negative values itself.
    Vector,
}

/// Passes each row to `take` as RGBA.
fn rows(image: Image, curve: Curve, mut take: impl FnMut(&mut [[f32; 4]]) + Send) -> Result<()> {
    let (header, path) = (image.header, image.path().to_owned());
    let (mut row, mut table) = (Vec::new(), Vec::new());
    each_band(image, |band, top| {
        check_finite(&band, header, header.channels, top).map_err(|error| error.in_file(&path))?;
        let is_signed = curve == Curve::Vector && !header.unsigned && band.extent()[0] < -0.25;
        let decode = |value: f64| match curve {
            Curve::Srgb if header.unsigned => srgb::to_linear(value) as f32,
            Curve::Vector if is_signed => value.clamp(-1.0, 1.0) as f32,
            Curve::Vector => (2.0 * value - 1.0).clamp(-1.0, 1.0) as f32,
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
