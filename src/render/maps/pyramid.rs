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

/// Along u and v: by how much the mean step across the wrap exceeds the larger mean step beside it.
pub fn seam_steps(heights: &Plane<f32>) -> [f32; 2] {
    let excess = |length: usize, height: &dyn Fn(usize, isize) -> f32| {
        let step = |at: isize| (0..length).map(|i| (height(i, at) - height(i, at - 1)).abs()).sum::<f32>();
        ((step(0) - step(1).max(step(-1))) / length as f32).max(0.0)
    };
    let wrapped = |x, y| heights.continued(x, y, [Wrap::Repeat; 2]);
    [
        excess(heights.height, &|y, x| wrapped(x, y as isize)),
        excess(heights.width, &|x, y| wrapped(x as isize, y)),
    ]
}
