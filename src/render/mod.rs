//! Renders a scene beside its exact reference and measures the difference. The only module that knows wgpu.
//!
//! A scene's objects become `Plan`s, which name what they need; `Resources` loads and caches that; a `Shot`
//! draws it. Each case is two shots, its own and its `reference`, which `measure` compares on the GPU.

mod cache;
mod geometry;
mod gpu;
mod lens;
mod maps;
mod measure;
mod parameters;
mod pipelines;
mod plan;
mod profile;
mod readback;
mod reference;
mod resources;
mod shader;
mod shot;
mod swim;
mod targets;
#[cfg(test)]
mod tests;
mod uniforms;
mod warm_up;

use std::sync::Arc;

use gpu::Gpu;
pub use gpu::adapters;
use measure::Measured;
use plan::Side;
pub use profile::effective;
use readback::Readback;
use resources::Resources;
use shot::Shot;
use swim::Sighting;
use targets::{CANVAS_FORMATS, Canvas, UNCOVERED};

use crate::diagnostic::Result;
use crate::plane::{Picture, Plane};
use crate::project::{Catalog, Project};
use crate::scenario::{Metric, Metrics, Scene};
use crate::store::Manifest;

/// Where a scene's materials, atlases and files are found.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub project: &'a Project,
    pub catalog: &'a Catalog,
    pub manifest: &'a Manifest,
}

/// Results that cost extra.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wants {
    pub exact: bool,
    pub hits: bool,
    /// Three more renders of both the case and its reference.
    pub swim: bool,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub picture: Picture,
    pub exact: Option<Picture>,
    /// The UV where each pixel's ray meets the mesh, and the UV that was sampled. NaN where uncovered.
    pub hits: Option<Plane<[f32; 4]>>,
    pub metrics: Metrics,
    /// Where the render is not what the scenario asked for, and why.
    pub notes: Vec<String>,
}

/// A frame in flight. Dropping it abandons the result.
pub struct Pending {
    submission: Option<wgpu::SubmissionIndex>,
    size: [usize; 2],
    measured: Measured,
    hits: Option<Readback>,
    sightings: Vec<Sighting>,
    /// Those known before rendering.
    metrics: Metrics,
    has_shadows: bool,
    notes: Vec<String>,
}

pub struct Renderer {
    resources: Resources,
}

impl Renderer {
    /// Opens the best adapter whose name or backend contains `adapter`.
    pub fn open(adapter: Option<&str>) -> Result<Self> {
        Ok(Self { resources: Resources::new(Gpu::open(adapter)?) })
    }

    pub fn adapter(&self) -> &str {
        &self.resources.gpu.label
    }

    /// A lost renderer fails every frame; open another.
    pub fn is_lost(&self) -> bool {
        self.resources.gpu.is_lost()
    }

    #[cfg(test)]
    pub fn lose(&self) {
        self.resources.gpu.device.destroy();
        let _ = self.resources.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    /// Starts a frame. Several can be in flight.
    pub fn submit(&mut self, inputs: &Inputs<'_>, scene: &Scene, wants: Wants) -> Result<Pending> {
        self.resources.gpu.check()?;
        let load = |scene: &Scene| -> Result<[Shot; 2]> {
            let case = Shot::load(&self.resources, inputs, scene, Side::Case)?;
            Ok([
                case,
                Shot::load(&self.resources, inputs, &reference::reference_scene(scene)?, Side::Reference)?,
            ])
        };
        let shots = load(scene)?;
        let moves = swim::moves(&scene.camera).into_iter().filter(|_| wants.swim);
        let moved =
            moves.map(|camera| load(&Scene { camera, ..scene.clone() })).collect::<Result<Vec<_>>>()?;
        // A reference is cached as soon as it is recorded, so it must not outlive a failed submission.
        self.record(scene, &shots, &moved, wants).inspect_err(|_| self.resources.forget())
    }

    /// Waits for a frame.
    pub fn finish(&mut self, pending: Pending) -> Result<Frame> {
        let Pending {
            submission,
            size: [width, height],
            measured,
            hits,
            sightings,
            mut metrics,
            has_shadows,
            mut notes,
        } = pending;
        readback::wait(&self.resources.gpu, submission).inspect_err(|_| self.resources.forget())?;
        metrics.extend(measure::pixel_metrics(&measured.tallies.read()?));
        metrics.extend(swim::swim(sightings)?.map(|swim| (Metric::Swim, swim)));
        metrics
            .retain(|metric, _| has_shadows || !matches!(metric, Metric::FalseShadow | Metric::MissedShadow));
        if !metrics.contains_key(&Metric::UvError) {
            notes.push("no pixel shows the surface in both the case and its reference, so its hits cannot be measured".into());
        }
        let picture = |readback: Readback| readback.read().map(|pixels| Plane::new(width, height, pixels));
        let hits = hits.map(Readback::read::<[f32; 4]>).transpose()?.map(|hits| {
            Plane::new(width, height, hits).map(|hit| if hit[0] == UNCOVERED { [f32::NAN; 4] } else { hit })
        });
        Ok(Frame {
            picture: picture(measured.picture)?,
            exact: measured.exact.map(picture).transpose()?,
            hits,
            metrics,
            notes,
        })
    }

    fn record(&self, scene: &Scene, shots: &[Shot; 2], moved: &[[Shot; 2]], wants: Wants) -> Result<Pending> {
        let gpu = &self.resources.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut sightings = Vec::new();
        let [canvas, exact] = self.draw(&mut encoder, shots, scene.size)?;
        let measured =
            measure::measure(&self.resources, &mut encoder, shots.each_ref(), [&canvas, &exact], wants.exact);
        let hits = wants.hits.then(|| Readback::of_texture(gpu, &mut encoder, canvas.hits()));
        sightings
            .extend(wants.swim.then(|| Sighting::record(gpu, &mut encoder, &shots[1], [&canvas, &exact])));
        for shots in moved {
            let [canvas, exact] = self.draw(&mut encoder, shots, scene.size)?;
            sightings.push(Sighting::record(gpu, &mut encoder, &shots[1], [&canvas, &exact]));
        }
        let submission = gpu.queue.submit([encoder.finish()]);
        gpu.check()?;
        let mut metrics = measure::asset_metrics(&shots[0], &shots[1]);
        metrics.retain(|&metric, _| scene.produces(metric));
        Ok(Pending {
            submission,
            size: scene.size.map(|side| side as usize),
            measured,
            hits,
            sightings,
            metrics,
            has_shadows: scene.has_shadows(),
            notes: shots[0].notes.clone(),
        })
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        [case, reference]: &[Shot; 2],
        size: [u32; 2],
    ) -> Result<[Arc<Canvas>; 2]> {
        let canvas = self.resources.canvas(size)?;
        case.draw(&self.resources, encoder, &canvas)?;
        let exact = self.resources.references.get_or_make(&reference.identity, || {
            let exact = Canvas::new(&self.resources.gpu, size, CANVAS_FORMATS);
            reference.draw(&self.resources, encoder, &exact).map(|()| exact)
        })?;
        Ok([canvas, exact])
    }
}
