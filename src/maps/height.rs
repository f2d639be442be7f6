//! The height, and its bounds for ray marchers.

use serde_json::json;

use super::{Map, Sources};
use crate::bake::{self, Bound};
use crate::diagnostic::Result;
use crate::project::{Material, Role};
use crate::texture::{TexelFormat, Texture};

pub const HEIGHT: Map = Map {
    inputs: |_| vec![Role::Height],
    // The cache's entry holds the ratio that `normalize` leaves.
    settings: |Material { settings, .. }| {
        json!((settings.format, settings.normalize.then_some(settings.height_ratio)))
    },
    format: |settings| TexelFormat::Grey(settings.format),
    make: |sources| sources.texture(Role::Height),
};

pub const MIN: Map = Map {
    settings: |material| json!((material.settings.format, material.settings.wrap)),
    format: |settings| TexelFormat::Grey(bake::bound_format(settings.format)),
    make: |sources| bounds(sources, Bound::Min),
    ..HEIGHT
};

pub const MAX: Map = Map { make: |sources| bounds(sources, Bound::Max), ..MIN };

fn bounds(sources: &Sources, bound: Bound) -> Result<Texture> {
    let settings = &sources.material.settings;
    Ok(bake::bound_chain(sources.height()?, settings.format, settings.wrap, bound))
}
