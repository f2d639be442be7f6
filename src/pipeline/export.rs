//! Keeps folders of engine-ready files current.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Cancel;
use super::bake::is_baked_from;
use super::lint::sparingly;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{self, Bundle, Planned};
use crate::ownership::{self, Draft, Entry, Kinship, Ledger, Standing};
use crate::project::{Catalog, Export, Material, Pattern, Project};
use crate::store::{Manifest, MaterialRecord};

/// Where a file goes that a version 1 ledger lists, when nothing shows whether it was edited.
const ATTIC: &str = ".relievo-kept";

/// What came of one folder, or of several.
#[derive(Default, Serialize)]
pub struct Exported {
    pub materials: Vec<Outcome>,
    /// With their folder.
    pub removed: Vec<String>,
    /// Of files that were kept as they are, and of what the engine cannot load or show.
    pub warnings: Vec<Diagnostic>,
}

impl Exported {
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.materials.iter().filter_map(|outcome| outcome.diagnostic.clone()).collect()
    }
}

/// One entry of `export --json`.
#[derive(Serialize)]
pub struct Outcome {
    pub name: String,
    pub status: Status,
    /// From the export's folder.
    pub files: Vec<String>,
    /// What to enter in the engine.
    pub settings: Option<String>,
    pub error: Option<String>,
    #[serde(skip)]
    pub diagnostic: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Exported,
    Fresh,
    Failed,
}

impl Outcome {
    pub fn failed(name: &str, error: Diagnostic) -> Self {
        Self {
            name: name.into(),
            status: Status::Failed,
            files: Vec::new(),
            settings: None,
            error: Some(error.to_string()),
            diagnostic: Some(error),
        }
    }
}

pub struct Exporter<'a> {
    pub project: &'a Project,
    pub catalog: &'a Catalog,
    pub manifest: &'a Manifest,
    /// Write every file again, even one that was edited.
    pub force: bool,
    /// Read every file, to find changes that left its size as it was.
    pub verify: bool,
    pub cancel: &'a Cancel,
}

impl<'a> Exporter<'a> {
    pub fn new(
        project: &'a Project,
        catalog: &'a Catalog,
        manifest: &'a Manifest,
        cancel: &'a Cancel,
    ) -> Self {
        Self { project, catalog, manifest, force: false, verify: false, cancel }
    }

    /// Brings every `[[export]]` folder up to date with a bake. Reads no image where nothing changed.
    pub fn refresh(&self) -> Exported {
        let mut all = Exported::default();
        for export in &self.project.exports {
            match self.table(export) {
                Ok(Exported { materials, removed, warnings }) => {
                    all.materials.extend(materials);
                    all.removed.extend(removed);
                    all.warnings.extend(warnings);
                }
                Err(error) => all.materials.push(Outcome::failed("", error)),
            }
        }
        all
    }

