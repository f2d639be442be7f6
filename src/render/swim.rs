//! How far the texture on a point of the true surface slides as the camera moves.

use glam::{Vec2, vec2};
use half::f16;

use super::gpu::Gpu;
use super::readback::Readback;
use super::shot::Shot;
use super::targets::Canvas;
use super::uniforms::Lens;
use crate::diagnostic::Result;
use crate::scenario::scene::Camera;

/// Degrees.
const ORBIT: f64 = 3.0;
/// World units.
const PAN: f64 = 0.1;

/// Round, up or down, and sideways.
pub fn moves(camera: &Camera) -> [Camera; 3] {
    let (sin, cos) = camera.azimuth.to_radians().sin_cos();
    let [x, y, z] = camera.target;
    [
        Camera { azimuth: camera.azimuth + ORBIT, ..camera.clone() },
        Camera { angle: camera.angle + if camera.angle < ORBIT { ORBIT } else { -ORBIT }, ..camera.clone() },
        Camera { target: [x - PAN * sin, y, z + PAN * cos], ..camera.clone() },
    ]
}

/// One camera's hits and facts, of the case and of the reference.
pub struct Sighting {
    lens: Lens,
    texels_per_uv: Vec<Vec2>,
    hits: [Readback; 2],
    facts: [Readback; 2],
}

/// A pixel where both renders show the same height-mapped object. UVs are in level-0 texels.
#[derive(Clone, Copy)]
struct Point {
    object: u32,
    distance: f32,
    unit: f32,
    true_uv: Vec2,
    error: Vec2,
}

impl Sighting {
    pub fn record(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        reference: &Shot,
        canvases: [&Canvas; 2],
    ) -> Self {
        Self {
            lens: reference.stage.lens,
            texels_per_uv: reference.draws.iter().map(|draw| draw.parameters.texels_per_uv.into()).collect(),
            hits: canvases.map(|canvas| Readback::of_texture(gpu, encoder, canvas.hits())),
            facts: canvases.map(|canvas| Readback::of_texture(gpu, encoder, canvas.facts())),
        }
    }

    fn read(self) -> Result<(Lens, Vec<Option<Point>>)> {
        let [seen_hits, true_hits] = self.hits.map(Readback::read::<[f32; 4]>);
        let [seen_facts, true_facts] = self.facts.map(Readback::read::<[u32; 4]>);
        let pixels = seen_hits?.into_iter().zip(true_hits?).zip(seen_facts?.into_iter().zip(true_facts?));
        // The words are laid out by `pack_facts` in `facts.wgsl`.
        let points = pixels.map(|((seen, truth), (seen_facts, [flags, distance, _, halves]))| {
            let object = flags & 0xff;
            (flags & 0x100 != 0 && seen_facts[0] & 0xff == object).then(|| {
                let [seen, true_uv] =
                    [seen, truth].map(|hit| vec2(hit[2], hit[3]) * self.texels_per_uv[object as usize - 1]);
                let unit = f16::from_bits((halves >> 16) as u16).to_f32();
                Point { object, distance: f32::from_bits(distance), unit, true_uv, error: seen - true_uv }
            })
        });
        Ok((self.lens, points.collect()))
    }
}

/// The mean change of a true surface point's UV error, from the first sighting to each of the others.
/// `None` if no point is seen twice.
pub fn swim(sightings: Vec<Sighting>) -> Result<Option<f64>> {
    let views = sightings.into_iter().map(Sighting::read).collect::<Result<Vec<_>>>()?;
    let Some(((lens, points), moved)) = views.split_first() else { return Ok(None) };
    let width = lens.size[0] as usize;
    let (mut total, mut count) = (0.0, 0_u32);
    for (index, point) in points.iter().enumerate().filter_map(|(index, point)| Some((index, (*point)?))) {
        let (origin, direction) = lens.ray(vec2((index % width) as f32, (index / width) as f32) + 0.5);
        let position = origin + direction * point.distance;
        for error in
            moved.iter().filter_map(|(lens, points)| error_at(lens, points, lens.pixel(position), point))
        {
            total += f64::from(error.distance(point.error) / point.unit);
            count += 1;
        }
    }
    Ok((count > 0).then(|| total / f64::from(count)))
}

/// The error between the four pixels around `pixel`, unless something there hides `wanted`.
fn error_at(lens: &Lens, points: &[Option<Point>], pixel: Vec2, wanted: Point) -> Option<Vec2> {
    let position = pixel - 0.5;
    let corner = position.floor();
    if !(corner.cmpge(Vec2::ZERO) & (corner + 1.0).cmplt(lens.size.into())).all() {
        return None;
    }
    let (mut true_uv, mut error) = (Vec2::ZERO, Vec2::ZERO);
    for at in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|step| corner + step) {
        let point = points[at.y as usize * lens.size[0] as usize + at.x as usize]
            .filter(|p| p.object == wanted.object)?;
        let weight = (1.0 - (at - position).abs()).element_product();
        true_uv += weight * point.true_uv;
        error += weight * point.error;
    }
    (true_uv.distance(wanted.true_uv) <= 0.5 * wanted.unit).then_some(error)
}
