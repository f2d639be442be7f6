//! The material's colour, filtered in linear light.

use super::Map;
use crate::project::Role;
use crate::texture::TexelFormat;

pub const ALBEDO: Map = Map {
    inputs: |material| Vec::from_iter(material.sources.contains_key(&Role::Albedo).then_some(Role::Albedo)),
    settings: |_| serde_json::Value::Null,
    format: |_| TexelFormat::Rgba8Srgb,
    make: |sources| sources.texture(Role::Albedo),
};
