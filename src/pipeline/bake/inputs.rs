//! The hashes that decide whether a material, and each of its outputs, is stale.

use std::collections::BTreeMap;

use crate::bake::VERSION;
use crate::diagnostic::Result;
use crate::hash::{hash_file, hash_of};
use crate::project::{HeightFrom, Material, Output, Role, Settings, Source};
use crate::store::{BakedFolder, MaterialRecord, Reread};

/// Whether a material's sources and settings are now, byte for byte, those that `record` was baked from.
pub fn is_baked_from(material: &Material, record: &MaterialRecord) -> bool {
    Inputs::hashed_by(material, |source| hash_file(&source.path)).is_ok_and(|inputs| inputs.key == record.key)
}

#[derive(PartialEq, Eq)]
pub struct Inputs<'a> {
    /// Of each source's bytes, by its name.
    hashes: BTreeMap<&'a str, String>,
    pub source_hash: String,
    pub settings_hash: String,
    /// Of all that decides the material's record.
    pub key: String,
}

impl<'a> Inputs<'a> {
    pub fn read(material: &'a Material, folder: &BakedFolder, reread: Reread) -> Result<Self> {
        Self::hashed_by(material, |source| folder.source_hash(source, reread))
    }

    fn hashed_by(material: &'a Material, hash: impl Fn(&Source) -> Result<String>) -> Result<Self> {
        let rivals = material.equal_heights.iter().map(|source| (&Role::Height, source));
        let (mut hashes, mut contents, mut names) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (role, source) in material.sources.iter().chain(rivals) {
            let hash = hash(source)?;
            contents.push((role, hash.clone()));
            names.push(&source.name);
            hashes.insert(source.name.as_str(), hash);
        }
        let (source_hash, settings_hash) = (hash_of(&contents), hash_of(&material.settings));
        let key = hash_of(&(VERSION, &source_hash, &settings_hash, names));
        Ok(Self { hashes, source_hash, settings_hash, key })
    }

    pub fn hash(&self, source: &Source) -> &String {
        &self.hashes[source.name.as_str()]
    }

    /// Covers only the source and the settings that the map is made from, so that saving a height map does not
    /// bake the albedo again; and no name, so that a cache serves a material that has moved.
    pub fn texel_key(&self, material: &Material, height: &Source, role: Role) -> String {
        let own = material.sources.get(&role).filter(|_| role != Role::Height);
        let source = own.or((role != Role::Albedo).then_some(height)).map(|source| self.hash(source));
        hash_of(&(VERSION, role, own.is_some(), source, deciding(&material.settings, role, own.is_none())))
    }

    pub fn output_key(&self, material: &Material, height: &Source, output: Output) -> String {
        let Settings { format, container, wrap, normalize, height_ratio, .. } = material.settings;
        let key = |role| (output, container, self.texel_key(material, height, role));
        match output {
            // The cache's entry holds the ratio that `normalize` leaves.
            Output::Height => hash_of(&(key(Role::Height), format, normalize.then_some(height_ratio))),
            Output::Min | Output::Max => hash_of(&(key(Role::Height), format, wrap)),
            Output::Normal => hash_of(&key(Role::Normal)),
            Output::Albedo => hash_of(&key(Role::Albedo)),
        }
    }
}

/// The settings, with those that cannot change a texel of the map at their defaults. One that is not named
/// here counts for every map, which costs a bake at worst.
fn deciding(settings: &Settings, role: Role, is_from_height: bool) -> Settings {
    let plain = Settings::default();
    let Settings { tile_size, format, container, .. } = plain;
    let mut kept = Settings { tile_size, format, container, outputs: Vec::new(), ..settings.clone() };
    let is_integrated = is_from_height && settings.height_from == HeightFrom::Normal;
    let is_derived_normal = is_from_height && role == Role::Normal;
    if !is_from_height {
        let Settings { height_from, channel, no_data, range, encoding, invert, normalize, .. } = plain;
        kept = Settings { height_from, channel, no_data, range, encoding, invert, normalize, ..kept };
    }
    if !is_integrated && (is_from_height || role != Role::Normal) {
        let Settings { normal_convention, normal_swap, normal_flip_red, .. } = plain;
        kept = Settings { normal_convention, normal_swap, normal_flip_red, ..kept };
    }
    let read = if is_from_height { settings.height_from.role() } else { role };
    kept.layers.retain(|&role, _| role == read);
    if !is_derived_normal {
        kept.height_ratio = plain.height_ratio;
    }
    if !is_derived_normal && !is_integrated {
        kept.wrap = plain.wrap;
    }
    kept
}
