//! Packs each atlas from its members' baked chains. Only pages whose members changed are made again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pages::{Entry, page_key};
use super::{AtlasOutcome, Run, Status, Summary};
use crate::bake::atlas::{self, Member, Placement};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Atlas, Catalog, Pattern, Project, Role};
use crate::store::{
    AtlasEntry, AtlasRecord, Change, FileRecord, Manifest, MaterialRecord, Subject, container, hash_of,
};

impl Run<'_> {
    pub(super) fn pack_atlases(
        &self,
        project: &Project,
        catalog: &Catalog,
        summary: &mut Summary,
    ) -> Result<()> {
        let removal =
            |name: &String| Change { name: name.clone(), subject: Subject::Atlas(None), staged: Vec::new() };
        let deleted = summary
            .manifest
            .atlases
            .keys()
            .filter(|&name| project.atlases.iter().all(|atlas| &atlas.name != name));
        let removals: Vec<_> = deleted.map(removal).collect();
        if !removals.is_empty() {
            self.commit(removals, summary)?;
        }
        for atlas in &project.atlases {
            let mut errors = Vec::new();
            let packed = self.pack(atlas, catalog, &summary.manifest, &mut errors);
            if self.cancel.is_cancelled() {
                break;
            }
            let changed = matches!(packed, Ok(Some(_)));
            match packed {
                Ok(Some(change)) => {
                    errors.extend(self.commit(vec![change], summary)?.into_iter().filter_map(Result::err))
                }
                Ok(None) => {}
                Err(error) => errors.push(error),
            }
            let status = match (errors.is_empty(), changed) {
                (false, _) => Status::Failed,
                (true, true) => Status::Baked,
                (true, false) => Status::Fresh,
            };
            summary.atlases.push(AtlasOutcome { name: atlas.name.clone(), status, errors });
        }
        Ok(())
    }

    /// `None` if the atlas is fresh. A member's own trouble goes into `errors`, and stops no other member.
    fn pack(
        &self,
        atlas: &Atlas,
        catalog: &Catalog,
        manifest: &Manifest,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Option<Change>> {
        let members = self.members(atlas, catalog, manifest)?;
        let sizes: Vec<_> = members
            .iter()
            .map(|(_, record)| Member { size: record.size, height_ratio: record.declared_height_ratio })
            .collect();
        let layout = atlas::layout(atlas, &sizes);
        let mut entries = Vec::new();
        for ((name, record), placement) in members.into_iter().zip(layout.placements) {
            match placement {
                Ok(placement) => entries.push(Entry { name, record, placement }),
                Err(needed) => errors.push(too_large(atlas, name, needed)),
            }
        }

        let old = manifest.atlases.get(&atlas.name);
        let forced = self.options.force && self.options.names.is_none();
        let (mut files, mut staged) = (BTreeMap::new(), Vec::new());
        for (number, &size) in layout.pages.iter().enumerate() {
            let on_page: Vec<_> = entries.iter().filter(|entry| entry.placement.page == number).collect();
            for &role in &atlas.maps {
                let (path, key) = (page_path(atlas, role, number), page_key(atlas, role, size, &on_page));
                let kept = old.and_then(|old| old.files.get(&path)).filter(|file| !forced && file.key == key);
                if let Some(file) = kept.filter(|file| self.folder.holds(&path, file, self.reread)) {
                    files.insert(path, file.clone());
                    continue;
                }
                let known_errors = errors.len();
                let page = self.pool.install(|| self.fill(atlas, catalog, role, size, &on_page, errors))?;
                // A page with a hole has no key, so it is never fresh.
                let key = if errors.len() == known_errors { &key } else { "" };
                let file = self.stage_texture(&path, key, atlas.container, &page)?;
                files.insert(path.clone(), file.record.clone());
                staged.push((path, file));
            }
        }
        let record = (!entries.is_empty()).then(|| Arc::new(record(atlas, layout.pages, &entries, files)));
        let is_fresh = staged.is_empty() && record.as_ref() == old;
        Ok((!is_fresh).then(|| Change { name: atlas.name.clone(), subject: Subject::Atlas(record), staged }))
    }

    /// The baked materials that the atlas names. One that fails today takes part with its last good bake.
    fn members<'m>(
        &self,
        atlas: &Atlas,
        catalog: &Catalog,
        manifest: &'m Manifest,
    ) -> Result<Vec<(&'m String, &'m MaterialRecord)>> {
        let patterns = atlas.materials.iter().map(|text| Pattern::new(text)).collect::<Result<Vec<_>>>()?;
        let usable = catalog.materials.iter().map(|material| &material.name);
        let names = usable.chain(catalog.broken.iter().map(|(name, _)| name));
        let idle = patterns
            .iter()
            .zip(&atlas.materials)
            .filter(|(pattern, _)| !names.clone().any(|name| pattern.matches(name)));
        let idle: Vec<_> = idle.map(|(_, text)| format!("`{text}`")).collect();
        if !idle.is_empty() {
            let warning =
                Diagnostic::new(format!("atlas {}: no material matches {}", atlas.name, idle.join(" or ")));
            self.warnings.lock().unwrap().push(warning.with_help("check its `materials` in relievo.toml"));
        }
        let members = manifest
            .materials
            .iter()
            .filter(|(name, _)| patterns.iter().any(|pattern| pattern.matches(name)));
        Ok(members.map(|(name, record)| (name, &**record)).collect())
    }
}

/// No output of a material has a hyphen in its name, so a material under `atlases/` cannot collide.
fn page_path(atlas: &Atlas, role: Role, number: usize) -> String {
    format!("atlases/{}/{}-{number}.{}", atlas.name, role.key(), container::extension(atlas.container))
}

fn too_large(atlas: &Atlas, name: &str, needed: usize) -> Diagnostic {
    let limit = atlas.max_size;
    Diagnostic::new(format!(
        "{name} does not fit: with its gutter it needs a page of {needed} texels, and `max_size` is {limit}"
    ))
    .with_help(format!(
        "in relievo.toml, raise `max_size` to {needed}, set `entry_size`, or lower `max_angle`"
    ))
}

fn record(
    atlas: &Atlas,
    page_sizes: Vec<[usize; 2]>,
    entries: &[Entry],
    files: BTreeMap<String, FileRecord>,
) -> AtlasRecord {
    let mut fill = vec![0.0; page_sizes.len()];
    let mut describe = |&Entry { name, placement: Placement { page, rect, gutter }, .. }: &Entry| {
        let [x, y, width, height] = rect.map(|texels| texels as f64);
        let [across, down] = page_sizes[page].map(|texels| texels as f64);
        fill[page] += width * height / (across * down);
        let (uv_scale, uv_offset) = ([width / across, height / down], [x / across, y / down]);
        (name.clone(), AtlasEntry { page, rect, gutter, uv_scale, uv_offset })
    };
    let entries: BTreeMap<_, _> = entries.iter().map(&mut describe).collect();
    let pages = |role| (0..page_sizes.len()).map(|number| page_path(atlas, role, number)).collect::<Vec<_>>();
    AtlasRecord {
        pages: pages(Role::Height),
        maps: atlas
            .maps
            .iter()
            .filter(|&&role| role != Role::Height)
            .map(|&role| (role, pages(role)))
            .collect(),
        levels: atlas.levels,
        max_angle: atlas.max_angle,
        format: atlas.format,
        hash: hash_of(&(&entries, &files)),
        page_sizes,
        fill,
        entries,
        files,
    }
}
