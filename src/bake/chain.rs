//! The mip chain of a height map.

use super::codec::LevelEncoder;
use super::resample::{Pyramid, mip_size};
use crate::plane::Plane;
use crate::texture::{HeightFormat, TexelFormat, Texture};

/// The number of levels from `size` down to 1×1.
pub fn full_levels(size: [usize; 2]) -> usize {
    size[0].max(size[1]).ilog2() as usize + 1
}

/// Bakes a chain from the rows of its first level. It holds a few rows of each level, and whatever bytes
/// have not been drained.
pub struct HeightChain {
    size: [usize; 2],
    format: HeightFormat,
    rows_left: usize,
    pyramid: Pyramid<1>,
    levels: Vec<LevelEncoder>,
    row: Vec<f64>,
}

impl HeightChain {
    /// Few enough bytes to stay in cache, and enough to be worth a write.
    const DRAIN_BYTES: usize = 1 << 18;

    pub fn new(size: [usize; 2], format: HeightFormat) -> Self {
        let count = full_levels(size);
        let levels = (0..count).map(|level| LevelEncoder::new(format, mip_size(size, level)[0])).collect();
        Self { size, format, rows_left: size[1], pyramid: Pyramid::new(size, count), levels, row: Vec::new() }
    }

    pub fn push(&mut self, heights: &[f32]) {
        self.row.clear();
        self.row.extend(heights.iter().map(|&height| f64::from(height)));
        self.pyramid.push(&self.row, &mut |level, row| self.levels[level].push(row));
        self.rows_left -= 1;
        if self.rows_left == 0 {
            self.levels.iter_mut().for_each(LevelEncoder::flush);
        }
    }

    /// Hands over the next bytes of each level that has gathered enough; after the last row, all of them.
    pub fn drain<E>(&mut self, mut write: impl FnMut(usize, &[u8]) -> Result<(), E>) -> Result<(), E> {
        let enough = if self.rows_left == 0 { 1 } else { Self::DRAIN_BYTES };
        for (number, level) in self.levels.iter_mut().enumerate() {
            if level.bytes.len() >= enough {
                write(number, &level.bytes)?;
                level.bytes.clear();
            }
        }
        Ok(())
    }

    /// For BC4, the greatest error of any texel of any level, as a share of the full height.
    pub fn compression_error(&self) -> Option<f32> {
        let worst = self.levels.iter().map(|level| level.worst_error).fold(0.0, f32::max);
        (self.format == HeightFormat::Bc4).then_some(worst)
    }

    /// The whole chain, if nothing was drained.
    pub fn into_texture(self) -> Texture {
        let levels = self.levels.into_iter().map(|level| level.bytes).collect();
        Texture { format: TexelFormat::Grey(self.format), width: self.size[0], height: self.size[1], levels }
    }
}

/// The full chain of heights in 0..1.
pub fn height_chain(heights: &Plane<f32>, format: HeightFormat) -> Texture {
    let mut chain = HeightChain::new([heights.width, heights.height], format);
    (0..heights.height).for_each(|y| chain.push(heights.row(y)));
    chain.into_texture()
}
