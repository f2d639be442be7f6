//! Mip chains as containers and GPUs hold them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The formats in which a height can be baked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HeightFormat {
    R16,
    R8,
    R16f,
    R32f,
    Bc4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelFormat {
    /// One linear channel.
    Grey(HeightFormat),
    /// Four linear 8-bit channels: normals.
    Rgba8,
    /// sRGB colour with linear alpha.
    Rgba8Srgb,
}

/// A mip chain, finest level first. Texels are little-endian and rows have no padding.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub format: TexelFormat,
    pub width: usize,
    pub height: usize,
    pub levels: Vec<Vec<u8>>,
}

impl Texture {
    pub fn level_size(&self, level: usize) -> (usize, usize) {
        ((self.width >> level).max(1), (self.height >> level).max(1))
    }
}
