//! The baked folder and the shared cache. The only module that writes to either.

mod cache;
mod commit;
pub mod container;
mod folder;
mod manifest;
mod stage;
mod stamps;

pub use cache::{Cache, HeightSummary};
pub use commit::{Change, Subject};
pub use container::read_texture;
pub use folder::Folder;
pub use manifest::{AtlasEntry, AtlasRecord, FileRecord, Manifest, MaterialRecord};
pub use stage::{Filled, Stage, Staged};
pub use stamps::Reread;

pub use crate::hash::hash_of;
