//! Every material of a project, and whatever could not be made into one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::group::{Group, Groups, Member};
use super::material::{Material, Role};
use super::naming::Kind;
use super::pattern::Pattern;
use super::resolve::{self, Declaration, join};
use super::scan::{self, FolderListing};
use super::{MATERIAL_SUFFIX, Project, naming};
use crate::diagnostic::{Diagnostic, Result};
use crate::text::likely;

/// The material made of bare names such as `height.png` in the assets folder itself.
const ROOT_MATERIAL: &str = "material";

/// Everything found under the assets folder, sorted by name.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub materials: Vec<Material>,
    /// Materials that exist but cannot be used as they stand, and folders that cannot be read.
    /// Their last good bake stays.
    pub broken: Vec<(String, Diagnostic)>,
    /// Images that belong to no material, relative to the assets folder.
    pub unmatched: Vec<String>,
    /// A warning for each other file that is not used, with the reason.
    pub unused: Vec<Diagnostic>,
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<&Material> {
        let index = self.materials.binary_search_by(|material| material.name.as_str().cmp(name)).ok()?;
        Some(&self.materials[index])
    }

    /// Whether the material exists, usable or not, so that what was made from it must stay.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some() || self.is_broken(name)
    }

    pub fn is_empty(&self) -> bool {
        self.materials.is_empty() && self.broken.is_empty()
    }

    /// Of the materials and of the broken ones.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let usable = self.materials.iter().map(|material| &*material.name);
        usable.chain(self.broken.iter().map(|(name, _)| &**name))
    }

    /// Whether `name` is broken or lies in a folder that cannot be read, so that its outputs must stay.
    pub fn is_broken(&self, name: &str) -> bool {
        let listed = |name: &str| self.broken.binary_search_by(|(other, _)| other.as_str().cmp(name)).is_ok();
        listed(name)
            || (self.get(name).is_none() && name.match_indices('/').any(|(at, _)| listed(&name[..at])))
    }

    /// The part that names or globs from the command line pick; all of it where there are none.
    pub fn select(&self, patterns: &[String]) -> Result<Catalog> {
        if patterns.is_empty() {
            return Ok(self.clone());
        }
        let mut compiled = Vec::new();
        for text in patterns {
            let pattern = Pattern::new(text)?;
            if !self.names().any(|name| pattern.matches(name)) {
                let in_folder = self.names().find(|name| name.rsplit('/').next() == Some(text));
                return Err(Diagnostic::new(format!("no material matches `{text}`")).with_help(
                    match in_folder.or_else(|| likely(text, self.names())) {
                        Some(name) => format!("did you mean `{name}`?"),
                        None => "`relievo lint` lists the materials".into(),
                    },
                ));
            }
            compiled.push(pattern);
        }
        let picked = |name: &str| compiled.iter().any(|pattern| pattern.matches(name));
        Ok(Catalog {
            materials: self.materials.iter().filter(|material| picked(&material.name)).cloned().collect(),
            broken: self.broken.iter().filter(|(name, _)| picked(name)).cloned().collect(),
            ..Catalog::default()
        })
    }

    /// As `select`, but a name without its folders will do where only one material has it.
    pub fn select_short(&self, text: &str) -> Result<Catalog> {
        let is_short_for =
            |name: &&str| name.strip_suffix(text).is_some_and(|folders| folders.ends_with('/'));
        self.select(&[text.into()]).or_else(|error| {
            match &Vec::from_iter(self.names().filter(is_short_for))[..] {
                [] => Err(error),
                [only] => self.select(&[only.to_string()]),
                several => Err(Diagnostic::new(format!("`{text}` could be `{}`", several.join("` or `")))
                    .with_help("give the whole name, or a glob")),
            }
        })
    }

    pub(super) fn find(project: &Project) -> Result<Self> {
        let listing = scan::list(project)?;
        let mut search = Search::new(project, &listing.folders);
        for (path, folder) in &listing.folders {
            search.declared_in(path, folder);
        }
        for path in listing.folders.keys() {
            search.implied_in(path);
        }
        let mut catalog =
            Catalog { unmatched: search.unmatched(), unused: search.unused(), ..Catalog::default() };
        let skipped = listing.skipped.into_iter().filter(|(name, _)| !search.named.contains(name));
        catalog.unused.extend(skipped.map(|(_, warning)| warning));
        catalog.unused.sort_by(|a, b| a.file.cmp(&b.file));
        let mut by_output = BTreeMap::<String, Vec<Found>>::new();
        for found in search.found {
            by_output.entry(naming::fold(&found.name)).or_default().push(found);
        }
        for rivals in by_output.into_values() {
            catalog.admit(rivals);
        }
        catalog.unmatched.extend(listing.foreign.into_iter().filter(|name| !search.named.contains(name)));
        catalog.broken.extend(listing.unreadable);
        catalog.materials.sort_by(|a, b| a.name.cmp(&b.name));
        catalog.broken.sort_by(|a, b| a.0.cmp(&b.0));
        catalog.broken.dedup_by(|a, b| a.0 == b.0);
        catalog.unmatched.sort();
        Ok(catalog)
    }

    /// Takes in materials whose outputs share a folder, which is sound only for one.
    fn admit(&mut self, rivals: Vec<Found>) {
        let origins: Vec<PathBuf> = rivals.iter().map(|found| found.origin.clone()).collect();
        for (index, Found { name, origin, material }) in rivals.into_iter().enumerate() {
            match (origins.get(usize::from(index == 0)), material) {
                (Some(other), _) => {
                    let other = other.strip_prefix(".").unwrap_or(other).display();
                    let error = Diagnostic::new(format!(
                        "the outputs of `{name}` would collide with those made from {other}: the two \
                         materials' names are the same, letter case aside"
                    ));
                    self.broken.push((name, error.in_file(origin).with_help("rename one of them")));
                }
                (None, Ok(material)) => self.materials.push(material),
                (None, Err(error)) => self.broken.push((name, error)),
            }
        }
    }
}

