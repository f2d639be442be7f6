//! The baked folder and the shared cache. The only module that writes to either.

pub mod container;
mod manifest;

pub use container::read_texture;
pub use manifest::{AtlasEntry, AtlasRecord, FileRecord, Manifest, MaterialRecord};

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
