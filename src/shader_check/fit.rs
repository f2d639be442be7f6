//! The relief that a shader's shifts show, from hits on a ramp.

use super::maps::ramp;

/// A point of height `h` is shifted `height_ratio × (h − reference_plane) × tan θ` towards the eye.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// Negative where high points move away from the eye.
    pub height_ratio: f64,
    pub reference_plane: f64,
    /// The ratio that the shifts across the view would imply. It should be 0.
    pub sideways: f64,
    /// The height of the stairs that would leave so much over, as a share of the depth.
    pub stair: f64,
}

/// `hits` are of a camera that looks along `axis`, at `angle` degrees. `None` if hardly any is a number.
pub fn fit(hits: &[[f32; 4]], axis: usize, angle: f64) -> Option<Fit> {
    let slope = angle.to_radians().tan();
    let points = hits.iter().map(|hit| hit.map(f64::from)).filter(|hit| hit[2].is_finite()).map(|hit| {
        let shift = |axis: usize| (hit[axis] - hit[2 + axis]) / slope;
        (ramp(hit[1 - axis]), shift(axis), shift(1 - axis))
    });
    // The ends are left out, where some shaders clamp.
    let points: Vec<_> = points.filter(|point| (0.02..0.98).contains(&point.0)).collect();
    let mean =
        |of: &dyn Fn(&(f64, f64, f64)) -> f64| points.iter().map(of).sum::<f64>() / points.len() as f64;
    let (middle, mean_shift) = (mean(&|point| point.0), mean(&|point| point.1));
    let variance = mean(&|point| (point.0 - middle).powi(2));
    let height_ratio = mean(&|point| (point.0 - middle) * point.1) / variance;
    let left_over = mean(&|point| (point.1 - mean_shift - height_ratio * (point.0 - middle)).powi(2)).sqrt();
    (variance > 0.01).then(|| Fit {
        height_ratio,
        reference_plane: middle - mean_shift / height_ratio,
        sideways: mean(&|point| (point.0 - middle) * point.2) / variance,
        // An error that is even over one stair has a deviation of 1 / √12 of it.
        stair: 12.0_f64.sqrt() * left_over / height_ratio.abs(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_relief_in_sixteen_stairs_is_recovered() {
        let hits = (0..4000).map(|index| {
            let u = index as f64 / 4000.0;
            let height = ((ramp(u) * 16.0).floor() + 0.5) / 16.0;
            [u, 0.3, u, 0.3 - 0.08 * (height - 0.5) * 3.0_f64.sqrt()].map(|value| value as f32)
        });
        let Fit { height_ratio, reference_plane, sideways, stair } =
            fit(&Vec::from_iter(hits), 1, 60.0).unwrap();
        assert!(
            (height_ratio - 0.08).abs() < 0.001 && (reference_plane - 0.5).abs() < 0.005 && sideways == 0.0
        );
        assert!((1.0 / stair - 16.0).abs() < 0.5, "{stair}");
    }
}
