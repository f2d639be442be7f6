//! Normals from heights.

use super::HeightFacts;
use crate::plane::Wrap;

/// `vector` at unit length; straight up if it has none.
pub fn unit([x, y, z]: [f32; 3]) -> [f32; 3] {
    let length = (x * x + y * y + z * z).sqrt();
    if length > 1e-6 { [x / length, y / length, z / length] } else { [0.0, 0.0, 1.0] }
}

/// Finds a surface's normals at its `height_ratio`, in OpenGL convention: +y is up the image.
pub struct Slopes {
    /// In texels, which are square.
    depth: f32,
    rows: usize,
    wrap: [Wrap; 2],
}

impl Slopes {
    pub fn new(facts: HeightFacts, wrap: [Wrap; 2]) -> Self {
        Self { depth: (facts.height_ratio * facts.size[0] as f64) as f32, rows: facts.size[1], wrap }
    }

    /// Replaces `normals` with those of row `y`, from the heights of the rows around it, continued by the wrap.
    pub fn row(&self, y: usize, [above, level, below]: [&[f32]; 3], normals: &mut Vec<[f32; 4]>) {
        let (width, (.., down_run)) = (level.len(), neighbours(y, self.rows, self.wrap[1]));
        let normal = |x: usize, (left, right, run): (usize, usize, f32)| {
            let falls_right = (level[left] - level[right]) * self.depth / run;
            let falls_up = (below[x] - above[x]) * self.depth / down_run;
            let [x, y, z] = unit([falls_right, falls_up, 1.0]);
            [x, y, z, 1.0]
        };
        let at_edge = |x| normal(x, neighbours(x, width, self.wrap[0]));
        normals.clear();
        normals.push(at_edge(0));
        normals.extend((1..width - 1).map(|x| normal(x, (x - 1, x + 1, 2.0))));
        normals.extend((width > 1).then(|| at_edge(width - 1)));
    }
}

/// The texels on either side, and their distance. At a clamped edge the difference is one-sided, so that
/// a slope keeps its angle up to the border.
fn neighbours(index: usize, len: usize, wrap: Wrap) -> (usize, usize, f32) {
    let (before, after) = (wrap.resolve(index as isize - 1, len), wrap.resolve(index as isize + 1, len));
    (before, after, if wrap == Wrap::Clamp { (after - before).max(1) as f32 } else { 2.0 })
}
