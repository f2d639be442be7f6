//! Joins a material's images, its own file and the project's defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::group::Group;
use super::material::{Channel, HeightFrom, Material, Role, Settings, Source};
use super::material_file::MaterialFile;
use super::naming::{self, Kind};
use crate::diagnostic::{Diagnostic, Result};
use crate::paths::expand_home;
use crate::text::likely;
use crate::toml_file::TomlFile;

/// A `.material.toml` file that has been read, and whose sources exist.
#[derive(Default)]
pub struct Declaration {
    keys: MaterialFile,
    pub sources: BTreeMap<Role, Source>,
}

impl Declaration {
    /// `folder` is the file's folder, relative to the assets folder.
    pub fn read(path: &Path, folder: &str) -> Result<Self> {
        let toml = TomlFile::read(path)?;
        let keys = MaterialFile::parse(&toml)?;
        let mut sources = BTreeMap::new();
        for (role, typed) in keys.sources() {
            let source = Source {
                path: path.with_file_name("").join(expand_home(typed.as_str().as_ref())),
                name: join(folder, typed.as_str()),
            };
            if !source.path.is_file() {
                return Err(missing(typed.as_str(), &source.path)
                    .in_file(path)
                    .at_line(toml.line_of(&[role.key()])));
            }
            sources.insert(role, source);
        }
        Ok(Self { keys, sources })
    }

    /// The named file that the height is made from.
    pub fn height_source(&self) -> Option<&Source> {
        self.sources.get(&self.keys.height_from.map_or(Role::Height, HeightFrom::role))
    }
}

fn missing(typed: &str, path: &Path) -> Diagnostic {
    let entries = std::fs::read_dir(path.with_file_name("")).into_iter().flatten().flatten();
    let names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let others = || names.iter().map(String::as_str).filter(|name| !name.ends_with(".toml"));
    let likeliest = others()
        .find(|name| naming::fold(name) == naming::fold(&wanted))
        .or_else(|| likely(&wanted, others()));
    Diagnostic::new(format!("there is no file `{typed}`")).with_missing_file(path).with_help(
        match likeliest {
            Some(name) => format!("paths start from this file's folder; did you mean `{name}`?"),
            None => "paths start from this file's folder".into(),
        },
    )
}

/// `path`, which starts from `folder`, as a path from the assets folder.
pub fn join(folder: &str, path: &str) -> String {
    if Path::new(path).is_absolute() {
        return path.into();
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    naming::composed(&parts.join("/"))
}

pub fn material(
    name: String,
    settings_file: PathBuf,
    group: Option<&Group>,
    declaration: &Declaration,
    defaults: &MaterialFile,
) -> Result<Material> {
    let own = &declaration.keys;
    let mut sources = declaration.sources.clone();
    let (mut equal_heights, mut passed_over) = (Vec::new(), Vec::new());
    if let Some(group) = group {
        let roles = group.members.iter().flat_map(|member| match &member.reading.kind {
            Some(Kind::Map(Role::Height) | Kind::Bump | Kind::Unused) => &[],
            Some(Kind::Map(role)) => std::slice::from_ref(role),
            Some(Kind::Packed(roles)) => roles,
            None => &[Role::Albedo],
        });
        for &role in roles {
            // A file that is named as the height is not also the albedo for having no role in its name.
            let is_free = |source: &&Source| {
                role == Role::Normal || declaration.sources.values().all(|named| named.name != source.name)
            };
            if !sources.contains_key(&role)
                && let Some(source) = group.best(role).map(|image| &image.source).filter(is_free)
            {
                sources.insert(role, source.clone());
            }
        }
        if !sources.contains_key(&Role::Height)
            && let [best, others @ ..] = &group.heights()[..]
        {
            sources.insert(Role::Height, best.image.source.clone());
            for other in others {
                let list = if other.tier() == best.tier() { &mut equal_heights } else { &mut passed_over };
                list.push(other.image.source.clone());
            }
        }
    }

    let mut settings = defaults.over(Settings::default());
    // As a default, `height_from` serves the materials that have no height map.
    if sources.contains_key(&Role::Height) {
        settings.height_from = HeightFrom::Height;
    }
    if own.over(settings.clone()).channel == Some(Channel::A) {
        let height = sources.get(&Role::Height).cloned();
        let members = group.iter().flat_map(|group| &group.members);
        let packed = members
            .filter(|member| Some(&member.image.source.name) == height.as_ref().map(|source| &source.name));
        for (role, source) in packed.filter_map(|member| member.colours).zip(height.clone()) {
            sources.entry(role).or_insert(source);
        }
    }
    // As a default, `layer` serves the files that have layers.
    let has_layers =
        |source: &Source| source.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("exr"));
    settings.layers.retain(|role, _| sources.get(role).is_some_and(has_layers));
    let normal_stem = sources.get(&Role::Normal).and_then(|normal| normal.path.file_stem());
    if let Some(convention) = normal_stem.and_then(|stem| naming::convention(&stem.to_string_lossy())) {
        settings.normal_convention = convention;
    }
    let settings = own.over(settings);
    let needed = settings.height_from.role();
    if !sources.contains_key(&needed) {
        return Err(no_source(needed, &sources).in_file(settings_file));
    }
    Ok(Material {
        name,
        settings_file,
        sources,
        equal_heights,
        passed_over,
        settings,
        waivers: [&own.waive[..], &defaults.waive[..]].concat(),
        lint: defaults.lint.iter().chain(&own.lint).map(|(&rule, &level)| (rule, level)).collect(),
    })
}

fn no_source(needed: Role, sources: &BTreeMap<Role, Source>) -> Diagnostic {
    let key = needed.key();
    let mut help = format!("name one with `{key} = \"FILE\"`");
    if let Some(other) = [Role::Normal, Role::Albedo].iter().find(|role| sources.contains_key(role)) {
        help += &format!(", or set `height_from = \"{}\"`", other.key());
    }
    Diagnostic::new(format!("no {key} map beside this file has the material's name")).with_help(help)
}
