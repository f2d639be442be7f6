//! What one object of a scene needs from the GPU: its maps, its mesh and its pipelines. Loads nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Inputs;
use super::geometry::Blueprint;
use super::maps::{Misreading, Recipe, Slot};
use super::pipelines::{Features, Pass, PipelineKey};
use super::profile::{Profile, Trace};
use crate::diagnostic::{Diagnostic, Result};
use crate::plane::Wrap;
use crate::project::{Channel, Material, Output, Role};
use crate::scenario::Scene;
use crate::scenario::scene::{
    Alpha, Caster, DisplacedNormals, MipChoice, Mistake, Normals, Part, Projected, Surface, Technique,
    TranslucentPolicy, View,
};
use crate::store::MaterialRecord;
use crate::text::likely;
use crate::texture::HeightFormat;

/// Which of a case's two renders is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Case,
    Reference,
}

pub struct Plan<'a> {
    pub part: Part<'a>,
    /// `None` for a plain prop.
    pub record: Option<&'a Arc<MaterialRecord>>,
    pub profile: Profile,
    pub wrap: [Wrap; 2],
    pub maps: BTreeMap<Slot, Recipe>,
    /// The red and green that shift a displaced height by world position.
    pub world_offset: Option<[Recipe; 2]>,
    /// Scale and offset from the tile to its atlas entry.
    pub entry: Option<[f64; 4]>,
    pub gloss_is_roughness: bool,
    /// `Map` only where there is one.
    pub normals: Normals,
    pub alpha: Alpha,
    pub shadow_steps: u32,
    pub blueprint: Blueprint,
    pub notes: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn all(inputs: &Inputs<'a>, scene: &'a Scene, side: Side) -> Result<Vec<Self>> {
        scene.parts().map(|part| Self::new(inputs, part, side)).collect()
    }

    fn new(inputs: &Inputs<'a>, part: Part<'a>, side: Side) -> Result<Self> {
        let surface = part.surface;
        let baked = part.material.map(|name| baked_material(inputs, name)).transpose()?;
        let record = baked.map(|(_, record)| record);
        let own_wrap = record.map_or([Wrap::Repeat; 2], |record| record.wrap);
        let masks =
            surface.alpha == Alpha::Translucent && surface.translucent_policy == TranslucentPolicy::Masked;
        let mut plan = Self {
            part,
            record,
            profile: Profile::of(surface),
            wrap: surface.wrap.map_or(own_wrap, |wrap| [wrap; 2]),
            maps: BTreeMap::new(),
            world_offset: None,
            entry: None,
            gloss_is_roughness: false,
            normals: Normals::Mesh,
            alpha: if masks { Alpha::Masked } else { surface.alpha },
            shadow_steps: if baked.is_some() { surface.shadow_steps } else { 0 },
            blueprint: Blueprint {
                mesh: part.mesh.clone(),
                file: part.mesh.file.as_ref().map(|file| inputs.project.asset(file)),
                wrap: own_wrap,
                tile_aspect: record.map_or(1.0, |record| record.size[0] as f32 / record.size[1] as f32),
                textured: baked.is_some(),
                displaced: surface.technique == Technique::Displace,
            },
            notes: Vec::new(),
        };
        match baked {
            Some((material, record)) => {
                plan.keep_budget();
                plan.note_idle_keys();
                plan.add_height(inputs, material, record, side)?;
                plan.add_own_maps(material, record);
            }
            None => plan.profile.trace = Trace::Flat,
        }
        plan.add_borrowed_maps(inputs)?;
        Ok(plan)
    }

    /// These are no errors, since a sweep over techniques shares its keys.
    fn note_idle_keys(&mut self) {
        let surface = self.part.surface;
        if !self.profile.mips && surface.mip_choice != MipChoice::Unshifted {
            self.notes
                .push("the height is read at level 0, so `mip_choice` needs `mips = true` to move it".into());
        }
    }

    fn keep_budget(&mut self) {
        let surface = self.part.surface;
        let worst = self.profile.worst_fetches(surface);
        let Some(budget) = surface.fetch_budget.filter(|&budget| worst.is_none_or(|worst| worst > budget))
        else {
            return;
        };
        let cost = worst.map_or("any number of".into(), |worst| worst.to_string());
        let outcome = if self.profile.trace == Trace::Flat { "no self-shadow" } else { "a one-fetch offset" };
        let technique = surface.technique;
        self.notes.push(format!(
            "{technique} can take {cost} fetches, over the budget of {budget}, so it falls back to {outcome}"
        ));
        self.shadow_steps = 0;
        if self.profile.trace != Trace::Flat {
            self.profile.trace = Trace::Offset;
        }
    }

    fn add_height(
        &mut self,
        inputs: &Inputs<'_>,
        material: &Material,
        record: &MaterialRecord,
        side: Side,
    ) -> Result<()> {
        let surface = self.part.surface;
        let baked = baked_height(inputs, &material.name, record)?;
        let precise = || match record.format {
            HeightFormat::R16 | HeightFormat::R32f => baked.clone(),
            _ => Recipe::source_height(material, record),
        };
        let mut height = match (side, surface.format) {
            (Side::Reference, _) => precise(),
            (Side::Case, Some(format)) if format != record.format => precise().reformatted(format),
            (Side::Case, _) => baked.clone(),
        };
        if let Some(atlas) = &surface.atlas {
            let (page, entry) = atlas_entry(inputs, atlas, &material.name)?;
            if self.profile.trace == Trace::Exact || self.blueprint.displaced {
                self.notes
                    .push(format!("{} reads the material's own height, not the atlas", surface.technique));
            } else {
                (height, self.entry) = (page, Some(entry));
            }
        }
        height = match surface.mistake {
            Mistake::SrgbHeight => height.misread(Misreading::Srgb),
            Mistake::InvertedHeight => height.misread(Misreading::Inverted),
            _ => height,
        };
        if self.profile.trace == Trace::Exact || side == Side::Reference {
            self.maps.insert(Slot::Pyramid, height.clone().pyramid(self.wrap));
        }
        self.maps.insert(Slot::Height, height);
        Ok(())
    }

    fn add_own_maps(&mut self, material: &Material, record: &MaterialRecord) {
        let surface = self.part.surface;
        let rebuilt = self.blueprint.displaced && surface.displacement.normals == DisplacedNormals::Rebuilt;
        self.normals = match surface.normals.unwrap_or(if rebuilt { Normals::Mesh } else { Normals::Map }) {
            Normals::Map if !material.sources.contains_key(&Role::Normal) => Normals::Height,
            normals => normals,
        };
        self.gloss_is_roughness = material.sources.contains_key(&Role::Roughness);
        let wanted = [
            (Slot::Normal, Role::Normal, self.normals == Normals::Map),
            (Slot::Albedo, Role::Albedo, true),
            (Slot::Gloss, if self.gloss_is_roughness { Role::Roughness } else { Role::Smoothness }, true),
            (Slot::Metallic, Role::Metallic, true),
            (Slot::Occlusion, Role::Occlusion, true),
            (Slot::Opacity, Role::Opacity, self.alpha != Alpha::Opaque),
            (Slot::Emissive, Role::Emissive, true),
        ];
        for (slot, role, _) in wanted.into_iter().filter(|wanted| wanted.2) {
            self.maps.extend(Recipe::map(material, Some(record), role).map(|recipe| (slot, recipe)));
        }
    }

    fn add_borrowed_maps(&mut self, inputs: &Inputs<'_>) -> Result<()> {
        let Surface { detail, uv_displacement, displacement, .. } = self.part.surface;
        let red_and_green = |name: &str| -> Result<[Recipe; 2]> {
            let channel = |channel| Recipe::borrowed_channel(inputs, name, Role::Normal, channel);
            Ok([channel(Channel::R)?, channel(Channel::G)?])
        };
        if let Some(detail) = detail {
            let maps = [
                (Slot::DetailNormal, &detail.normal, Role::Normal),
                (Slot::DetailAlbedo, &detail.albedo, Role::Albedo),
            ];
            for (slot, name, role) in maps {
                if let Some(name) = name {
                    self.maps.insert(slot, Recipe::borrowed(inputs, name, role)?);
                }
            }
            if let Some(name) = &detail.mask {
                let mask = match inputs.manifest.materials.get(name) {
                    Some(record) => baked_height(inputs, name, record)?,
                    None => Recipe::borrowed_channel(inputs, name, Role::Height, detail.mask_channel)?,
                };
                self.maps.insert(Slot::DetailMask, mask);
            }
        }
        if let Some(flow) = uv_displacement {
            self.maps.extend([Slot::FlowU, Slot::FlowV].into_iter().zip(red_and_green(&flow.map)?));
        }
        let world_offset = displacement.world_offset.as_ref().filter(|_| self.blueprint.displaced);
        self.world_offset = world_offset.map(|offset| red_and_green(&offset.map)).transpose()?;
        Ok(())
    }

    /// Traces its own depth and shadows.
    pub fn is_exact(&self) -> bool {
        self.profile.trace == Trace::Exact
    }

    pub fn paint_key(&self, scene: &Scene, shadow_map: bool) -> PipelineKey {
        let surface = self.part.surface;
        let projected = surface.triplanar.as_ref().map(|triplanar| triplanar.maps);
        let features = Features {
            shadow_map,
            self_shadow: if self.is_exact() { scene.has_shadows() } else { self.shadow_steps > 0 },
            slopes: self.normals == Normals::Height
                || scene.view == View::Height
                || surface.layers != Default::default()
                || surface.detail.as_ref().is_some_and(|detail| detail.slope_mask.is_some()),
            rare_maps: [Slot::Metallic, Slot::Opacity, Slot::Emissive, Slot::FlowU]
                .iter()
                .any(|slot| self.maps.contains_key(slot)),
            detail: surface.detail.is_some(),
            project_maps: projected == Some(Projected::All),
            project_detail: projected.is_some() && surface.detail.is_some(),
            shifted_mips: surface.mip_choice == MipChoice::Shifted && !self.is_exact(),
        };
        let pass = if self.alpha == Alpha::Translucent { Pass::Translucent } else { Pass::Opaque };
        PipelineKey { pass, trace: self.profile.trace, features, cull: surface.cull }
    }

    pub fn caster_key(&self, scene: &Scene) -> PipelineKey {
        let caster = scene.shadow.as_ref().and_then(|shadow| shadow.caster).unwrap_or(self.profile.caster);
        let paint = self.paint_key(scene, false);
        let rare_maps = self.alpha != Alpha::Opaque || self.maps.contains_key(&Slot::FlowU);
        PipelineKey {
            pass: Pass::Shadow,
            trace: if caster == Caster::Offset || self.is_exact() { self.profile.trace } else { Trace::Flat },
            features: Features {
                rare_maps,
                project_maps: paint.features.project_maps,
                ..Features::default()
            },
            ..paint
        }
    }
}

