//! The table of the maps that can be baked. A new one is a file here and a row below.

mod albedo;
mod height;
mod normal;

use std::cell::OnceCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bake::{Height, fit};
use crate::diagnostic::Result;
use crate::prepare;
use crate::project::{Material, Role, Settings};
use crate::source::Header;
use crate::texture::{TexelFormat, Texture};

macro_rules! table {
    ($(#[$channels:meta] $output:ident => $map:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[derive(strum::Display, strum::EnumString)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        pub enum Output {
            $(#[$channels] $output,)*
        }

        impl Output {
            pub fn map(self) -> &'static Map {
                match self {
                    $(Self::$output => &$map,)*
                }
            }
        }
    };
}

table! {
    /// The height, in red.
    Height => height::HEIGHT,
    /// The least height that filtering can return within each texel, in red.
    Min => height::MIN,
    /// The greatest height that filtering can return within each texel, in red.
    Max => height::MAX,
    /// A unit vector in red, green and blue, in OpenGL convention.
    Normal => normal::NORMAL,
    /// sRGB colour, and linear alpha.
    Albedo => albedo::ALBEDO,
}

pub struct Map {
    /// The sources that it reads, where `Role::Height` is the height whatever that is taken from. With none,
    /// the material has no such map.
    pub inputs: fn(&Material) -> Vec<Role>,
    /// What else is in its cache key, beside its inputs and the settings by which they are read.
    pub settings: fn(&Material) -> serde_json::Value,
    pub format: fn(&Settings) -> TexelFormat,
    pub make: fn(&Sources) -> Result<Texture>,
}

impl Output {
    /// The baked form of the map that atlases know by this role.
    pub fn of(role: Role) -> Self {
        role.key().parse().expect("an atlas holds only maps that can be baked")
    }

    pub fn inputs(self, material: &Material) -> Vec<Role> {
        (self.map().inputs)(material)
    }
}

/// A material, whose height is read once however many maps need it.
pub struct Sources<'a> {
    pub material: &'a Material,
    height: OnceCell<Result<Height>>,
}

impl<'a> Sources<'a> {
    pub fn of(material: &'a Material) -> Self {
        Self { material, height: OnceCell::new() }
    }

    pub fn height(&self) -> Result<&Height> {
        self.height.get_or_init(|| prepare::height(self.material)).as_ref().map_err(Clone::clone)
    }

    /// The chain of a source that is among the map's inputs.
    pub fn texture(&self, role: Role) -> Result<Texture> {
        Ok(prepare::texture(self.material, role)?.expect("the material has each of a map's inputs"))
    }
}

/// Whether any of `outputs` needs the height whole. Its own chain can be made from passing rows.
pub fn hold_height(material: &Material, outputs: &[Output]) -> bool {
    outputs.iter().any(|&output| output != Output::Height && output.inputs(material).contains(&Role::Height))
}

/// About the most bytes that making `outputs` holds at once. `height` is the header of the height's source.
pub fn peak_memory(material: &Material, height: Header, outputs: &[Output]) -> usize {
    let settings = &material.settings;
    let of_input = |output: Output, role| {
        let chain =
            |size| (output.map().format)(settings).level_bytes(fit(size, settings.max_size), 0) / 3 * 4;
        match material.sources.get(&role).filter(|_| role != Role::Height) {
            Some(source) => prepare::open(material, role, source)
                .map_or(0, |image| image.header.decoding_bytes() + chain(image.header.size)),
            None if output == Output::Height => 0,
            // The chain, and as much again to work in.
            None => 2 * chain(height.size),
        }
    };
    let made = outputs
        .iter()
        .map(|&output| output.inputs(material).into_iter().map(|role| of_input(output, role)).sum());
    let is_held = hold_height(material, outputs) || !prepare::can_stream(settings, height);
    let held = if is_held { prepare::held_bytes(settings, height) } else { 0 };
    height.decoding_bytes() + held + made.max().unwrap_or(0)
}
