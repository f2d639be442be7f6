//! The hashes that decide whether a material, and each of its outputs, is stale.

use std::collections::BTreeMap;

use crate::bake::VERSION;
use crate::diagnostic::Result;
use crate::project::{Material, Output, Role, Source};
use crate::store::{Folder, Reread, hash_of};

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
    pub fn read(material: &'a Material, folder: &Folder, reread: Reread) -> Result<Self> {
        let rivals = material.equal_heights.iter().map(|source| (&Role::Height, source));
        let (mut hashes, mut contents, mut names) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (role, source) in material.sources.iter().chain(rivals) {
            let hash = folder.source_hash(source, reread)?;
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

    /// Covers only the source that the output is made from, so that saving a height map does not bake the
    /// albedo again; and no name, so that a cache serves a material that has moved.
    pub fn output_key(&self, output: Output, made_from: &Source, is_derived: bool) -> String {
        hash_of(&(VERSION, output, is_derived, self.hash(made_from), &self.settings_hash))
    }
}
