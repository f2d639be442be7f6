//! Reads materials and lints them.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::diagnostic::Result;
use crate::lint::{self, Edit, Finding, Maps, Reduction, Report};
use crate::plane::Plane;
use crate::project::{Catalog, Material, Role};
use crate::shard::Shard;
use crate::source::Image;
use crate::toml_file::TomlFile;
use crate::{atomic, prepare};

/// Lints the catalog's materials, or a shard's share of them. Broken ones are listed too. Sorted by name.
pub fn run(catalog: &Catalog, shard: Option<Shard>, on_done: &(dyn Fn(&Report) + Sync)) -> Vec<Report> {
    let owns = |name: &str| shard.is_none_or(|shard| shard.owns(name));
    let done = |report: Report| {
        on_done(&report);
        report
    };
    let own: Vec<&Material> = catalog.materials.iter().filter(|material| owns(&material.name)).collect();
    let texels =
        |material: &&Material| prepare::height_source(material).map_or(0, |(_, image)| image.header.texels());
    let mut reports = sparingly(&own, texels, |each| done(material(each)));
    let broken = catalog.broken.iter().filter(|(name, _)| owns(name));
    reports.extend(broken.map(|(name, error)| done(Report::unreadable(name, None, error))));
    reports.sort_by(|a, b| a.name.cmp(&b.name));
    reports
}

/// Works on small maps in parallel and on large ones in turn, so that a folder of terrains cannot exhaust
/// memory. The results come in no set order.
pub(super) fn sparingly<'a, T: Sync, R: Send>(
    items: &'a [T],
    texels: impl Fn(&T) -> usize + Sync,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    const LARGEST_IN_PARALLEL: usize = 4096 * 4096;
    let (small, large): (Vec<&T>, Vec<&T>) =
        items.par_iter().partition(|item| texels(item) <= LARGEST_IN_PARALLEL);
    let mut results: Vec<R> = small.par_iter().map(|item| work(item)).collect();
    results.extend(large.into_iter().map(work));
    results
}

pub fn material(material: &Material) -> Report {
    measure(material).unwrap_or_else(|error| {
        let source = material.sources.get(&material.settings.height_from.role());
        Report::unreadable(&material.name, source.map(|source| source.name.clone()), &error)
    })
}

/// Writes the report's sure cures into the material's file, and returns them.
pub fn fix(material: &Material, report: &Report) -> Result<Vec<Edit>> {
    let edits: Vec<Edit> = report.edits().cloned().collect();
    if !edits.is_empty() {
        // Through a link, the file that it points to is the one to change.
        let path = material.settings_file.canonicalize().unwrap_or_else(|_| material.settings_file.clone());
        let text = if path.exists() { TomlFile::read(&path)?.text } else { String::new() };
        atomic::write(&path, lint::rewrite(&text, &edits).map_err(|error| error.in_file(&path))?.as_bytes())?;
    }
    Ok(edits)
}

fn measure(material: &Material) -> Result<Report> {
    let height = prepare::height(material)?;
    let as_stored = Material { settings: lint::stored_settings(&material.settings), ..material.clone() };
    let stored =
        (as_stored.settings != material.settings).then(|| prepare::height(&as_stored)).transpose()?;

    let mut maps = Maps {
        height: &height,
        stored: stored.as_ref().unwrap_or(&height),
        slopes: None,
        lightness: None,
        sizes: Vec::new(),
    };
    let mut unreadable = Vec::new();
    for (&role, source) in material.sources.iter().filter(|(role, _)| **role != Role::Height) {
        let mut read = || {
            let size = Image::open(&source.path, material.settings.raw)?.header.size;
            let sizes = [size, height.facts.size];
            match role {
                Role::Normal => maps.slopes = Some(reduce(material, role, sizes, Reduction::slopes)?),
                Role::Albedo => {
                    maps.lightness = reduce(material, role, sizes, Reduction::lightness)?.into_iter().next()
                }
                // Masks are often made smaller on purpose.
                _ => return Ok(()),
            }
            maps.sizes.push((role, size));
            Ok(())
        };
        unreadable.extend(read().err().as_ref().map(Finding::unreadable));
    }
    Ok(lint::judge(material, &maps, unreadable))
}

fn reduce<const N: usize>(
    material: &Material,
    role: Role,
    [own_size, height_size]: [[usize; 2]; 2],
    take: fn(&mut Reduction<N>, &[[f32; 4]]),
) -> Result<[Plane<f32>; N]> {
    let mut reduction = Reduction::new(own_size, height_size);
    prepare::map_rows(material, role, |row| take(&mut reduction, row))?;
    Ok(reduction.finish())
}