    /// Makes the folder hold the table's materials and no others.
    pub fn table(&self, export: &Export) -> Result<Exported> {
        let in_table =
            |error: Diagnostic| error.in_file(self.project.root.join(crate::project::PROJECT_FILE));
        let unknown = |text: &String| {
            Some(Outcome::failed(text, in_table(self.catalog.select(std::slice::from_ref(text)).err()?)))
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
    pub fn run(&self, export: &Export, kept: &dyn Fn(&str) -> bool) -> Result<Exported> {
        let &Self { project, catalog, manifest, .. } = self;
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
                Some(Ok(Standing::Ours)) => exported
                    .removed
                    .push(path.strip_prefix(".").unwrap_or(&path).to_string_lossy().into_owned()),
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
        let mut results = sparingly(
            &plans,
            texels,
            |Bundle { material, record, files: plan, warnings: limits, .. }| {
                let mut warnings = Vec::new();
                let outcome = match self.material(&ledger, material, record, plan, &mut warnings) {
                    Err(error) => Outcome::failed(&material.name, error),
                    Ok(status) => Outcome {
                        name: material.name.clone(),
                        status,
                        files: plan.iter().map(|file| file.path.clone()).collect(),
                        settings: plan.last().and_then(Planned::text).map(String::from),
                        error: None,
                        diagnostic: None,
                    },
                };
                (outcome, warnings, limits.clone())
            },
        );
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
        Ok(exported)
    }

    /// Writes all of a material's stale files, but for those that were edited; or none.
    fn material(
        &self,
        ledger: &Ledger,
        material: &Material,
        record: &MaterialRecord,
        plan: &[Planned],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Status> {
        let stale = self.stale(ledger, plan, warnings)?;
        if stale.is_empty() {
            return Ok(Status::Fresh);
        }
        // The files are made from the sources and keyed by the record, so the two must agree throughout.
        let is_current = || is_baked_from(material, record);
        let wanted =
            is_current().then_some(stale).into_iter().flatten().take_while(|_| !self.cancel.is_cancelled());
        let draft = |file: &'_ Planned| file.draft(material, ledger);
        let drafts: Vec<_> = wanted.map(|file| Ok((file, draft(file)?))).collect::<Result<_>>()?;
        if self.cancel.is_cancelled() {
            return Ok(Status::Fresh);
        }
        if drafts.is_empty() || !is_current() {
            return Err(Diagnostic::new(format!(
                "`{}` has changed since it was baked, so its export is as it was",
                material.name
            ))
            .with_help("bake it"));
        }
        let mut judged = Vec::new();
        for (file, mut draft) in drafts {
            draft.entry = Entry { material: material.name.clone(), key: file.key.clone(), ..draft.entry };
            draft.entry.sources.clone_from(&record.source_hash);
            let standing = ledger.standing_of(&draft)?;
            if standing == Standing::Foreign {
                standing.check(&ledger.path(&file.path), ledger.overwrite)?;
            }
            judged.push((file, draft, standing));
        }
        let mut status = Status::Fresh;
        for (file, draft, standing) in judged {
            if self.install(ledger, file, draft, standing, warnings)? {
                status = Status::Exported;
            }
        }
        for file in plan {
            ledger
                .listing()
                .files
                .entry(file.path.clone())
                .and_modify(|entry| entry.sources.clone_from(&record.source_hash));
        }
        Ok(status)
    }

    /// The files to make. Of a material that seems current only the text is read, which is what people edit.
    fn stale<'p>(
        &self,
        ledger: &Ledger,
        plan: &'p [Planned],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<&'p Planned>> {
        let seems_current = |file: &Planned| {
            let length = ledger.path(&file.path).metadata().map(|found| found.len()).ok();
            ledger.entry(&file.path).is_some_and(|entry| entry.key == file.key && Some(entry.bytes) == length)
        };
        let reads_all = self.verify || !plan.iter().all(seems_current);
        let mut stale = Vec::new();
        for file in plan.iter().filter(|file| self.force || reads_all || file.text().is_some()) {
            if let Some(entry) = ledger.listing().files.get_mut(&file.path)
                && entry.hash.is_empty()
                && file.text().is_some()
            {
                // In version 1 too, a text's key is its hash.
                entry.hash.clone_from(&entry.key);
            }
            let has_hash = ledger.entry(&file.path).is_some_and(|entry| !entry.hash.is_empty());
            match ledger.standing(&file.path)? {
                Standing::Ours if !self.force && seems_current(file) => {}
                Standing::Edited if has_hash && !(self.force || ledger.overwrite) => {
                    warnings.extend(Standing::Edited.check(&ledger.path(&file.path), false).err())
                }
                _ => stale.push(file),
            }
        }
        Ok(stale)
    }

    /// Returns whether the file was written.
    fn install(
        &self,
        ledger: &Ledger,
        file: &Planned,
        draft: Draft,
        standing: Standing,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<bool> {
        let (path, old) = (ledger.path(&file.path), ledger.entry(&file.path).unwrap_or_default());
        let kept = standing.check(&path, self.force || ledger.overwrite).err();
        // An engine would import it again for nothing.
        let is_there = standing == Standing::Ours
            && (old.hash.is_empty() || old.hash == draft.entry.hash)
            && !self.force;
        match kept {
            Some(warning) if !old.hash.is_empty() => warnings.push(warning),
            Some(_) if old.key != file.first_key => {
                let reason = "its sources have changed, and an earlier relievo left no way to tell whether it was edited";
                warnings.push(ownership::set_aside(&path, &ledger.path(ATTIC), reason)?);
                return ledger.install(draft).map(|()| true);
            }
            None if !is_there => return ledger.install(draft).map(|()| true),
            _ => {
                warnings.extend(kept);
                ledger.listing().files.insert(file.path.clone(), draft.entry);
            }
        }
        Ok(false)
    }
}

/// Whether an export lists the material of this name.
pub fn lister(export: &Export) -> Result<impl Fn(&str) -> bool + use<>> {
    let patterns: Vec<_> = export.materials.iter().map(|text| Pattern::new(text)).collect::<Result<_>>()?;
    Ok(move |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name)))
}
