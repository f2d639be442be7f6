//! The mip chains of albedo and normal maps.

use super::codec::nearest;
use super::resample::{Pyramid, Resampler};
use super::{full_levels, srgb, unit};
use crate::texture::{TexelFormat, Texture};

/// What the four channels of a map mean, which decides how they are averaged and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourKind {
    /// Linear light and alpha, stored as sRGB. Alpha does not weigh the colour: it often holds another map.
    Colour,
    /// A vector in −1..1 and an unused channel. Averages are stored at unit length.
    Normal,
}

impl ColourKind {
    pub fn format(self) -> TexelFormat {
        if self == Self::Colour { TexelFormat::Rgba8Srgb } else { TexelFormat::Rgba8 }
    }

    pub fn decode(self, [r, g, b, a]: [u8; 4]) -> [f32; 4] {
        let [r, g, b] = match self {
            Self::Colour => [r, g, b].map(|code| srgb::LINEAR[code as usize]),
            Self::Normal => [r, g, b].map(|code| f32::from(code) / 127.5 - 1.0),
        };
        [r, g, b, f32::from(a) / 255.0]
    }

    fn encode(self, row: &[f64], averaged: bool, bytes: &mut Vec<u8>) {
        let texels = row.as_chunks::<4>().0.iter();
        match self {
            Self::Colour => {
                let codes = &srgb::CODES[..1 << 16];
                let code = |light: f64| codes[nearest(light * 65535.0) as u16 as usize];
                bytes.extend(
                    texels.flat_map(|&[r, g, b, a]| [code(r), code(g), code(b), nearest(a * 255.0) as u8]),
                );
            }
            Self::Normal => bytes.extend(texels.flat_map(|&[x, y, z, _]| {
                let vector = [x as f32, y as f32, z as f32];
                let code = |component: f32| nearest(f64::from(component) * 127.5 + 127.5) as u8;
                let [x, y, z] = if averaged { unit(vector) } else { vector };
                [code(x), code(y), code(z), 255]
            })),
        }
    }
}

/// Bakes a chain of `size` from the rows of a map of any size.
pub struct ColourChain {
    kind: ColourKind,
    resampler: Option<Resampler<4>>,
    pyramid: Pyramid<4>,
    texture: Texture,
    row: Vec<f64>,
}

impl ColourChain {
    pub fn new(kind: ColourKind, source_size: [usize; 2], size: [usize; 2]) -> Self {
        let (format, count) = (kind.format(), full_levels(size));
        let levels = (0..count).map(|level| Vec::with_capacity(format.level_bytes(size, level))).collect();
        Self {
            kind,
            resampler: (source_size != size).then(|| Resampler::new(source_size, size)),
            pyramid: Pyramid::new(size, count),
            texture: Texture { format, width: size[0], height: size[1], levels },
            row: Vec::new(),
        }
    }

    pub fn push(&mut self, texels: &[[f32; 4]]) {
        let (kind, resampled, levels) = (self.kind, self.resampler.is_some(), &mut self.texture.levels);
        let mut store =
            |level: usize, row: &[f64]| kind.encode(row, resampled || level > 0, &mut levels[level]);
        match &mut self.resampler {
            Some(resampler) => {
                resampler.push(texels.as_flattened(), |row| self.pyramid.push(row, &mut store))
            }
            None => {
                self.row.clear();
                self.row.extend(texels.as_flattened().iter().map(|&value| f64::from(value)));
                self.pyramid.push(&self.row, &mut store);
            }
        }
    }

    pub fn into_texture(self) -> Texture {
        self.texture
    }
}
