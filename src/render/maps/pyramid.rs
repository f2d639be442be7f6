//! What `exact` and the metrics need to know of a height map in advance.

use rayon::prelude::{IndexedParallelIterator, ParallelIterator, ParallelSliceMut};

use crate::plane::{Plane, Wrap};

/// Covers the last bit by which a GPU's conversion of a stored height can differ from ours.
const SLACK: f32 = 1e-6;

/// Levels 1 and up of the pyramid that `exact.wgsl` walks, padded to powers of two.
///
/// A texel of the first bounds 2×2 bilinear patches, and so 3×3 heights. That differs from the baked `max`
/// chain, whose texels are centred on those of the height's mips.
pub fn maximum_pyramid(heights: &Plane<f32>, wrap: [Wrap; 2]) -> Vec<Plane<f32>> {
    let [columns, rows] = [heights.width, heights.height].map(|side| side.div_ceil(2));
    let [width, height] = [columns, rows].map(usize::next_power_of_two);
    let mut texels = vec![0.0; width * height];
    texels.par_chunks_mut(width).take(rows).enumerate().for_each_init(Vec::new, |tallest, (y, bounds)| {
        let [a, b, c] =
            [0, 1, 2].map(|dy| heights.row(wrap[1].resolve((2 * y + dy) as isize, heights.height)));
        tallest.clear();
        tallest.extend(a.iter().zip(b).zip(c).map(|((a, b), c)| a.max(*b).max(*c)));
        for x in heights.width..heights.width + 2 {
            tallest.push(tallest[wrap[0].resolve(x as isize, heights.width)]);
        }
        for (bound, three) in bounds[..columns].iter_mut().zip(tallest.windows(3).step_by(2)) {
            *bound = three[0].max(three[1]).max(three[2]) + SLACK;
        }
    });
    std::iter::successors(Some(Plane::new(width, height, texels)), coarser).collect()
}

fn coarser(level: &Plane<f32>) -> Option<Plane<f32>> {
    let (last_x, last_y) = (level.width - 1, level.height - 1);
    (level.texels.len() > 1).then(|| {
        Plane::from_fn(level.width.div_ceil(2), level.height.div_ceil(2), |x, y| {
            let pair = |y| level.get(2 * x, y).max(level.get((2 * x + 1).min(last_x), y));
            pair(2 * y).max(pair((2 * y + 1).min(last_y)))
        })
    })
}

/// Along u and v: by how much the mean step across the wrap exceeds that between any two neighbouring columns
/// or rows inside. A pattern whose hard edges also fall on the border therefore has no seam.
pub fn seam_steps(heights: &Plane<f32>) -> [f32; 2] {
    let (width, height) = (heights.width, heights.height);
    // Each sum is of the steps from the column or row before, so the first is the one across the wrap.
    let (mut by_column, mut by_row) = (vec![0.0; width], Vec::with_capacity(height));
    for y in 0..height {
        let (row, above) = (heights.row(y), heights.row((y + height - 1) % height));
        by_column[0] += (row[0] - row[width - 1]).abs();
        for ((sum, right), left) in by_column[1..].iter_mut().zip(&row[1..]).zip(row) {
            *sum += (right - left).abs();
        }
        // Eight running sums, so that the loop vectorises.
        let mut sums = [0.0; 8];
        for (row, above) in row.chunks(8).zip(above.chunks(8)) {
            sums.iter_mut().zip(row.iter().zip(above)).for_each(|(sum, (a, b))| *sum += (a - b).abs());
        }
        by_row.push(sums.iter().sum());
    }
    let excess = |sums: &[f32], count: usize| {
        (sums[0] - sums[1..].iter().copied().fold(0.0, f32::max)).max(0.0) / count as f32
    };
    [excess(&by_column, height), excess(&by_row, width)]
}
