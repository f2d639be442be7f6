//! Textures and settings in the form that each engine reads correctly.

mod encode;
mod ledger;

use std::io::Write;

pub use ledger::open_ledger;
use serde::Serialize;

use crate::diagnostic::Result;
use crate::engines::{Engine, EngineShader};
use crate::hash::{hash_bytes, hash_of};
use crate::ownership::{Draft, Ledger};
use crate::plane::Wrap;
use crate::project::{Container, Material, Role};
use crate::store::MaterialRecord;
use crate::text::printable;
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
pub enum Map {
    Height(HeightFormat),
    /// `1 − h`.
    Depth(HeightFormat),
    NormalOpenGl,
    NormalDirectX,
    /// Red and green are both the opposite of OpenGL's, and the height is in alpha.
    ReversedNormalAndHeight,
    Albedo,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Form {
    /// Level 0 alone. A height is R8 or R16.
    Png,
    /// As `Png`, with a height repeated in red, green and blue.
    PngInEveryChannel,
    /// The whole mip chain.
    Chain(Container),
}

/// One material's export, as an engine puts it together.
pub struct Bundle<'a> {
    pub material: &'a Material,
    pub record: &'a MaterialRecord,
    /// The last, once it is whole, is the sheet.
    pub files: Vec<Planned>,
    /// What to enter in the engine, a section at a time.
    sheet: Vec<String>,
    /// Where the engine cannot load the export, or cannot show the material as it is.
    pub warnings: Vec<String>,
}

impl<'a> Bundle<'a> {
    pub fn new(engine: Engine, material: &'a Material, record: &'a MaterialRecord) -> Self {
        let mut bundle =
            Self { material, record, files: Vec::new(), sheet: Vec::new(), warnings: Vec::new() };
        if let [width, height] = record.size
            && width.max(height) > 16384
        {
            bundle.warn(format!(
                "{width}×{height} is over the 16384 texels a side that engines load; set `max_size`"
            ));
        }
        (engine.export)(&mut bundle);
        if !bundle.warnings.is_empty() {
            bundle.section("Warnings", &bundle.warnings.clone());
        }
        bundle.text("settings.txt", bundle.sheet.join("\n"));
        bundle
    }

    /// Returns the file's name, without its folder.
    pub fn texture(&mut self, map: Map, form: Form, import_settings: &[&str]) -> String {
        let file = texture(self.material, self.record, map, form);
        let name = file.path.rsplit('/').next().unwrap_or_default().to_owned();
        self.files.push(file);
        self.section(&name, import_settings);
        name
    }

    pub fn albedo(&mut self, form: Form, import_settings: &[&str]) -> Option<String> {
        self.material
            .sources
            .contains_key(&Role::Albedo)
            .then(|| self.texture(Map::Albedo, form, import_settings))
    }

    pub fn text(&mut self, extension: &str, text: String) {
        let (path, key) = (format!("{}.{extension}", self.material.name), hash_bytes(text.as_bytes()));
        self.files.push(Planned { path, first_key: key.clone(), key, content: Content::Text(text) });
    }

    pub fn section(&mut self, title: &str, lines: &[impl AsRef<str>]) {
        let lines: String = lines.iter().map(|line| format!("  {}\n", line.as_ref())).collect();
        self.sheet.push(format!("{}\n{lines}", printable(title)));
    }

    /// A section with the shader's parameters at its default steps, and then `more`.
    pub fn shader(&mut self, title: &str, shader: &'static EngineShader, more: &[&str]) {
        let ratio = self.record.height_ratio;
        let parameters = shader.setting(shader.profile.max_steps).parameters(ratio, self.tile());
        let lines = parameters.iter().map(|(name, value)| format!("{name}: {value}"));
        self.section(title, &Vec::from_iter(lines.chain(more.iter().map(ToString::to_string))));
        self.warnings.extend(shader.range_warning(ratio));
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// A tile's size along u and along v, in metres.
    pub fn tile(&self) -> [f64; 2] {
        self.record
            .size
            .map(|side| self.material.settings.tile_size * side as f64 / self.record.size[0] as f64)
    }

    /// The engine's word for the wrap along u and along v.
    pub fn wraps<T: Copy>(&self, repeat: T, clamp: T) -> [T; 2] {
        self.record.wrap.map(|wrap| if wrap == Wrap::Repeat { repeat } else { clamp })
    }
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
        Map::NormalOpenGl | Map::NormalDirectX | Map::ReversedNormalAndHeight => Role::Normal,
        Map::Albedo => Role::Albedo,
    };
    Planned {
        path: format!("{}_{suffix}.{extension}", material.name),
        key: match map {
            Map::ReversedNormalAndHeight => {
                hash_of(&(VERSION, map, form, [role, Role::Height].map(|role| record.texel_key(role))))
            }
            _ => hash_of(&(VERSION, map, form, record.texel_key(role))),
        },
        first_key: hash_of(&(1, "0.1.0+1", map, form, sources, &record.settings_hash)),
        content: Content::Texture(map, form),
    }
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
