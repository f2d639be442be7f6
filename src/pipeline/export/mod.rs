//! Keeps folders of engine-ready files current.

mod files;

use std::collections::BTreeMap;

use super::lint::map_within_memory;
use super::{Event, Session};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{self, Bundle, Planned};
use crate::ownership::{self, Entry, Kinship, Standing};
use crate::paths::shown;
use crate::project::{Export, PROJECT_FILE, Pattern};
use crate::store::Manifest;

/// What came of one folder, or of several.
#[derive(Default)]
pub struct Exported {
    pub materials: Vec<MaterialExport>,
    /// With their folder.
    pub removed: Vec<String>,
    /// Of files that were kept as they are, and of what the engine cannot load or show.
    pub warnings: Vec<Diagnostic>,
}

impl Exported {
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.materials.iter().filter_map(|outcome| outcome.error.clone()).collect()
    }
}

#[derive(Default)]
pub struct MaterialExport {
    pub name: String,
    pub status: Status,
    /// From the export's folder.
    pub files: Vec<String>,
    /// What to enter in the engine.
    pub settings: Option<String>,
    pub error: Option<Diagnostic>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Exported,
    Fresh,
    #[default]
    Failed,
}

impl MaterialExport {
    fn failed(name: &str, error: Diagnostic) -> Self {
        Self { name: name.into(), error: Some(error), ..Self::default() }
    }
}

impl Session {
    /// Brings every `[[export]]` folder up to date with a bake. Reads no image where nothing changed.
    pub fn refresh_exports(&self, manifest: &Manifest, verify: bool) -> Exported {
        let (exporter, mut all) =
            (Exporter { session: self, manifest, force: false, verify }, Exported::default());
        for export in &self.project.exports {
            match exporter.table(export) {
                Ok(Exported { materials, removed, warnings }) => {
                    all.materials.extend(materials);
                    all.removed.extend(removed);
                    all.warnings.extend(warnings);
                }
                Err(error) => all.materials.push(MaterialExport::failed("", error)),
            }
        }
        all
    }

    /// Bakes and exports what the `given` export lists, which adds to its folder; or else every `[[export]]`.
    pub fn export(&self, given: Option<Export>, force: bool) -> Result<Vec<(Export, Exported)>> {
        if let Some(export) = &given {
            self.catalog.select(&export.materials)?;
            self.project.reserve(&export.out)?;
        }
        let exports = given.clone().map_or_else(|| self.project.exports.clone(), |export| vec![export]);
        if exports.is_empty() {
            return Err(Diagnostic::new("there is nothing to export to")
                .with_help("give --engine and --out, or add an [[export]] table to relievo.toml"));
        }
        let listers: Vec<_> = exports.iter().map(lister).collect::<Result<_>>()?;
        let baked = self.bake_only(|name| listers.iter().any(|lists| lists(name)))?;
        let exporter = Exporter { session: self, manifest: &baked.manifest, force, verify: false };
        let mut results = Vec::new();
        for (export, lists) in exports.into_iter().zip(listers) {
            let mut exported =
                if given.is_some() { exporter.run(&export, &|_| true) } else { exporter.table(&export) }?;
            for (name, error) in baked.failures().into_iter().filter(|(name, _)| lists(name)) {
                exported.materials.retain(|other| other.name != name);
                exported.materials.push(MaterialExport::failed(&name, error));
            }
            results.push((export, exported));
        }
        Ok(results)
    }
}

struct Exporter<'a> {
    session: &'a Session,
    manifest: &'a Manifest,
    /// Write every file again, even one that was edited.
    force: bool,
    /// Read every file, to find changes that left its size as it was.
    verify: bool,
}