/// A lone exact surface on a convex mesh traces every shadow that there is.
pub fn needs_shadow_map(scene: &Scene, plans: &[Plan<'_>]) -> bool {
    scene.shadow.is_some() && !matches!(plans, [only] if only.is_exact() && only.blueprint.file.is_none())
}

fn baked_material<'a>(inputs: &Inputs<'a>, name: &str) -> Result<(&'a Material, &'a Arc<MaterialRecord>)> {
    let material = inputs
        .catalog
        .get(name)
        .ok_or_else(|| Diagnostic::new(format!("there is no usable material `{name}`")))?;
    Ok((material, inputs.manifest.materials.get(name).ok_or_else(|| not_baked("material", name))?))
}

fn baked_height(inputs: &Inputs<'_>, name: &str, record: &MaterialRecord) -> Result<Recipe> {
    let output = record.outputs.get(&Output::Height).zip(record.files.get(&Output::Height));
    let (path, file) = output.ok_or_else(|| not_baked("material", name))?;
    Ok(Recipe::baked(inputs.project.baked.join(path), file))
}

/// The page that holds `material`, and the entry's scale and offset on it.
fn atlas_entry(inputs: &Inputs<'_>, name: &str, material: &str) -> Result<(Recipe, [f64; 4])> {
    let declared = || inputs.project.atlases.iter().map(|atlas| atlas.name.as_str());
    if !declared().any(|known| known == name) {
        return Err(Diagnostic::new(format!(
            "`surface.atlas` is `{name}`, but relievo.toml has no such atlas"
        ))
        .with_help(match likely(name, declared()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "add an [[atlas]] table of that name".into(),
        }));
    }
    let atlas = inputs.manifest.atlases.get(name).ok_or_else(|| not_baked("atlas", name))?;
    let entry = atlas.entries.get(material).ok_or_else(|| {
        Diagnostic::new(format!("the atlas `{name}` does not hold `{material}`"))
            .with_help("add it to that [[atlas]] table's `materials` in relievo.toml")
    })?;
    let page = atlas.pages.get(entry.page).and_then(|path| Some((path, atlas.files.get(path)?)));
    let (path, file) = page.ok_or_else(|| not_baked("atlas", name))?;
    let ([sx, sy], [ox, oy]) = (entry.uv_scale, entry.uv_offset);
    Ok((Recipe::baked(inputs.project.baked.join(path), file), [sx, sy, ox, oy]))
}

fn not_baked(kind: &str, name: &str) -> Diagnostic {
    Diagnostic::new(format!("the {kind} `{name}` is not baked")).with_help("run `relievo bake` to see why")
}
