//! A project's folders, configuration and materials. Reads names and TOML, never texels.

mod catalog;
mod config;
mod group;
mod material;
mod material_file;
mod naming;
mod pattern;
mod resolve;
mod rules;
mod scan;
#[cfg(test)]
mod tests;
mod value;

use std::path::{Path, PathBuf};

pub use catalog::Catalog;
pub use config::{Atlas, Engine, Export, ProjectFile};
pub use material::{
    Channel, Container, Convention, Encoding, Endian, HeightFrom, Material, Output, RawLayout, Role,
    Settings, Source,
};
pub use material_file::MaterialFile;
pub use pattern::Pattern;
pub use rules::{Level, Rule};
pub use value::UserPath;

use crate::diagnostic::{Diagnostic, Result};

pub const PROJECT_FILE: &str = "relievo.toml";
/// A folder with an entry of this name holds relievo's outputs, and is never searched for sources.
pub const OUTPUT_MARK: &str = ".relievo";
pub const MATERIAL_SUFFIX: &str = ".material.toml";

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
    /// False while `--assets` puts another folder in their place.
    pub has_own_assets: bool,
    pub baked: PathBuf,
    pub scenarios: PathBuf,
    pub snapshots: PathBuf,
    pub atlases: Vec<Atlas>,
    pub exports: Vec<Export>,
    defaults: MaterialFile,
}

impl Project {
    /// Reads `relievo.toml`, if `root` has one. None of the project's folders need exist yet.
    pub fn open(root: &Path, overrides: &Overrides) -> Result<Self> {
        if !root.is_dir() {
            return Err(Diagnostic::new("there is no such folder")
                .in_file(root)
                .with_help("give -C a project's folder, or start one there with `relievo init`"));
        }
        let file = ProjectFile::read(&root.join(PROJECT_FILE))?;
        let folder = |set: &Option<UserPath>, usual: &str| match set.as_ref().map_or(usual, UserPath::as_str)
        {
            "." => root.to_owned(),
            path => root.join(path),
        };
        let own_assets = folder(&file.paths.assets, "assets");
        let is_own = |given: &PathBuf| given.canonicalize().ok() == own_assets.canonicalize().ok();
        let project = Self {
            root: root.into(),
            has_own_assets: overrides.assets.as_ref().is_none_or(is_own),
            assets: overrides.assets.clone().unwrap_or(own_assets),
            baked: overrides.baked.clone().unwrap_or_else(|| folder(&file.paths.baked, "baked")),
            scenarios: folder(&file.paths.scenarios, "scenarios"),
            snapshots: folder(&file.paths.snapshots, "snapshots"),
            atlases: file.atlases(),
            exports: file.exports(root),
            defaults: file.defaults(),
        };
        for folder in project.output_folders() {
            project.check_output_folder(folder)?;
        }
        Ok(project)
    }

    /// A file that a scenario names by its path under the assets folder.
    pub fn asset(&self, path: &str) -> PathBuf {
        self.assets.join(path.replace('\\', "/"))
    }

    /// Finds every material. Fails only where the assets folder itself cannot be read.
    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::find(self)
    }

    /// The folders that relievo writes to. Where one lies inside the assets folder, it holds no sources.
    pub fn output_folders(&self) -> impl Iterator<Item = &Path> {
        let exports = self.exports.iter().map(|export| export.out.as_path());
        [self.baked.as_path(), self.snapshots.as_path()].into_iter().chain(exports)
    }

    /// Readies a folder for outputs. A new one among the assets is marked, so that they are not read back.
    pub fn reserve(&self, folder: &Path) -> Result<()> {
        self.check_output_folder(folder)?;
        let absolute = std::path::absolute(folder).unwrap_or_default();
        let place = absolute.ancestors().find_map(|existing| dunce::canonicalize(existing).ok());
        match (dunce::canonicalize(&self.assets), place) {
            (Ok(assets), Some(place)) if place.starts_with(&assets) => mark_if_new(folder),
            _ => Ok(()),
        }
    }

    /// Refuses a folder in which an output could replace a source image.
    fn check_output_folder(&self, folder: &Path) -> Result<()> {
        match (dunce::canonicalize(&self.assets), dunce::canonicalize(folder)) {
            (Ok(assets), Ok(output)) if assets == output => {
                Err(Diagnostic::new("this is the assets folder, so outputs cannot go here")
                    .in_file(folder)
                    .with_help("give the outputs a folder of their own"))
            }
            _ => Ok(()),
        }
    }
}

/// A file and, if it is a `.gltf`, the `.bin` of the same name in which exporters put its vertices.
pub fn with_sidecar(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_gltf = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gltf"));
    std::iter::once(file.to_owned()).chain(is_gltf.then(|| file.with_extension("bin")))
}

/// Marks a folder as one of outputs, unless it holds anything already, which could be sources.
pub fn mark_if_new(folder: &Path) -> Result<()> {
    if std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Ok(());
    }
    crate::atomic::write(&folder.join(OUTPUT_MARK), b"relievo looks for no materials in this folder.\n")
}