impl Exporter<'_> {
    /// Makes the folder hold the table's materials and no others.
    fn table(&self, export: &Export) -> Result<Exported> {
        let Session { project, catalog, .. } = self.session;
        let unknown = |text: &String| {
            let error = catalog.select(std::slice::from_ref(text)).err()?;
            Some(MaterialExport::failed(text, error.in_file(project.root.join(PROJECT_FILE))))
        };
        // A name that matches nothing is reported, and does not hold the others back. It may be a slip of the
        // pen, so what it used to match stays.
        let unknown: Vec<_> = export.materials.iter().filter_map(unknown).collect();
        let lists = lister(export)?;
        let mut exported = self.run(export, &|name| lists(name) || !unknown.is_empty())?;
        exported.materials.extend(unknown);
        Ok(exported)
    }

    /// Exports the baked materials that `export` lists, and removes the files of those that are gone or not `kept`.
    fn run(&self, export: &Export, kept: &dyn Fn(&str) -> bool) -> Result<Exported> {
        let (Session { project, catalog, .. }, manifest) = (self.session, self.manifest);
        let ledger = export::open_ledger(project, &export.out)?;
        let kinship = |entry: &Entry| match manifest.materials.get(&entry.material) {
            Some(record) if record.source_hash == entry.sources => Kinship::All,
            _ if catalog.has(&entry.material) => Kinship::Some,
            _ => Kinship::None,
        };
        ledger.claim(kinship, Some(export.engine))?;
        let listed = ledger.listing().files.clone();
        if catalog.is_empty() && !listed.is_empty() {
            project.consent.check_empty(&project.assets, "what was exported")?;
        }
        let lists = lister(export)?;
        let plans: BTreeMap<&str, _> = (catalog.materials.iter())
            .filter(|material| lists(&material.name))
            .filter_map(|material| {
                let record = &**manifest.materials.get(&material.name)?;
                Some((&*material.name, Bundle::new(export.engine, material, record)))
            })
            .collect();

        let mut exported = Exported::default();
        for (name, Entry { material, hash, .. }) in &listed {
            let is_needed = match plans.get(&**material) {
                Some(plan) => plan.files.iter().any(|file| file.path == *name),
                // Another assets folder says nothing of whether the project's own materials are gone.
                None => kept(material) && (catalog.has(material) || !project.has_own_assets),
            };
            let path = ledger.path(name);
            match (!is_needed).then(|| ledger.remove(name)) {
                None | Some(Ok(Standing::Vacant)) => {}
                Some(Ok(Standing::Ours)) => exported.removed.push(shown(&path).into_owned()),
                Some(Ok(_)) => {
                    // With no hash it can never be told from the user's, so it is theirs from now on.
                    if hash.is_empty() {
                        ledger.listing().files.remove(name);
                    }
                    exported.warnings.push(ownership::left_behind(&path));
                }
                // One that an engine holds open stays listed for the next run.
                Some(Err(error)) => exported.warnings.push(error),
            }
        }

        let plans = Vec::from_iter(plans.into_values());
        let texels = |plan: &Bundle| plan.record.size.iter().product();
        let mut results = map_within_memory(&plans, texels, |bundle| {
            let (name, mut warnings) = (&bundle.material.name, Vec::new());
            let outcome = match self.material(&ledger, bundle, &mut warnings) {
                Err(error) => MaterialExport::failed(name, error),
                Ok(status) => {
                    let files = bundle.files.iter().map(|file| file.path.clone()).collect();
                    let settings = bundle.files.last().and_then(Planned::text).map(String::from);
                    MaterialExport { name: name.clone(), status, files, settings, error: None }
                }
            };
            (outcome, warnings, bundle.warnings.clone())
        });
        ledger.save()?;
        results.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let mut limits: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (outcome, warnings, own_limits) in results {
            if outcome.status == Status::Exported {
                for limit in own_limits {
                    limits.entry(limit).or_default().push(outcome.name.clone());
                }
            }
            exported.materials.push(outcome);
            exported.warnings.extend(warnings);
        }
        // What holds for a whole library is said once.
        exported.warnings.extend(limits.into_iter().map(|(limit, names)| {
            let others =
                if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
            Diagnostic::new(format!("{}{others}: {limit}", names[0]))
        }));
        let removed = exported.removed.iter().cloned().map(Event::RemovedFile);
        removed.chain(exported.warnings.iter().cloned().map(Event::Warning)).for_each(&self.session.on_event);
        Ok(exported)
    }
}

/// Whether an export lists the material of this name.
fn lister(export: &Export) -> Result<impl Fn(&str) -> bool + use<>> {
    let patterns: Vec<_> = export.materials.iter().map(|text| Pattern::new(text)).collect::<Result<_>>()?;
    Ok(move |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name)))
}
