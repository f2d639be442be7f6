//! What a bake reports: as it goes, and at its end.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::project::{Material, Output, Role};
use crate::store::{Manifest, MaterialRecord};
use crate::texture::Texture;

#[derive(Clone, Debug)]
pub enum Event {
    /// Of the selected materials, fresh ones included.
    Progress {
        done: usize,
        total: usize,
    },
    /// Sent once its files and the manifest are in place.
    Material(Box<Outcome>),
    Removed(String),
    /// A material's height is baked, and its file is yet to be hashed and put in place, which may fail.
    Height {
        material: String,
        /// As it will be, but for the hash and length of that file.
        record: Arc<MaterialRecord>,
        levels: Texture,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A source or a setting changed, or an output was missing or damaged.
    Baked,
    Fresh,
    /// All that it needed came from the cache.
    Cached,
    /// Its last good bake, if it has one, is still in place.
    Failed,
}

/// One entry of `bake --json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub name: String,
    pub status: Status,
    /// `diagnostic`, as it is printed.
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diagnostic: Option<Diagnostic>,
    /// The source that the height was taken from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<String>,
    /// Other files that could have been the height.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed_over: Vec<String>,
    /// Outputs that were asked for but have no source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_outputs: Vec<Output>,
    /// The worst error of a BC4 chain, as a share of the full height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bc4_error: Option<f32>,
    /// Source texels that held no data, and were filled from the nearest heights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voids: Option<usize>,
}

impl Outcome {
    pub(super) fn new(material: &Material, record: &MaterialRecord, status: Status) -> Self {
        let height = record.sources.get(&Role::Height);
        let candidates = material.sources.get(&Role::Height).into_iter().chain(&material.equal_heights);
        let others = candidates
            .chain(&material.passed_over)
            .map(|source| &source.name)
            .filter(|&name| Some(name) != height);
        let skipped = material.settings.outputs.iter().filter(|output| !record.outputs.contains_key(output));
        Self {
            name: material.name.clone(),
            status,
            error: None,
            diagnostic: None,
            height: height.cloned(),
            passed_over: others.cloned().collect(),
            skipped_outputs: skipped.copied().collect(),
            bc4_error: record.bc4_error,
            voids: (record.voids > 0).then_some(record.voids),
        }
    }

    pub(super) fn failed(name: &str, diagnostic: Diagnostic) -> Self {
        Self {
            name: name.to_owned(),
            status: Status::Failed,
            error: Some(diagnostic.to_string()),
            diagnostic: Some(diagnostic),
            height: None,
            passed_over: Vec::new(),
            skipped_outputs: Vec::new(),
            bc4_error: None,
            voids: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtlasOutcome {
    pub name: String,
    /// `Failed` if there is any error. The members that have none are packed all the same.
    pub status: Status,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    #[serde(skip)]
    pub manifest: Arc<Manifest>,
    /// The selected materials, by name.
    pub materials: Vec<Outcome>,
    pub atlases: Vec<AtlasOutcome>,
    /// Materials that no longer exist, whose outputs were removed.
    pub removed: Vec<String>,
    /// Images that belong to no material.
    pub unmatched: Vec<String>,
    /// Troubles that fail nothing, such as a cache that cannot be written.
    pub warnings: Vec<Diagnostic>,
}

impl Summary {
    pub(super) fn new(manifest: Arc<Manifest>, unmatched: Vec<String>) -> Self {
        Self {
            manifest,
            materials: Vec::new(),
            atlases: Vec::new(),
            removed: Vec::new(),
            unmatched,
            warnings: Vec::new(),
        }
    }

    /// Whether no material and no atlas failed.
    pub fn passed(&self) -> bool {
        self.count(Status::Failed) == 0 && self.atlases.iter().all(|atlas| atlas.status != Status::Failed)
    }

    /// The number of materials with this status.
    pub fn count(&self, status: Status) -> usize {
        self.materials.iter().filter(|outcome| outcome.status == status).count()
    }
}
