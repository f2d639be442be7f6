//! The baked folder and the shared cache. The only module that writes to either.

mod cache;
mod commit;
pub mod container;
mod folder;
mod hash;
mod manifest;
mod stage;
mod stamps;

use std::io::ErrorKind;
use std::path::Path;

pub use cache::{Cache, HeightSummary};
pub use commit::{Change, Subject};
pub use container::read_texture;
pub use folder::Folder;
pub use hash::hash_of;
pub use manifest::{AtlasEntry, AtlasRecord, FileRecord, Manifest, MaterialRecord};
pub use stage::{Stage, Staged};
pub use stamps::Reread;

use crate::diagnostic::{Diagnostic, Result};

/// Refuses a stored format that is newer than this program.
fn check_version(what: &str, found: u64, known: u64) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    Err(Diagnostic::new(format!(
        "this {what} has version {found}, newer than the version {known} that this relievo knows"
    ))
    .with_help("update relievo; nothing was overwritten"))
}

/// A missing file reads as an empty one.
fn read_if_present(path: &Path) -> Result<Vec<u8>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(|error| Diagnostic::io("read", path, error)),
    }
}
