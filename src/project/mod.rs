//! A project's folders, configuration and materials. Reads names and TOML, never texels.

mod material;

use std::path::PathBuf;

pub use material::{
    Channel, Container, Convention, Encoding, Endian, HeightFrom, Material, Output, RawLayout, Role,
    Settings, Source, Waiver,
};

use crate::diagnostic::Diagnostic;
use crate::texture::HeightFormat;

/// Folders given on the command line. They win over `relievo.toml`.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub assets: Option<PathBuf>,
    pub baked: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub root: PathBuf,
    pub assets: PathBuf,
    pub baked: PathBuf,
    pub scenarios: PathBuf,
    pub snapshots: PathBuf,
    pub atlases: Vec<Atlas>,
}

/// An `[[atlas]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Atlas {
    pub name: String,
    /// Names or globs.
    pub materials: Vec<String>,
    /// Always holds `Role::Height`; may add `Role::Normal` and `Role::Albedo`.
    pub maps: Vec<Role>,
    pub format: HeightFormat,
    pub container: Container,
    pub levels: u32,
    pub max_size: usize,
    pub entry_size: Option<usize>,
    /// Degrees.
    pub max_angle: f64,
}

/// Everything found under the assets folder, sorted by name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub materials: Vec<Material>,
    /// Materials that exist but cannot be used as they stand. Their last good bake stays.
    pub broken: Vec<(String, Diagnostic)>,
    /// Images that belong to no material, relative to the assets folder.
    pub unmatched: Vec<String>,
}
