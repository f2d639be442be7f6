//! `exact` against a plain ray marcher: double precision, and steps too short to skip anything.

use glam::{DVec2, dvec2};

use super::*;

struct Terrain {
    size: [i64; 2],
    repeats: [bool; 2],
    heights: Vec<f64>,
}

impl Terrain {
    /// Dunes under texel-sized noise, with plateaus at both ends of the range.
    fn rough(size: [i64; 2], repeats: [bool; 2]) -> Self {
        let heights = (0..size[0] * size[1]).map(|index| {
            let (x, y) = ((index % size[0]) as f64, (index / size[0]) as f64);
            let noise = f64::from(blake3::hash(&index.to_le_bytes()).as_bytes()[0]) / 255.0;
            let height = 0.3 + 0.45 * (0.21 * x).sin() * (0.17 * y + 1.0).cos() + 0.4 * noise;
            f64::from(code(height.clamp(0.0, 1.0) as f32)) / 65535.0
        });
        Self { size, repeats, heights: heights.collect() }
    }

    fn lab(&self) -> Lab {
        let size = self.size.map(|side| side as u32);
        let lab = Lab::new(size, |uv| {
            self.texel((uv.x * size[0] as f32) as i64, (uv.y * size[1] as f32) as i64) as f32
        });
        let wrap = self.repeats.map(|repeats| if repeats { "repeat" } else { "clamp" });
        lab.write("assets/m.material.toml", format!("wrap = {wrap:?}"));
        lab
    }

    fn texel(&self, x: i64, y: i64) -> f64 {
        let inside = |i: i64, axis: usize| match self.repeats[axis] {
            true => i.rem_euclid(self.size[axis]),
            false => i.clamp(0, self.size[axis] - 1),
        };
        self.heights[(inside(y, 1) * self.size[0] + inside(x, 0)) as usize]
    }

    /// `at` is in texels from the tile's corner.
    fn height(&self, at: DVec2) -> f64 {
        let corner = (at - 0.5).floor();
        let (x, y, t) = (corner.x as i64, corner.y as i64, at - 0.5 - corner);
        let row = |y| self.texel(x, y) * (1.0 - t.x) + self.texel(x + 1, y) * t.x;
        row(y) * (1.0 - t.y) + row(y + 1) * t.y
    }

    /// Where the ray that enters at `entry`, and would reach height 0 `travel` farther on, first meets the surface.
    fn march(&self, entry: DVec2, travel: DVec2) -> DVec2 {
        // No height changes by more than 1 for a texel along an axis, so these steps cannot pass through the surface.
        let fastest_closing = 1.0 + travel.abs().element_sum();
        let mut t = 0.0;
        loop {
            let gap = 1.0 - t - self.height(entry + travel * t);
            if gap < 1e-6 {
                return entry + travel * t;
            }
            t += gap / fastest_closing;
        }
    }
}

#[test]
fn exact_agrees_with_a_plain_marcher() {
    for (size, repeats) in
        [([64, 64], [true; 2]), ([45, 77], [true; 2]), ([64, 64], [false; 2]), ([51, 20], [false, true])]
    {
        let terrain = Terrain::rough(size, repeats);
        let lab = terrain.lab();
        let texels = dvec2(size[0] as f64, size[1] as f64);
        for (angle, azimuth) in
            [(0.0, 0.0), (30.0, 90.0), (45.0, 135.0), (60.0, 17.0), (75.0, 200.0), (85.0, 0.0), (85.0, 301.0)]
        {
            let frame = lab.render(&format!(
                "size = [48, 48]; mesh.size = 30; mesh.tiles = [30, {}]; surface.technique = 'exact';
                 camera = {{ angle = {angle}, azimuth = {azimuth}, orthographic = 1.31 }}",
                30.0 * texels.x / texels.y
            ));
            // Texels are square, so the ray covers the same number of them for a world unit on both axes.
            let travel =
                DVec2::from_angle(f64::to_radians(azimuth)) * 0.05 * f64::to_radians(angle).tan() * texels.x;
            let rays = frame.shifts();
            let agrees = |(uv, shift): &&(Vec2, Vec2)| {
                let entry = uv.as_dvec2() * texels;
                terrain.march(entry, travel).distance(entry + shift.as_dvec2() * texels) <= 0.05
            };
            let share = rays.iter().filter(agrees).count() as f64 / rays.len() as f64;
            println!("{size:?} {repeats:?} at {angle}°: {share} of {} rays", rays.len());
            assert!(
                rays.len() == 48 * 48 && share >= 0.998,
                "{size:?} {repeats:?} at {angle}°, {azimuth}°: {share}"
            );
            frame.assert_metric(Metric::UvError, 0.0, 0.0);
            frame.assert_metric(Metric::DepthError, 0.0, 0.0);
        }
    }
}

#[test]
fn a_march_converges_on_exact() {
    let lab = Terrain::rough([64, 64], [true; 2]).lab();
    let misses = [4, 16, 512].map(|steps| {
        let keys = format!("size = [64, 64]; camera.angle = 80; surface = {{ mips = false, min_steps = {steps}, max_steps = {steps} }}");
        lab.render(&keys).metrics[&Metric::MissRate]
    });
    assert!(misses[0] > misses[1] && misses[1] > 0.01 && misses[2] < 0.005, "{misses:?}");
}

#[test]
fn hits_on_a_magnified_ramp_lie_on_its_plane() {
    let lab = Lab::new([8, 8], |uv| (uv.x * 8.0 - 0.5) / 7.0);
    for technique in ["pom", "exact"] {
        let keys = format!(
            "size = [128, 128]; camera = {{ angle = 45, orthographic = 0.5 }}; surface.technique = '{technique}'"
        );
        for (uv, shift) in lab.render(&keys).shifts() {
            let (ray_height, ramp_height) = (1.0 - shift.x / 0.05, ((uv.x + shift.x) * 8.0 - 0.5) / 7.0);
            assert!(
                (ray_height - ramp_height).abs() < 1e-4,
                "{technique} at {uv}: {ray_height}, {ramp_height}"
            );
        }
    }
}

#[test]
fn a_map_of_one_texel_is_a_flat_floor() {
    Lab::new([1, 1], |_| 0.5)
        .render("camera.angle = 45; surface.technique = 'exact'")
        .assert_shift(0.025, 0.0);
}
