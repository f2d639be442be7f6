//! One render of one scene: its loaded objects, and the passes that draw them.

use std::sync::Arc;

use bytemuck::bytes_of;
use wgpu::BindingResource;

use super::Inputs;
use super::geometry::{Bounds, Geometry, VertexFade};
use super::maps::Slot;
use super::parameters::{LoadedMaps, linear};
use super::pipelines::{Pass, PipelineKey};
use super::plan::{Plan, Side, needs_shadow_map};
use super::resources::Resources;
use super::targets::{Canvas, ShadowMap, UNCOVERED};
use super::uniforms::{self, Lens, Stage};
use crate::diagnostic::Result;
use crate::scenario::Scene;
use crate::scenario::scene::Shape;

pub struct Draw {
    pub parameters: uniforms::Surface,
    pub maps: LoadedMaps,
    pub geometry: Arc<Geometry>,
    pub paint: PipelineKey,
    caster: PipelineKey,
    order: i32,
}

pub struct Shot {
    pub stage: Stage,
    /// In the scene's order, the main object first.
    pub draws: Vec<Draw>,
    pub notes: Vec<String>,
    /// Equal for two shots only if they give the same pixels.
    pub identity: blake3::Hash,
    shadow_side: Option<u32>,
    background: [f32; 4],
}

impl Shot {
    pub fn load(resources: &Resources, inputs: &Inputs<'_>, scene: &Scene, side: Side) -> Result<Self> {
        let plans = Plan::all(inputs, scene, side)?;
        let shadow = scene.shadow.as_ref().filter(|_| needs_shadow_map(scene, &plans));
        let (mut draws, mut notes, mut identity) = (Vec::new(), Vec::new(), blake3::Hasher::new());
        let framed = scene.mesh.shape != Shape::Plane || scene.mesh.file.is_some();
        for (id, plan) in (1..).zip(&plans) {
            let maps = resources.load_maps(plan)?;
            let fade = plan.part.surface.fade.as_ref().filter(|_| plan.blueprint.displaced).map(|fade| {
                let subject = plans[0].blueprint.build()?.bounds();
                let camera = Lens::camera(&scene.camera, scene.size, subject, framed, subject);
                Result::Ok(VertexFade { camera, start: fade.start as f32, range: fade.range as f32 })
            });
            let (geometry, geometry_key) = resources.geometry(plan, &maps, fade.transpose()?)?;
            notes.extend(
                plan.notes.iter().chain(&geometry.notes).cloned().chain(coarseness_notes(plan, &maps)),
            );
            let draw = Draw {
                parameters: plan.parameters(id, &maps, geometry.tile_width),
                paint: plan.paint_key(scene, shadow.is_some()),
                caster: plan.caster_key(scene),
                order: plan.part.surface.order,
                maps,
                geometry,
            };
            let map_keys: Vec<_> = plan.maps.iter().map(|(slot, recipe)| (slot, recipe.key())).collect();
            identity.update(
                format!("{:?}", (geometry_key, map_keys, draw.paint, draw.caster, draw.order)).as_bytes(),
            );
            identity.update(bytes_of(&draw.parameters));
            draws.push(draw);
        }

        // Depth offsets put the surface up to the relief's depth, times their scale, off the mesh.
        let bounds = Bounds::around(draws.iter().flat_map(|draw| {
            let reach = draw.parameters.depth * draw.parameters.pdo.max(1.0) + 1e-3;
            [draw.geometry.bounds.min - reach, draw.geometry.bounds.max + reach]
        }));
        let lens = Lens::camera(&scene.camera, scene.size, draws[0].geometry.rest_bounds, framed, bounds);
        let sun_keys = scene.shadow.clone().unwrap_or_default();
        let stage = Stage {
            lens,
            sun: Lens::sun(&scene.light, sun_keys.size, &lens, bounds),
            intensity: scene.light.intensity as f32,
            ambient: scene.light.ambient as f32,
            shadow_bias: sun_keys.bias as f32,
            view: scene.view as u32,
        };
        let background: [f32; 4] = linear(scene.background).extend(1.0).into();
        let identity = identity.update(bytes_of(&stage)).update(bytes_of(&background)).finalize();
        Ok(Self { stage, draws, notes, identity, shadow_side: shadow.map(|shadow| shadow.size), background })
    }

