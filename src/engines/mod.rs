//! All that relievo knows of each engine, in a file for each: its shaders, their units and ranges, and its export.

mod babylon;
mod bevy;
mod cone;
mod gltf;
mod godot;
mod playcanvas;
mod shader;
mod unity;
mod unreal;
mod user;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

pub use cone::{CONE, POM};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use shader::{EngineShader, Setting};
pub use user::user_shader;

use crate::export::{Bundle, Surface};
use crate::project::Output;

pub const ENGINES: &[Engine] = &[
    unreal::ENGINE,
    unity::ENGINE,
    godot::ENGINE,
    bevy::ENGINE,
    babylon::ENGINE,
    playcanvas::ENGINE,
    gltf::ENGINE,
];

#[derive(Clone, Copy, Debug)]
pub struct Engine {
    pub name: &'static str,
    pub shaders: &'static [EngineShader],
    /// Adds one map of a material or of an atlas's page, with its import settings.
    pub texture: fn(&mut Bundle<'_>, Output),
    /// Adds the engine's own material, once its maps are there.
    pub material: for<'a> fn(&mut Bundle<'a>, Surface<'a>),
    /// Adds what these materials and atlases have in common.
    pub shared: fn(&mut Bundle<'_>, &[&Bundle<'_>]),
    /// Adds what every file needs beside it.
    pub finish: fn(&mut Bundle<'_>),
}

impl Engine {
    /// Its marches whose step counts can be set.
    pub fn tunable(self) -> Vec<&'static EngineShader> {
        self.shaders.iter().filter(|shader| shader.most_steps().is_some()).collect()
    }
}

/// By the name of their table under a material's `[steps]`.
pub fn tunable() -> BTreeMap<&'static str, Vec<&'static EngineShader>> {
    let engines = ENGINES.iter().map(|engine| (engine.name, engine.tunable()));
    engines.filter(|(_, marches)| !marches.is_empty()).chain([(CONE.name, vec![&CONE])]).collect()
}

/// Leaves out the keys of maps that a material lacks.
pub fn drop_nulls(value: &mut serde_json::Value) {
    if let Some(object) = value.as_object_mut() {
        object.retain(|_, value| !value.is_null());
        object.values_mut().for_each(drop_nulls);
    }
}

/// Reads the one of `all` that is displayed as the text given.
pub fn by_name<'de, D: Deserializer<'de>, T: Copy + ToString>(
    deserializer: D,
    all: &[T],
) -> Result<T, D::Error> {
    let word = String::deserialize(deserializer)?;
    let names: Vec<_> = all.iter().map(T::to_string).collect();
    let unknown = || {
        serde::de::Error::custom(format!("unknown value `{word}`, expected one of `{}`", names.join("`, `")))
    };
    names.iter().position(|name| *name == word).map(|index| all[index]).ok_or_else(unknown)
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Serialize for Engine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Engine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        by_name(deserializer, ENGINES)
    }
}

impl JsonSchema for Engine {
    fn schema_name() -> Cow<'static, str> {
        "Engine".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Vec::from_iter(ENGINES.iter().map(|engine| engine.name)) })
    }
}

impl clap::ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        ENGINES
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_in_each_engines_own_unit_and_syntax() {
        for (technique, parameter, value) in [
            ("godot-deep", "heightmap_scale", "3"),
            ("unity-hdrp", "Amplitude", "6 (cm)"),
            ("unity-hdrp", "Primitive Width", "0.5 (m)"),
            ("unity-hdrp", "Minimum Steps", "5"),
            ("bevy-relief", "parallax_depth_scale", "0.03"),
            ("bevy-relief", "max_parallax_layer_count", "15.0"),
        ] {
            let shader =
                ENGINES.iter().flat_map(|engine| engine.shaders).find(|shader| shader.name == technique);
            let found = shader.unwrap().setting(15).parameters(0.03, [2.0, 0.5]);
            assert!(found.contains(&(parameter, value.into())), "{found:?}");
        }
    }
}
