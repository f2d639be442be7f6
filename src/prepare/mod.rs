//! Reads a material's sources and passes them through `bake`.

mod channel;
mod colour;
mod height;
mod memory;

pub use colour::{map_rows, texture};
pub use height::{HeightRows, height, height_from, height_source};
pub use memory::peak_memory;

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Header, Image, Sample, Samples, each_type};

/// Passes each band of `image` to `take`, with its first row's number, while the next is being decoded.
fn each_band(mut image: Image, mut take: impl FnMut(Samples, usize) -> Result<()> + Send) -> Result<()> {
    let (mut next, mut row) = (image.next_band()?, 0);
    while let Some(band) = next {
        let top = row;
        row += band.len() / (image.header.size[0] * image.header.channels);
        if row == image.header.size[1] {
            return take(band, top);
        }
        let (decoded, taken) = rayon::join(|| image.next_band(), || take(band, top));
        next = taken.and(decoded)?;
    }
    Ok(())
}

/// Refuses NaN and infinity. `band` starts at row `top`, and has `channels` samples to a texel.
fn check_finite(band: &Samples, header: Header, channels: usize, top: usize) -> Result<()> {
    if header.unsigned {
        return Ok(());
    }
    let first = each_type!(band, values => values.iter().map(|v| v.value()).enumerate().find(|(_, v)| !v.is_finite()));
    let Some((index, value)) = first else { return Ok(()) };
    let (x, y) = (index / channels % header.size[0], top + index / channels / header.size[0]);
    let kind = if value.is_nan() { "NaN" } else { "infinite" };
    Err(Diagnostic::new(format!("the texel at ({x}, {y}) is {kind}"))
        .with_help("fill the holes with finite values, and export it again"))
}
