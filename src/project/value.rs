//! Values that are checked as they are read, so that the TOML reader can name their line.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::material::Role;
use crate::plane::Wrap;
use crate::toml_file::BACKSLASH_HELP;

/// A path as typed on any system, held with `/`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct UserPath(String);

impl UserPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for UserPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.is_empty() {
            Err("this path is empty".into())
        } else if text.chars().any(char::is_control) {
            // TOML reads the `\b` of "maps\brick.png" as a backspace.
            Err(format!("a backslash in {text:?} was read as an escape; {BACKSLASH_HELP}"))
        } else {
            Ok(Self(text.replace('\\', "/")))
        }
    }
}

/// One wrap mode for both axes, or one for u and one for v.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wraps(pub [Wrap; 2]);

impl<'de> Deserialize<'de> for Wraps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        let axis = |value: &toml::Value| value.clone().try_into::<Wrap>().ok();
        let axes = match value.as_array().map(Vec::as_slice) {
            Some([u, v]) => axis(u).zip(axis(v)),
            _ => axis(&value).map(|both| (both, both)),
        };
        axes.map(|(u, v)| Self([u, v])).ok_or_else(|| {
            D::Error::custom(format!(
                "`wrap` is {value}, but must be \"repeat\", \"clamp\", or one of them for each axis, as in \
                 [\"repeat\", \"clamp\"]"
            ))
        })
    }
}

impl JsonSchema for Wraps {
    fn schema_name() -> Cow<'static, str> {
        "Wraps".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Wrap>(), generator.subschema_for::<[Wrap; 2]>()] })
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "`layer` takes a layer's name, or a table such as { height = \"Z\", normal = \"N\" }"
)]
pub enum Layers {
    OfHeight(String),
    ByRole(BTreeMap<Role, String>),
}

/// The value that marks a void. It is often `nan`, which here equals itself.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct NoData(pub f64);

impl PartialEq for NoData {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_bits() == other.0.to_bits()
    }
}

/// As text, since JSON has neither NaN nor infinity.
impl Serialize for NoData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Reads a number that must lie in `least..=most`, which NaN does not.
pub fn within<'de, D, T>(deserializer: D, key: &str, least: T, most: T) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + PartialOrd + Display,
{
    let value = T::deserialize(deserializer)?;
    if value >= least && value <= most {
        Ok(Some(value))
    } else {
        Err(D::Error::custom(format!("`{key}` is {value}, but must be from {least} to {most}")))
    }
}

/// Reads exactly two values. A plain `[T; 2]` would ignore a third.
pub fn pair<'de, D, T>(deserializer: D, key: &str) -> Result<[T; 2], D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    <[T; 2]>::try_from(Vec::deserialize(deserializer)?)
        .map_err(|values| D::Error::custom(format!("`{key}` takes two numbers, not {}", values.len())))
}
