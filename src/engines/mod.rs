//! All that relievo knows of each engine, in a file for each: its shaders, their units and ranges, and its export.

mod babylon;
mod bevy;
mod godot;
mod playcanvas;
mod shader;
mod unity;
mod unreal;
mod user;

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use shader::{EngineShader, Setting};
pub use user::user_shader;

use crate::export::Bundle;

pub const ENGINES: &[Engine] =
    &[unreal::ENGINE, unity::ENGINE, godot::ENGINE, bevy::ENGINE, babylon::ENGINE, playcanvas::ENGINE];

#[derive(Clone, Copy, Debug)]
pub struct Engine {
    pub name: &'static str,
    pub shaders: &'static [EngineShader],
    /// Adds a material's files, and what to enter in the engine.
    pub export: fn(&mut Bundle<'_>),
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
