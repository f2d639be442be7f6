//! The material's normal map, or else the normals of its height.

use serde_json::json;

use super::Map;
use crate::bake;
use crate::project::{Material, Role};
use crate::texture::TexelFormat;

pub const NORMAL: Map = Map {
    inputs: |material| vec![if is_derived(material) { Role::Height } else { Role::Normal }],
    settings: |material| {
        json!(is_derived(material).then_some((material.settings.height_ratio, material.settings.wrap)))
    },
    format: |_| TexelFormat::Rgba8,
    make: |sources| match is_derived(sources.material) {
        true => Ok(bake::derived_normals(sources.height()?, sources.material.settings.wrap)),
        false => sources.texture(Role::Normal),
    },
};

fn is_derived(material: &Material) -> bool {
    !material.sources.contains_key(&Role::Normal)
}
