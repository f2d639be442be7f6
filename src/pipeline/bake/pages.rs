//! What an atlas page is made from, and the key that says so.

use super::Run;
use crate::bake::atlas::{Page, Placement};
use crate::bake::{self, ColourChain, Palette};
use crate::diagnostic::{Diagnostic, Result};
use crate::prepare;
use crate::project::{Atlas, Catalog, Output, Role};
use crate::store::{self, MaterialRecord, Reread, hash_of};
use crate::texture::{TexelFormat, Texture};

/// The albedo of a member that has none: mid-grey, in linear light.
const PLAIN_ALBEDO: [f32; 4] = [0.216, 0.216, 0.216, 1.0];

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
        let format = match role {
            Role::Height => TexelFormat::Grey(atlas.format),
            Role::Normal => TexelFormat::Rgba8,
            _ => TexelFormat::Rgba8Srgb,
        };
        let mut page = Page::new(format, size, atlas.levels as usize)?;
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
        let output = output_of(role);
        if let Some((path, file)) = record.outputs.get(&output).zip(record.files.get(&output)) {
            let texture = store::read_texture(&self.folder.path(path)?)?;
            let is_intact = self.folder.holds(path, file, Reread::IfStampChanged);
            return if is_intact { Ok(texture) } else { Err(unusable().with_help("bake it again")) };
        }
        let material = catalog.get(name).ok_or_else(unusable)?;
        match prepare::texture(material, role)? {
            Some(texture) => Ok(texture),
            None if role == Role::Normal => {
                Ok(bake::derived_normals(&prepare::height(material)?, record.wrap))
            }
            None => {
                let mut chain = ColourChain::new(Palette::Colour, [1, 1], [1, 1]);
                chain.push(&[PLAIN_ALBEDO]);
                Ok(chain.into_texture())
            }
        }
    }
}

fn output_of(role: Role) -> Output {
    match role {
        Role::Height => Output::Height,
        Role::Normal => Output::Normal,
        _ => Output::Albedo,
    }
}

pub fn page_key(atlas: &Atlas, role: Role, size: [usize; 2], entries: &[&Entry]) -> String {
    let of_entry = |Entry { record, placement, .. }: &&Entry| {
        let stored_as = (role == Role::Height).then_some(record.format);
        hash_of(&(placement, record.texel_key(role), record.wrap, stored_as))
    };
    let entries: Vec<_> = entries.iter().map(of_entry).collect();
    hash_of(&(bake::VERSION, role, atlas.format, atlas.levels, size, entries))
}
