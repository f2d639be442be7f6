//! Rules that span several keys.

use super::{Alpha, MipChoice, Part, Projected, Scene, Shape, Technique};

/// Keys that cannot hold together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The dotted key to blame, such as `surface.min_steps` or `objects.0.mesh.file`.
    pub key: String,
    pub message: String,
}

impl Scene {
    pub fn check(&self) -> Result<(), Conflict> {
        for (index, part) in self.parts().enumerate() {
            if let Some((key, message)) = conflict(part) {
                let key = if index == 0 { key.into() } else { format!("objects.{}.{key}", index - 1) };
                return Err(Conflict { key, message: message.into() });
            }
        }
        Ok(())
    }
}

fn conflict(Part { material, mesh, surface }: Part<'_>) -> Option<(&'static str, &'static str)> {
    let projects_all = surface.triplanar.as_ref().is_some_and(|t| t.maps == Projected::All);
    let rules = [
        (
            matches!((surface.min_steps, surface.max_steps), (Some(min), Some(max)) if min > max),
            "surface.min_steps",
            "`min_steps` is more than `max_steps`",
        ),
        (
            mesh.file.is_some() && mesh.shape != Shape::Plane,
            "mesh.file",
            "a mesh has a `shape` or a `file`, not both",
        ),
        (
            mesh.file.is_some() && (mesh.subdivisions.is_some() || mesh.mirror),
            "mesh.file",
            "`subdivisions` and `mirror` apply to the built-in shapes only",
        ),
        (
            projects_all && surface.technique != Technique::Flat,
            "surface.triplanar",
            "triplanar maps have no UVs to shift: set `technique = \"flat\"`, or `maps = \"detail\"`",
        ),
        (
            surface.triplanar.is_some() && !projects_all && surface.detail.is_none(),
            "surface.triplanar.maps",
            "there is no [surface.detail] to project",
        ),
        (
            surface.detail.as_ref().is_some_and(|d| d.normal.is_none() && d.albedo.is_none()),
            "surface.detail",
            "a detail needs a `normal` or an `albedo` map",
        ),
        (
            surface.detail.as_ref().is_some_and(|d| d.mask.is_some() && d.slope_mask.is_some()),
            "surface.detail.slope_mask",
            "a detail has a `mask` or a `slope_mask`, not both",
        ),
        (
            surface.atlas.is_some() && surface.format.is_some(),
            "surface.format",
            "an atlas page has the format of its [[atlas]] table",
        ),
        (
            surface.mip_level > 0.0 && surface.mip_choice != MipChoice::Fixed,
            "surface.mip_level",
            "`mip_level` needs `mip_choice = \"fixed\"`",
        ),
        (
            surface.opacity < 1.0 && surface.alpha == Alpha::Opaque,
            "surface.opacity",
            "`opacity` needs `alpha = \"masked\"` or `\"translucent\"`",
        ),
        (
            material.is_none() && (surface.atlas.is_some() || surface.technique == Technique::Displace),
            "surface",
            "an object with no `material` has no height",
        ),
    ];
    rules.into_iter().find(|rule| rule.0).map(|(_, key, message)| (key, message))
}