struct Found {
    name: String,
    /// The file that makes it a material.
    origin: PathBuf,
    material: Result<Material>,
}

/// A group, by its folder and its index there.
type GroupId<'a> = (&'a str, usize);

struct Search<'a> {
    project: &'a Project,
    groups: HashMap<&'a str, Groups<'a>>,
    group_of_image: HashMap<&'a str, GroupId<'a>>,
    /// Groups that a material has taken, and its index in `found`.
    taken: HashMap<GroupId<'a>, usize>,
    /// Images that a material file names.
    named: HashSet<String>,
    found: Vec<Found>,
}

impl<'a> Search<'a> {
    fn new(project: &'a Project, folders: &'a BTreeMap<String, FolderListing>) -> Self {
        let mut groups = HashMap::new();
        let mut group_of_image = HashMap::new();
        for (path, folder) in folders {
            let sorted =
                Groups::of(&folder.images, folder.material_files.iter().map(|(stem, _)| stem.as_str()));
            for (index, group) in sorted.all.iter().enumerate() {
                let images = group.members.iter().map(|member| member.image.source.name.as_str());
                group_of_image.extend(images.map(|image| (image, (path.as_str(), index))));
            }
            groups.insert(path.as_str(), sorted);
        }
        Self {
            project,
            groups,
            group_of_image,
            taken: HashMap::new(),
            named: HashSet::new(),
            found: Vec::new(),
        }
    }

