//! What one object of a scene needs from the GPU: its maps and its mesh. Loads nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::plane::Wrap;
use crate::project::{Channel, Material, Output, Role};
use crate::render::Inputs;
use crate::render::geometry::MeshSpec;
use crate::render::hits::{CompiledShader, HitSource};
use crate::render::maps::{Misreading, Recipe, Slot};
use crate::render::profile::Profile;
use crate::scenario::Scene;
use crate::scenario::scene::{
    Alpha, DisplacedNormals, MipChoice, Mistake, Normals, Part, Surface, Technique, TranslucentPolicy,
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

pub struct DrawPlan<'a> {
    pub part: Part<'a>,
    /// `None` for a plain prop.
    pub record: Option<&'a Arc<MaterialRecord>>,
    pub profile: Profile,
    /// Once it is loaded.
    pub user_shader: Option<Arc<CompiledShader>>,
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
    pub mesh_spec: MeshSpec,
    pub notes: Vec<String>,
}

impl<'a> DrawPlan<'a> {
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
            user_shader: None,
            wrap: surface.wrap.map_or(own_wrap, |wrap| [wrap; 2]),
            maps: BTreeMap::new(),
            world_offset: None,
            entry: None,
            gloss_is_roughness: false,
            normals: Normals::Mesh,
            alpha: if masks { Alpha::Masked } else { surface.alpha },
            shadow_steps: if baked.is_some() { surface.shadow_steps } else { 0 },
            mesh_spec: MeshSpec {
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
            None => plan.profile.hit_source = HitSource::FLAT,
        }
        plan.add_borrowed_maps(inputs)?;
        Ok(plan)
    }

    /// These are no errors, since a sweep over techniques shares its keys.
    fn note_idle_keys(&mut self) {
        let surface = self.part.surface;
        let is_shader = self.profile.hit_source == HitSource::SHADER;
        if is_shader
            && (surface.guard.is_some() || surface.stretch_aware.is_some() || surface.refine_steps.is_some())
        {
            self.notes
                .push("`guard`, `stretch_aware` and `refine_steps` do not reach your own shader".into());
        }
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
        let outcome =
            if self.profile.hit_source == HitSource::FLAT { "no self-shadow" } else { "a one-fetch offset" };
        let technique = surface.technique;
        self.notes.push(format!(
            "{technique} can take {cost} fetches, over the budget of {budget}, so it falls back to {outcome}"
        ));
        self.shadow_steps = 0;
        if self.profile.hit_source != HitSource::FLAT {
            self.profile.hit_source = HitSource::OFFSET;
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
            if self.is_exact() || self.mesh_spec.displaced {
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
        if self.is_exact() || side == Side::Reference {
            self.maps.insert(Slot::Pyramid, height.clone().pyramid(self.wrap));
        }
        self.maps.insert(Slot::Height, height);
        Ok(())
    }

    fn add_own_maps(&mut self, material: &Material, record: &MaterialRecord) {
        let surface = self.part.surface;
        let rebuilt = self.mesh_spec.displaced && surface.displacement.normals == DisplacedNormals::Rebuilt;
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
        let world_offset = displacement.world_offset.as_ref().filter(|_| self.mesh_spec.displaced);
        self.world_offset = world_offset.map(|offset| red_and_green(&offset.map)).transpose()?;
        Ok(())
    }

    pub fn name(&self) -> &str {
        self.part.material.unwrap_or("a prop")
    }

    /// Traces its own depth and shadows.
    pub fn is_exact(&self) -> bool {
        self.profile.hit_source.is_exact()
    }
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
