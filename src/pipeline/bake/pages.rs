//! What an atlas page is made from, and the key that says so.

use super::Run;
use crate::bake;
use crate::bake::atlas::{Page, Placement};
use crate::diagnostic::{Diagnostic, Result};
use crate::maps::Sources;
use crate::project::{Atlas, Catalog, Output, Role, Settings};
use crate::store::{self, MaterialRecord, Reread, hash_of};
use crate::texture::{TexelFormat, Texture};

/// The albedo of a member that has none: mid-grey.
const PLAIN_ALBEDO: [u8; 4] = [128, 128, 128, 255];

pub struct Entry<'a> {
    pub name: &'a String,
    pub record: &'a MaterialRecord,
    pub placement: Placement,
}

impl Run<'_> {
    /// A member whose map cannot be read adds to `errors`, and leaves its entry blank.
    pub(super) fn fill(
        &self,
        atlas: &Atlas,
        catalog: &Catalog,
        role: Role,
        size: [usize; 2],
        entries: &[&Entry],
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Texture> {
        let mut page = Page::new(page_format(atlas, role), size, atlas.levels as usize)?;
        for entry in entries {
            self.check_cancelled()?;
            match self.own_chain(entry, catalog, role) {
                Ok(own) => page.place(&own, entry.placement, entry.record.wrap),
                Err(error) => errors.push(error),
            }
        }
        Ok(page.0)
    }

    /// A member's baked output, or what that would be if it were baked.
    fn own_chain(
        &self,
        Entry { name, record, .. }: &Entry,
        catalog: &Catalog,
        role: Role,
    ) -> Result<Texture> {
        let unusable =
            || Diagnostic::new(format!("{name} has no usable {} map, so its entry is blank", role.key()));
        let output = Output::of(role);
        if let Some((path, file)) = record.outputs.get(&output).zip(record.files.get(&output)) {
            let texture = store::read_texture(&self.folder.path(path)?)?;
            let is_intact = self.folder.holds(path, file, Reread::IfStampChanged);
            return if is_intact { Ok(texture) } else { Err(unusable().with_help("bake it again")) };
        }
        let material = catalog.get(name).ok_or_else(unusable)?;
        if !output.inputs(material).is_empty() {
            return (output.map().make)(&Sources::of(material));
        }
        Ok(Texture { format: TexelFormat::Rgba8Srgb, width: 1, height: 1, levels: vec![PLAIN_ALBEDO.into()] })
    }
}

pub fn page_format(atlas: &Atlas, role: Role) -> TexelFormat {
    (Output::of(role).map().format)(&Settings { format: atlas.format, ..Settings::default() })
}

pub fn page_key(atlas: &Atlas, role: Role, size: [usize; 2], entries: &[&Entry]) -> String {
    let of_entry =
        |Entry { record, placement, .. }: &&Entry| hash_of(&(placement, record.texel_key(role), record.wrap));
    let entries: Vec<_> = entries.iter().map(of_entry).collect();
    hash_of(&(bake::VERSION, role, atlas.format, atlas.levels, size, entries))
}
