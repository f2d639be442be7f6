//! A project's folders, configuration and materials. Reads names and TOML, never texels.

mod catalog;
mod config;
mod group;
mod material;
mod material_file;
mod naming;
mod neighbours;
mod pattern;
mod resolve;
mod rules;
mod scan;
#[cfg(test)]
mod tests;
mod value;

use std::path::{Path, PathBuf};

pub use catalog::Catalog;
pub use config::{Atlas, Export, ProjectFile};
pub use material::{
    Channel, Container, Convention, Encoding, Endian, HeightFrom, Material, Output, RawLayout, Role,
    Settings, Source,
};
pub use material_file::MaterialFile;
pub use pattern::Pattern;
pub use rules::{Level, Rule};
use scan::sources_in;
pub use value::UserPath;
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Result};
use crate::ownership::Consent;
use crate::paths::{expand_home, resolve};

pub const PROJECT_FILE: &str = "relievo.toml";
/// A folder with an entry of this name holds relievo's outputs, and is never searched for sources.
pub const OUTPUT_MARK: &str = ".relievo";
pub const MATERIAL_SUFFIX: &str = ".material.toml";

/// What the command line says. Its folders win over those of `relievo.toml`.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub assets: Option<PathBuf>,
    pub baked: Option<PathBuf>,
    pub consent: Consent,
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
    pub consent: Consent,
    defaults: MaterialFile,
    ignore: Vec<Pattern>,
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
            path => root.join(expand_home(path.as_ref())),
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
            consent: overrides.consent,
            defaults: file.defaults(),
            ignore: file
                .paths
                .ignore
                .iter()
                .map(|glob| Pattern::new(glob.trim_end_matches('/')))
                .collect::<Result<_>>()?,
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

    /// Readies a folder for outputs. One among the assets is marked, so that they are not read back.
    pub fn reserve(&self, folder: &Path) -> Result<()> {
        self.check_output_folder(folder)?;
        let is_unmarked =
            !folder.join(OUTPUT_MARK).exists() && sources_in(folder, usize::MAX).next().is_none();
        if is_unmarked && self.searches(&resolve(folder)) {
            crate::atomic::write(
                &folder.join(OUTPUT_MARK),
                b"relievo looks for no materials in this folder.\n",
            )?;
        }
        Ok(())
    }

    /// Refuses a folder in which an output could replace or hide a source or a snapshot.
    fn check_output_folder(&self, folder: &Path) -> Result<()> {
        let (place, snapshots) = (resolve(folder), resolve(&self.snapshots));
        let is_snapshots = std::ptr::eq(folder, self.snapshots.as_path());
        let is_marked = [OUTPUT_MARK, ".relievo-export.json"].iter().any(|mark| place.join(mark).exists());
        // Snapshots are images too, but lie in a scenario's folder.
        let source = || sources_in(&place, if is_snapshots { 1 } else { usize::MAX }).next();
        let fault = if place == resolve(&self.assets) {
            "this is the assets folder".into()
        } else if !is_snapshots
            && place.starts_with(&snapshots)
            && !resolve(&self.root).starts_with(&snapshots)
        {
            "this folder is for snapshots".into()
        } else if !is_marked
            && let Some(source) = source()
            && self.searches(&place)
        {
            format!(
                "this folder holds sources, such as {}",
                source.strip_prefix(&place).unwrap_or(&source).display()
            )
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(format!("{fault}, so outputs cannot go here"))
            .in_file(folder)
            .with_help("give the outputs a folder of their own"))
    }

    /// Whether the search for materials comes to `place`, a resolved path, directly or through a link.
    fn searches(&self, place: &Path) -> bool {
        let entries = WalkDir::new(&self.assets).follow_links(true).into_iter().flatten();
        let mut tops = entries.filter(|entry| entry.depth() == 0 || entry.path_is_symlink());
        let is_under_a_mark = |top: &Path| {
            let mut above =
                place.ancestors().skip(1).take_while(|above| above.starts_with(top) && *above != top);
            above.any(|above| above.join(OUTPUT_MARK).exists())
        };
        tops.any(|top| {
            Some(resolve(top.path())).is_some_and(|top| place.starts_with(&top) && !is_under_a_mark(&top))
        })
    }
}

impl Catalog {
    /// Whether the material exists, usable or not, so that what was made from it must stay.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some() || self.is_broken(name)
    }

    pub fn is_empty(&self) -> bool {
        self.materials.is_empty() && self.broken.is_empty()
    }
}

/// A file and, if it is a `.gltf`, the `.bin` of the same name in which exporters put its vertices.
pub fn with_sidecar(file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_gltf = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gltf"));
    std::iter::once(file.to_owned()).chain(is_gltf.then(|| file.with_extension("bin")))
}