    pub fn draw(
        &self,
        resources: &Resources,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
    ) -> Result<()> {
        let mut bound: Vec<_> = self.draws.iter().map(|draw| (draw, bind_surface(resources, draw))).collect();
        // Opaque objects first; translucent ones of the same order from far to near.
        let sort_key = |draw: &Draw| {
            let translucent = draw.paint.pass == Pass::Translucent;
            let nearness = -draw.geometry.bounds.centre().dot(self.stage.lens.forward);
            (translucent, draw.order, if translucent { nearness } else { 0.0 })
        };
        bound.sort_by(|a, b| sort_key(a.0).partial_cmp(&sort_key(b.0)).unwrap_or(std::cmp::Ordering::Equal));
        let record = |mut pass: wgpu::RenderPass<'_>,
                      stage: Stage,
                      shadow: &ShadowMap,
                      key: fn(&Draw) -> PipelineKey| {
            pass.set_bind_group(0, &bind_stage(resources, stage, shadow), &[]);
            for (draw, surface) in &bound {
                pass.set_pipeline(&resources.pipelines.surface(&resources.gpu, key(draw)));
                pass.set_bind_group(1, surface, &[]);
                pass.draw(0..draw.geometry.corner_count(), 0..1);
            }
        };

        // A pass that reads no shadow map must still have one bound.
        let mut shadow = resources.shadow_map(1)?;
        if let Some(side) = self.shadow_side {
            let target = resources.shadow_map(side)?;
            let from_sun = Stage { lens: self.stage.sun, ..self.stage };
            record(target.begin(encoder, [[0.0; 4]]), from_sun, &shadow, |draw| draw.caster);
            shadow = target;
        }
        let clears = [self.background, [UNCOVERED; 4], [0.0; 4]];
        record(canvas.begin(encoder, clears), self.stage, &shadow, |draw| draw.paint);
        Ok(())
    }
}

fn coarseness_notes<'a>(plan: &'a Plan<'_>, maps: &'a LoadedMaps) -> impl Iterator<Item = String> + 'a {
    maps.iter().filter(|(slot, map)| map.dropped_levels > 0 && **slot != Slot::Pyramid).map(|(slot, map)| {
        format!(
            "the {} map of `{}` is too large for this adapter, so it renders from the coarser mip {} ({}×{})",
            format!("{slot:?}").to_lowercase(),
            plan.part.material.unwrap_or("a prop"),
            map.dropped_levels,
            map.texture.width,
            map.texture.height,
        )
    })
}

fn bind_stage(resources: &Resources, stage: Stage, shadow: &ShadowMap) -> wgpu::BindGroup {
    let uniform = resources.gpu.parameters(&stage);
    let [depth, owner] = [&shadow.depth, &shadow.colors[0]].map(BindingResource::TextureView);
    resources.gpu.bind(&resources.pipelines.stage_layout, [uniform.as_entire_binding(), depth, owner])
}

fn bind_surface(resources: &Resources, draw: &Draw) -> wgpu::BindGroup {
    let uniform = resources.gpu.parameters(&draw.parameters);
    let mut views = [&resources.maps.white; Slot::COUNT];
    for (&slot, map) in &draw.maps {
        views[slot as usize] = &map.view;
    }
    let buffers =
        [&uniform, &draw.geometry.vertices, &draw.geometry.indices].map(wgpu::Buffer::as_entire_binding);
    let all = buffers.into_iter().chain(views.map(BindingResource::TextureView));
    resources.gpu.bind(&resources.pipelines.surface_layout, all)
}
