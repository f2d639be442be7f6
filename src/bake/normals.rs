//! Normals from heights.

use super::{ColourChain, ColourKind, Height};
use crate::plane::Wrap;
use crate::texture::Texture;

/// `vector` at unit length; straight up if it has none.
pub fn unit([x, y, z]: [f32; 3]) -> [f32; 3] {
    let length = (x * x + y * y + z * z).sqrt();
    if length > 1e-6 { [x / length, y / length, z / length] } else { [0.0, 0.0, 1.0] }
}

/// The chain of the surface's normals at its `height_ratio`, in OpenGL convention: +y is up the image.
pub fn derived_normals(height: &Height, wrap: [Wrap; 2]) -> Texture {
    let size @ [width, rows] = height.facts.size;
    // Texels are square, so the relief is this many of them deep along both axes.
    let depth = (height.facts.height_ratio * width as f64) as f32;
    let columns: Vec<_> = (0..width).map(|x| neighbours(x, width, wrap[0])).collect();
    let mut chain = ColourChain::new(ColourKind::Normal, size, size);
    let (mut above, mut level, mut below, mut normals) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for y in 0..rows {
        let (up, down, down_run) = neighbours(y, rows, wrap[1]);
        height.row(up, &mut above);
        height.row(y, &mut level);
        height.row(down, &mut below);
        normals.clear();
        normals.extend(columns.iter().enumerate().map(|(x, &(left, right, run))| {
            let falls_right = (level[left] - level[right]) * depth / run;
            let falls_up = (below[x] - above[x]) * depth / down_run;
            let [x, y, z] = unit([falls_right, falls_up, 1.0]);
            [x, y, z, 1.0]
        }));
        chain.push(&normals);
    }
    chain.into_texture()
}

/// The texels on either side, and their distance. At a clamped edge the difference is one-sided, so that
/// a slope keeps its angle up to the border.
fn neighbours(index: usize, len: usize, wrap: Wrap) -> (usize, usize, f32) {
    let (before, after) = (wrap.resolve(index as isize - 1, len), wrap.resolve(index as isize + 1, len));
    (before, after, if wrap == Wrap::Clamp { (after - before).max(1) as f32 } else { 2.0 })
}
