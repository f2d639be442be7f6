//! The pass that compares a case with its reference, and the metrics that its sums give.

use bytemuck::Zeroable;
use wgpu::{BindingResource, BufferUsages};

use super::maps::Slot;
use super::readback::Readback;
use super::resources::Resources;
use super::shader::STRIP;
use super::shot::Shot;
use super::targets::Canvas;
use super::uniforms::{Survey, Tally};
use crate::scenario::{Metric, Metrics};

pub struct Measured {
    pub tallies: Readback,
    pub picture: Readback,
    pub exact: Option<Readback>,
}

/// Each pair is the case's, then the reference's.
pub fn measure(
    resources: &Resources,
    encoder: &mut wgpu::CommandEncoder,
    [case, reference]: [&Shot; 2],
    canvases: [&Canvas; 2],
    wants_exact: bool,
) -> Measured {
    let gpu = &resources.gpu;
    let mut survey = Survey { view: case.stage.view, wants_exact: wants_exact.into(), ..Zeroable::zeroed() };
    for draw in &reference.draws {
        survey.texels_per_uv[draw.parameters.id as usize][..2]
            .copy_from_slice(&draw.parameters.texels_per_uv);
    }
    let [width, height] = canvases[0].size;
    let strips = height.div_ceil(STRIP);
    let pixels = (width * height) as usize;
    let [tallies, picture, exact] = [
        (width * strips) as usize * size_of::<Tally>(),
        4 * pixels,
        4 * if wants_exact { pixels } else { 1 },
    ]
    .map(|size| gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
    let survey = gpu.parameters(&survey);
    let buffers = [&survey, &tallies, &picture, &exact].map(wgpu::Buffer::as_entire_binding);
    let views = canvases.into_iter().flat_map(|canvas| &canvas.colors).map(BindingResource::TextureView);

    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(resources.pipelines.measure(gpu));
    pass.set_bind_group(
        0,
        &gpu.bind(&resources.pipelines.measure_layout, buffers.into_iter().chain(views)),
        &[],
    );
    pass.dispatch_workgroups(width.div_ceil(STRIP), strips, 1);
    drop(pass);
    Measured {
        tallies: Readback::of_buffer(gpu, encoder, &tallies),
        picture: Readback::of_buffer(gpu, encoder, &picture),
        exact: wants_exact.then(|| Readback::of_buffer(gpu, encoder, &exact)),
    }
}

/// A mean over no pixels is left out, so that no expectation can pass on it.
pub fn pixel_metrics(tallies: &[Tally]) -> Metrics {
    type Field = fn(&Tally) -> f32;
    let (covered, shared): (Field, Field) = (|t| t.covered, |t| t.shared_pixels);
    let means: [(Metric, Field, Field); 10] = [
        (Metric::UvError, |t| t.uv_error, shared),
        (Metric::MissRate, |t| t.misses, shared),
        (Metric::Samples, |t| t.fetches, shared),
        (Metric::MapOffset, |t| t.map_offset, shared),
        (Metric::NormalError, |t| t.normal_error, shared),
        (Metric::DepthError, |t| t.depth_error, shared),
        (Metric::FalseShadow, |t| t.false_shadow, shared),
        (Metric::MissedShadow, |t| t.missed_shadow, shared),
        (Metric::OcclusionError, |t| t.wrong_object, covered),
        (Metric::ColorError, |t| t.color_error, covered),
    ];
    let sum = |field: Field| tallies.iter().map(|tally| f64::from(field(tally))).sum::<f64>();
    let means = means.into_iter().map(|(metric, total, count)| (metric, sum(total) / sum(count)));
    means.filter(|(_, mean)| mean.is_finite()).collect()
}

/// The metrics that follow from the meshes and maps alone.
pub fn asset_metrics(case: &Shot, reference: &Shot) -> Metrics {
    let seams = case.draws.iter().zip(&reference.draws).flat_map(|(seen, truth)| {
        let steps = truth.maps.get(&Slot::Pyramid).map_or([0.0; 2], |pyramid| pyramid.seams);
        [0, 1].map(|axis| steps[axis] * seen.parameters.albedo.repeats[axis])
    });
    let gaps = case.draws.iter().map(|draw| draw.geometry.gap);
    Metrics::from([
        (Metric::SeamStep, seams.fold(0.0, f32::max).into()),
        (Metric::Gap, gaps.fold(0.0, f32::max).into()),
    ])
}
