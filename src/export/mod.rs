//! Textures and settings in the form that each engine reads correctly.

mod encode;
mod godot;
mod ledger;
mod sheet;

use std::io::Write;

pub use ledger::open_ledger;
use serde::Serialize;
pub use sheet::{accepted_ratio, number, out_of_range};

use crate::diagnostic::Result;
use crate::hash::{hash_bytes, hash_of};
use crate::ownership::{Draft, Ledger};
use crate::project::{Container, Engine, Material, Role};
use crate::scenario::scene::Technique;
use crate::store::MaterialRecord;
use crate::texture::HeightFormat;

/// Part of every file's key. Raise it with any change that alters an exported byte.
const VERSION: u32 = 1;

/// One file of a material's export, not yet made.
pub struct Planned {
    /// From the export's folder, with `/`.
    pub path: String,
    /// Changes whenever the file's bytes would.
    pub key: String,
    /// The key that a version 1 ledger has for the same sources and settings.
    pub first_key: String,
    content: Content,
}

enum Content {
    Texture(Map, Form),
    Text(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
enum Map {
    Height(HeightFormat),
    /// `1 − h`.
    Depth(HeightFormat),
    NormalOpenGl,
    NormalDirectX,
    Albedo,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
enum Form {
    /// Level 0 alone. A height has 16 bits.
    Png,
    /// As `Png`, with a height repeated in red, green and blue.
    PngInEveryChannel,
    /// The whole mip chain.
    Chain(Container),
}

/// The names of a material's textures, without their folder.
struct Names {
    height: String,
    normal: String,
    albedo: Option<String>,
}

/// The files that `engine` needs for a baked material. The last is its settings.
pub fn plan(engine: Engine, material: &Material, record: &MaterialRecord) -> Vec<Planned> {
    let ktx2 = Form::Chain(Container::Ktx2);
    let (height, height_form, normal, form) = match engine {
        Engine::Unreal => (Map::Height(HeightFormat::R16), Form::Png, Map::NormalDirectX, Form::Png),
        // Its Standard and URP shaders read green, which a one-channel texture leaves at zero.
        Engine::Unity => {
            (Map::Height(HeightFormat::R16), Form::PngInEveryChannel, Map::NormalOpenGl, Form::Png)
        }
        // Its PNG importer cuts 16 bits to 8.
        Engine::Godot => {
            let format =
                if record.format == HeightFormat::R32f { HeightFormat::R32f } else { HeightFormat::R16f };
            (Map::Height(format), Form::Chain(Container::Dds), Map::NormalOpenGl, Form::Png)
        }
        Engine::Bevy => (Map::Depth(bevy_format(record)), ktx2, Map::NormalOpenGl, ktx2),
    };
    let mut files =
        vec![texture(material, record, height, height_form), texture(material, record, normal, form)];
    if material.sources.contains_key(&Role::Albedo) {
        files.push(texture(material, record, Map::Albedo, form));
    }
    let name = |file: &Planned| file.path.rsplit('/').next().unwrap_or_default().to_owned();
    let names = Names { height: name(&files[0]), normal: name(&files[1]), albedo: files.get(2).map(name) };
    if engine == Engine::Godot {
        files.push(text(format!("{}.tres", material.name), godot::resource(&names, record)));
    }
    let settings =
        sheet::settings(engine, &names, record, material.settings.tile_size, &warnings(engine, record));
    files.push(text(format!("{}.settings.txt", material.name), settings));
    files
}

fn bevy_format(record: &MaterialRecord) -> HeightFormat {
    match record.format {
        // wgpu takes a compressed texture only in whole blocks.
        HeightFormat::Bc4 if record.size.iter().all(|side| side % 4 == 0) => HeightFormat::Bc4,
        HeightFormat::R16f => HeightFormat::R16f,
        _ => HeightFormat::R16,
    }
}

/// Where `engine` cannot load the export, or cannot show the material as it is.
pub fn warnings(engine: Engine, record: &MaterialRecord) -> Vec<String> {
    let [width, height] = record.size;
    let mut warnings = Vec::new();
    if width.max(height) > 16384 {
        warnings.push(format!(
            "{width}×{height} is over the 16384 texels a side that engines load; set `max_size`"
        ));
    }
    match engine {
        Engine::Unreal => {}
        Engine::Unity => warnings.extend(out_of_range(Technique::UnityStandard, record.height_ratio)),
        Engine::Godot => {
            warnings.extend(out_of_range(Technique::GodotDeep, record.height_ratio));
            // It rounded each mip's size up, where the format rounds down.
            if !(width.is_power_of_two() && height.is_power_of_two()) {
                warnings.push(format!("Godot before 4.5 cannot load a {width}×{height} DDS with mips: its sides must be powers of two"));
            }
            if record.wrap[0] != record.wrap[1] {
                warnings
                    .push("Godot has one wrap mode for both axes, so the material repeats along both".into());
            }
        }
        Engine::Bevy if bevy_format(record) == HeightFormat::R16 => {
            if record.format == HeightFormat::Bc4 {
                warnings.push(format!(
                    "BC4 needs sides that are multiples of 4, so the {width}×{height} depth map is R16"
                ));
            }
            warnings.push("R16Unorm does not load on the web (WebGL 2 or WebGPU); for a web build set `format = \"r16f\"`".into());
        }
        Engine::Bevy => {}
    }
    warnings
}

fn texture(material: &Material, record: &MaterialRecord, map: Map, form: Form) -> Planned {
    let height = [Role::Height, material.settings.height_from.role()];
    let (suffix, made_from): (_, &[Role]) = match map {
        Map::Height(_) => ("height", &height),
        Map::Depth(_) => ("depth", &height),
        Map::Albedo => ("albedo", &[Role::Albedo]),
        _ if material.sources.contains_key(&Role::Normal) => ("normal", &[Role::Normal]),
        _ => ("normal", &height),
    };
    let extension = match form {
        Form::Chain(container) => crate::store::container::extension(container),
        Form::Png | Form::PngInEveryChannel => "png",
    };
    let sources: Vec<_> = made_from.iter().map(|role| record.source_hashes.get(role)).collect();
    let role = match map {
        Map::Height(_) | Map::Depth(_) => Role::Height,
        Map::NormalOpenGl | Map::NormalDirectX => Role::Normal,
        Map::Albedo => Role::Albedo,
    };
    Planned {
        path: format!("{}_{suffix}.{extension}", material.name),
        key: hash_of(&(VERSION, map, form, record.texel_key(role))),
        first_key: hash_of(&(1, "0.1.0+1", map, form, sources, &record.settings_hash)),
        content: Content::Texture(map, form),
    }
}

fn text(path: String, text: String) -> Planned {
    let key = hash_bytes(text.as_bytes());
    Planned { path, first_key: key.clone(), key, content: Content::Text(text) }
}

impl Planned {
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Texture(..) => None,
        }
    }

    /// Makes the file from the material's sources.
    pub fn draft(&self, material: &Material, ledger: &Ledger) -> Result<Draft> {
        match &self.content {
            Content::Text(text) => ledger.draft(&self.path, |file| file.write_all(text.as_bytes())),
            Content::Texture(map, form) => {
                let texture = encode::texture(material, *map)?;
                ledger.draft(&self.path, |file| encode::write(file, &texture, *form))
            }
        }
    }
}
