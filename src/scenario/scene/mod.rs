//! Everything that decides one case's picture. Doc comments here become the editor's tooltips, and the
//! loader enforces the ranges that are declared for the schema.

mod check;
mod choices;
mod displacement;
mod maps;
mod mesh;
mod shader;
mod shading;
mod stage;
mod surface;

use std::path::{Path, PathBuf};

pub use choices::{Alpha, Cull, Guard, MipChoice, Mistake, Normals, Technique, TranslucentPolicy};
pub use displacement::{DisplacedNormals, Displacement, UvDisplacement};
pub use maps::{Filter, MapSampling, Maps, Scale};
pub use mesh::{Mesh, Shape};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use shader::{Language, ShaderValue, UserShader, White};
pub use shading::{Detail, DetailAlbedo, Layer, NormalBlend, Projected, Triplanar};
use smart_default::SmartDefault;
pub use stage::{Camera, Caster, Light, Reference, ReferenceRay, Shadow, Space, View};
pub use surface::{CaptureFiles, HeightRatio, Surface};

use super::Metric;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    /// A material's name, or a glob that runs the scenario on every match.
    #[default("*")]
    pub material: String,
    /// The picture's width and height, in pixels.
    #[schemars(inner(range(min = 1, max = 4096)))]
    #[default([256, 256])]
    pub size: [u32; 2],
    /// What the picture shows. Of the metrics, only `color_error` depends on it.
    #[default(View::Shaded)]
    pub view: View,
    /// sRGB, from 0 to 1.
    #[schemars(inner(range(min = 0.0, max = 1.0)))]
    #[default([0.11, 0.12, 0.15])]
    pub background: [f64; 3],
    pub mesh: Mesh,
    pub camera: Camera,
    pub light: Light,
    pub surface: Surface,
    /// Present: a shadow map is rendered, fitted to the view.
    pub shadow: Option<Shadow>,
    /// Further objects: props, and other instances of a material.
    #[schemars(length(max = 64))]
    pub objects: Vec<Object>,
    pub reference: Reference,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    /// A material's name, or "same" for the case's own. Left out: a plain prop of `surface.color`.
    pub material: Option<String>,
    pub mesh: Mesh,
    pub surface: Surface,
}

/// One object of a scene, the main one included.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub material: Option<&'a str>,
    pub mesh: &'a Mesh,
    pub surface: &'a Surface,
}

impl Scene {
    /// The main object, then the others.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let main = Part { material: Some(&self.material), mesh: &self.mesh, surface: &self.surface };
        std::iter::once(main).chain(self.objects.iter().map(|object| Part {
            material:
                object.material.as_deref().map(|name| if name == "same" { &self.material } else { name }),
            mesh: &object.mesh,
            surface: &object.surface,
        }))
    }

    /// Everything under the assets folder that the picture depends on: names of materials, and paths of
    /// files that are read directly.
    pub fn assets(&self) -> impl Iterator<Item = &str> {
        self.parts().flat_map(|part| {
            [part.material, part.mesh.file.as_deref()]
                .into_iter()
                .flatten()
                .chain(part.surface.borrowed_maps())
        })
    }

    /// The files that the picture depends on and that are named from the project's folder, which is `root`.
    pub fn project_files(&self, root: &Path) -> Vec<PathBuf> {
        let screenshots = self.capture().into_iter().flat_map(|files| files.images.iter().chain(&files.flat));
        let shaders = self.shaders().flat_map(|shader| crate::shader::files(root, shader));
        screenshots.map(|name| root.join(name)).chain(shaders).collect()
    }

    pub fn shaders(&self) -> impl Iterator<Item = &UserShader> {
        let surfaces = self.parts().map(|part| part.surface);
        surfaces.filter(|surface| surface.technique == Technique::Shader).flat_map(|surface| &surface.shader)
    }

    /// The atlases that the picture depends on.
    pub fn atlases(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|part| part.surface.atlas.as_deref())
    }

    pub fn capture(&self) -> Option<&CaptureFiles> {
        self.surface.capture.as_ref().filter(|_| self.surface.technique == Technique::Capture)
    }

    pub fn produces(&self, metric: Metric) -> bool {
        self.lacks(metric).is_none()
    }

    /// What the scene would need in order to produce `metric`.
    pub fn lacks(&self, metric: Metric) -> Option<&'static str> {
        use Metric::*;
        let is_displaced = self.parts().any(|part| part.surface.technique == Technique::Displace);
        match metric {
            FalseShadow | MissedShadow if !self.has_shadows() => {
                Some("a [shadow] table or `surface.shadow_steps`")
            }
            Gap if !is_displaced => Some("a surface with `technique = \"displace\"`"),
            FittedHeightRatio | FittedReferencePlane | ViewAngle if self.capture().is_none() => {
                Some("`technique = \"capture\"`")
            }
            NanRate if self.shaders().next().is_none() => Some("`technique = \"shader\"`"),
            Samples | Swim if self.capture().is_some() => Some("a technique other than `capture`"),
            _ => None,
        }
    }

    pub fn has_shadows(&self) -> bool {
        self.shadow.is_some() || self.parts().any(|part| part.surface.shadow_steps > 0)
    }
}
