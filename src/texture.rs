//! Mip chains as containers and GPUs hold them.

use dds::header::DxgiFormat;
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

/// How a format is laid out, and what the containers call it.
pub struct FormatInfo {
    pub format: TexelFormat,
    /// The unit that it stores: its side in texels, and its bytes.
    pub block: (usize, usize),
    pub vulkan: ktx2::Format,
    pub dxgi: DxgiFormat,
}

pub const FORMATS: &[FormatInfo] = {
    use HeightFormat::{Bc4, R8, R16, R16f, R32f};
    use TexelFormat::{Grey, Rgba8, Rgba8Srgb};
    use ktx2::Format as Vk;
    const fn row(format: TexelFormat, block: (usize, usize), vulkan: Vk, dxgi: DxgiFormat) -> FormatInfo {
        FormatInfo { format, block, vulkan, dxgi }
    }
    &[
        row(Grey(R8), (1, 1), Vk::R8_UNORM, DxgiFormat::R8_UNORM),
        row(Grey(R16), (1, 2), Vk::R16_UNORM, DxgiFormat::R16_UNORM),
        row(Grey(R16f), (1, 2), Vk::R16_SFLOAT, DxgiFormat::R16_FLOAT),
        row(Grey(R32f), (1, 4), Vk::R32_SFLOAT, DxgiFormat::R32_FLOAT),
        row(Grey(Bc4), (4, 8), Vk::BC4_UNORM_BLOCK, DxgiFormat::BC4_UNORM),
        row(Rgba8, (1, 4), Vk::R8G8B8A8_UNORM, DxgiFormat::R8G8B8A8_UNORM),
        row(Rgba8Srgb, (1, 4), Vk::R8G8B8A8_SRGB, DxgiFormat::R8G8B8A8_UNORM_SRGB),
    ]
};

impl TexelFormat {
    pub fn info(self) -> &'static FormatInfo {
        FORMATS.iter().find(|info| info.format == self).expect("every format has a row")
    }

    /// The length of one level of a texture whose first level has `size`.
    pub fn level_bytes(self, size: [usize; 2], level: usize) -> usize {
        let (side, bytes) = self.info().block;
        size.map(|length| (length >> level).max(1).div_ceil(side)).iter().product::<usize>() * bytes
    }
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