    fn group(&self, (folder, index): GroupId) -> &Group<'a> {
        &self.groups[folder].all[index]
    }

    fn bare_group(&self, folder: &str) -> Option<GroupId<'a>> {
        let (&folder, groups) = self.groups.get_key_value(folder)?;
        Some((folder, groups.find_closely("")?))
    }

    /// Adds the materials that have a file of their own.
    fn declared_in(&mut self, path: &'a str, folder: &FolderListing) {
        for (stem, file) in &folder.material_files {
            let declaration = Declaration::read(file, path);
            let named_height = declaration.as_ref().ok().and_then(Declaration::height_source);
            let of_named_height =
                named_height.and_then(|source| self.group_of_image.get(&*source.name).copied());
            let mut name = join(path, stem);
            let mut id = self.groups[path].find_closely(stem).map(|index| (path, index));
            if id.is_none() && naming::key(stem) == naming::key(bare_name(path).1) {
                id = self.bare_group(path).inspect(|_| name = bare_name(path).0.into());
            }
            let id = id
                .or_else(|| self.bare_group(&name))
                .or(of_named_height)
                .or_else(|| Some((path, self.groups[path].find(stem).filter(|_| named_height.is_none())?)));
            self.taken.extend(id.map(|id| (id, self.found.len())));
            let material = declaration.and_then(|declaration| {
                self.named.extend(declaration.sources.values().map(|source| source.name.clone()));
                let group = id.map(|id| self.group(id));
                resolve::material(name.clone(), file.clone(), group, &declaration, &self.project.defaults)
            });
            self.found.push(Found { name, origin: file.clone(), material });
        }
    }

    /// Adds the materials that file names alone make.
    fn implied_in(&mut self, path: &'a str) {
        let defaults = &self.project.defaults;
        for (index, group) in self.groups[path].all.iter().enumerate() {
            let stand_in = || {
                group
                    .best(defaults.height_from?.role())
                    .filter(|_| defaults.height_from.is_some_and(|from| from.role() != Role::Height))
            };
            let Some(image) = group.heights().first().map(|member| member.image).or_else(stand_in) else {
                continue;
            };
            if self.named.contains(&image.source.name) || self.taken.contains_key(&(path, index)) {
                continue;
            }
            self.taken.insert((path, index), self.found.len());
            let (name, stem) = match &*group.name {
                "" => (bare_name(path).0.to_owned(), bare_name(path).1),
                stem => (join(path, stem), stem),
            };
            let file = image.source.path.with_file_name(format!("{stem}{MATERIAL_SUFFIX}"));
            let material =
                resolve::material(name.clone(), file, Some(group), &Declaration::default(), defaults);
            self.found.push(Found { name, origin: image.source.path.clone(), material });
        }
    }

    /// The images that go by a material's name, but that no material reads.
    fn unused(&self) -> Vec<Diagnostic> {
        let materials = self.found.iter().filter_map(|found| found.material.as_ref().ok());
        let sources = materials.flat_map(|material| material.sources.values().chain(&material.equal_heights));
        let used: HashSet<&OsStr> = sources.map(|source| source.path.as_os_str()).collect();
        let mut warnings = Vec::new();
        for (&id, &index) in &self.taken {
            let Ok(material) = &self.found[index].material else { continue };
            for Member { image, reading, .. } in &self.group(id).members {
                if used.contains(image.source.path.as_os_str()) || self.named.contains(&image.source.name) {
                    continue;
                }
                let role = match reading.kind {
                    Some(Kind::Map(role) | Kind::Packed(&[.., (role, _)])) => Some(role),
                    Some(Kind::Bump) => Some(Role::Height),
                    None => Some(Role::Albedo),
                    Some(_) => None,
                };
                let reason = match role.and_then(|role| Some((role.key(), material.sources.get(&role)?))) {
                    Some((role, taken)) => {
                        format!("`{}` takes its {role} map from {}", material.name, taken.name)
                    }
                    None if role.is_some() => format!("it looks like a preview of `{}`", material.name),
                    None => "relievo reads no such map, or none packed that way".into(),
                };
                warnings.push(scan::not_used(&image.source.path, &reason));
            }
        }
        warnings
    }

    fn unmatched(&self) -> Vec<String> {
        let is_loose =
            |(image, id): &(&&str, &GroupId)| !self.taken.contains_key(*id) && !self.named.contains(**image);
        self.group_of_image.iter().filter(is_loose).map(|(image, _)| image.to_string()).collect()
    }
}

/// The name of the material that a folder's bare images make, and the stem of its material file.
fn bare_name(folder: &str) -> (&str, &str) {
    match Path::new(folder).file_name().and_then(|name| name.to_str()) {
        Some(last) => (folder, last),
        None => (ROOT_MATERIAL, ROOT_MATERIAL),
    }
}
