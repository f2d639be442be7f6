//! Everything on the GPU that outlives a frame.

use std::sync::Arc;

use super::cache::Cache;
use super::geometry::{Displacer, Field, Geometry, VertexFade, WorldShift};
use super::gpu::Gpu;
use super::maps::{Maps, Recipe, Slot};
use super::parameters::{LoadedMaps, floats};
use super::pipelines::Pipelines;
use super::plan::Plan;
use super::targets::{CANVAS_FORMATS, Canvas, OWNER_FORMAT, ShadowMap};
use crate::diagnostic::Result;
use crate::plane::Wrap;
use crate::scenario::scene::{DisplacedNormals, Filter};

const MEGABYTE: usize = 1 << 20;

pub struct Resources {
    pub gpu: Gpu,
    pub pipelines: Pipelines,
    pub maps: Maps,
    /// Finished references, by the hash of all that they show. Neighbouring cases often share one.
    pub references: Cache<blake3::Hash, Canvas>,
    geometries: Cache<String, Geometry>,
    /// The queue runs frames in order, so all of one size can draw into the same canvas and shadow map.
    canvases: Cache<[u32; 2], Canvas>,
    shadow_maps: Cache<u32, ShadowMap>,
}

impl Resources {
    pub fn new(gpu: Gpu) -> Self {
        Self {
            pipelines: Pipelines::new(&gpu),
            maps: Maps::new(&gpu),
            references: Cache::new(128 * MEGABYTE, 8),
            geometries: Cache::new(256 * MEGABYTE, 128),
            canvases: Cache::new(128 * MEGABYTE, 4),
            shadow_maps: Cache::new(128 * MEGABYTE, 4),
            gpu,
        }
    }

    /// After the GPU has refused something, since anything made meanwhile may be invalid.
    pub fn forget(&self) {
        self.maps.clear();
        self.references.clear();
        self.geometries.clear();
        self.canvases.clear();
        self.shadow_maps.clear();
    }

    pub fn canvas(&self, size: [u32; 2]) -> Result<Arc<Canvas>> {
        self.canvases.get_or_make(&size, || Ok(Canvas::new(&self.gpu, size, CANVAS_FORMATS)))
    }

    pub fn shadow_map(&self, side: u32) -> Result<Arc<ShadowMap>> {
        self.shadow_maps.get_or_make(&side, || Ok(ShadowMap::new(&self.gpu, [side; 2], [OWNER_FORMAT])))
    }

    pub fn load_maps(&self, plan: &Plan<'_>) -> Result<LoadedMaps> {
        plan.maps.iter().map(|(&slot, recipe)| Ok((slot, self.maps.get(&self.gpu, recipe)?))).collect()
    }

    /// The mesh, and a key that changes whenever it does.
    pub fn geometry(
        &self,
        plan: &Plan<'_>,
        maps: &LoadedMaps,
        fade: Option<VertexFade>,
    ) -> Result<(Arc<Geometry>, String)> {
        let mut key = plan.blueprint.key();
        if plan.blueprint.displaced {
            let recipes = plan.maps.get(&Slot::Height).into_iter().chain(plan.world_offset.iter().flatten());
            let recipes: Vec<_> = recipes.map(Recipe::key).collect();
            key += &format!("{:?}", (plan.part.surface, plan.relief_depth(1.0), plan.wrap, recipes, fade));
        }
        let geometry = self.geometries.get_or_make(&key, || {
            let triangles = plan.blueprint.build()?;
            let displacer = self.displacer(plan, maps, triangles.tile_width, fade)?;
            Ok(Geometry::new(&self.gpu, triangles, displacer))
        })?;
        Ok((geometry, key))
    }

    fn displacer(
        &self,
        plan: &Plan<'_>,
        maps: &LoadedMaps,
        tile_width: f32,
        fade: Option<VertexFade>,
    ) -> Result<Option<Displacer>> {
        let Some(height) = maps.get(&Slot::Height).filter(|_| plan.blueprint.displaced) else {
            return Ok(None);
        };
        let surface = plan.part.surface;
        let keys = &surface.displacement;
        let world_shift = match (&keys.world_offset, &plan.world_offset) {
            (Some(world), Some([red, green])) => {
                let field = |recipe| -> Result<Field> {
                    Ok(Field {
                        texels: self.maps.get(&self.gpu, recipe)?.finest(),
                        tiling: floats(world.tiling.axes()).into(),
                        offset: floats(world.offset).into(),
                        wrap: [Wrap::Repeat; 2],
                        nearest: false,
                    })
                };
                let origin = (!world.per_vertex).then(|| floats(plan.part.mesh.position).into());
                Some(WorldShift {
                    channels: [field(red)?, field(green)?],
                    magnitude: world.magnitude as f32,
                    origin,
                })
            }
            _ => None,
        };
        let (tiling, offset, filter) = plan.sampling(&surface.maps.height);
        let (magnitude, intensity) = (plan.magnitude(tile_width), surface.intensity as f32);
        let bias = keys.bias.map_or(-magnitude * plan.profile.reference_plane as f32, |bias| bias as f32);
        Ok(Some(Displacer {
            fade,
            height: Field {
                texels: height.finest(),
                tiling: tiling.into(),
                offset: offset.into(),
                wrap: plan.wrap,
                nearest: filter == Filter::Nearest,
            },
            magnitude: magnitude * intensity,
            bias: bias * intensity,
            world_shift,
            weld: keys.weld,
            rebuild_normals: keys.normals == DisplacedNormals::Rebuilt,
        }))
    }
}
