//! Keeps folders of engine-ready files current.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;

use super::Cancel;
use super::lint::sparingly;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{self, Ledger, Planned};
use crate::project::{Catalog, Export, Material, Pattern, Project};
use crate::store::Manifest;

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
    /// Write even the files that the ledger calls fresh.
    pub force: bool,
    pub cancel: &'a Cancel,
}

impl Exporter<'_> {
    /// Brings every `[[export]]` folder up to date with a bake. Reads no image where nothing changed.
    pub fn refresh(&self) -> Vec<Diagnostic> {
        let errors = |export| match self.table(export) {
            Ok(outcomes) => outcomes.into_iter().filter_map(|outcome| outcome.diagnostic).collect(),
            Err(error) => vec![error],
        };
        self.project.exports.iter().flat_map(errors).collect()
    }

    /// Makes the folder hold the table's materials and no others.
    pub fn table(&self, export: &Export) -> Result<Vec<Outcome>> {
        let patterns: Vec<Pattern> =
            export.materials.iter().map(|text| Pattern::new(text)).collect::<Result<_>>()?;
        let belongs =
            |name: &str| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name));
        let in_table =
            |error: Diagnostic| error.in_file(self.project.root.join(crate::project::PROJECT_FILE));
        let mut outcomes = self.run(export, &belongs, &belongs)?;
        // A name that matches nothing is reported, but does not hold the others back.
        let unknown = export
            .materials
            .iter()
            .filter_map(|text| Some((text, self.catalog.select(std::slice::from_ref(text)).err()?)));
        outcomes.extend(unknown.map(|(text, error)| Outcome::failed(text, in_table(error))));
        Ok(outcomes)
    }

    /// Exports the baked materials that are `wanted`, and removes the files of those that are gone or not `kept`.
    pub fn run(
        &self,
        Export { engine, out: folder, .. }: &Export,
        wanted: &dyn Fn(&str) -> bool,
        kept: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Outcome>> {
        let &Self { project, catalog, manifest, force, cancel } = self;
        project.reserve(folder)?;
        let before = Ledger::read(folder)?;
        let plans: BTreeMap<&str, (&Material, Vec<Planned>)> = (catalog.materials.iter())
            .filter(|material| wanted(&material.name))
            .filter_map(|material| Some((material, manifest.materials.get(&material.name)?)))
            .map(|(material, record)| {
                (material.name.as_str(), (material, export::plan(*engine, material, record)))
            })
            .collect();

        let mut ledger = before.clone();
        for (name, files) in &mut ledger.materials {
            // Another assets folder says nothing of whether the project's own materials are gone.
            let exists = catalog.get(name).is_some() || catalog.is_broken(name) || !project.has_own_assets;
            let stays = kept(name) && exists;
            let is_needed = |path: &String| match plans.get(name.as_str()) {
                Some((_, plan)) => plan.iter().any(|file| file.path == *path),
                None => stays,
            };
            files.retain(|path, _| is_needed(path) || !remove(folder, path));
        }

        let mut outcomes = Vec::new();
        let mut work = Vec::new();
        for (&name, (material, plan)) in &plans {
            match claim(ledger.materials.entry(name.into()).or_default(), plan, folder, force) {
                Ok(stale) => work.push((*material, plan, stale)),
                Err(error) => outcomes.push(Outcome::failed(name, error)),
            }
        }
        ledger.materials.retain(|_, files| !files.is_empty());
        // The claims go first, so that a run that is killed leaves no file that the next takes for the game's.
        if ledger != before {
            ledger.write(folder)?;
        }

        let claimed = ledger.clone();
        let texels =
            |(material, _, _): &(&Material, _, _)| manifest.materials[&material.name].size.iter().product();
        let results = sparingly(&work, texels, |(material, plan, stale)| {
            let attempts = stale.iter().take_while(|_| !cancel.is_cancelled());
            let attempts: Vec<_> =
                attempts.map(|&file| file.write(material, folder).map(|()| file)).collect();
            (*material, *plan, attempts)
        });
        for (material, plan, attempts) in results {
            let written = attempts.iter().flatten().map(|file| (file.path.clone(), file.key.clone()));
            ledger.materials.entry(material.name.clone()).or_default().extend(written);
            outcomes.push(match attempts.iter().find_map(|attempt| attempt.as_ref().err()) {
                Some(error) => Outcome::failed(&material.name, error.clone()),
                None => Outcome {
                    name: material.name.clone(),
                    status: if attempts.is_empty() { Status::Fresh } else { Status::Exported },
                    files: plan.iter().map(|file| file.path.clone()).collect(),
                    settings: plan.last().and_then(Planned::text).map(String::from),
                    error: None,
                    diagnostic: None,
                },
            });
        }
        if ledger != claimed {
            ledger.write(folder)?;
        }
        outcomes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(outcomes)
    }
}

/// The planned files that are stale or missing, which it marks so in `known`.
fn claim<'a>(
    known: &mut BTreeMap<String, String>,
    plan: &'a [Planned],
    folder: &Path,
    force: bool,
) -> Result<Vec<&'a Planned>> {
    let exists = |file: &Planned| folder.join(&file.path).exists();
    if let Some(file) = plan.iter().find(|file| !known.contains_key(&file.path) && exists(file)) {
        return Err(Diagnostic::new("relievo did not write this file, and will not replace it")
            .in_file(folder.join(&file.path))
            .with_help("move it away, or export to another folder"));
    }
    let stale: Vec<_> = plan
        .iter()
        .filter(|file| force || known.get(&file.path) != Some(&file.key) || !exists(file))
        .collect();
    known.extend(stale.iter().map(|file| (file.path.clone(), String::new())));
    Ok(stale)
}

/// Whether the file is gone. One that an engine holds open stays in the ledger for the next run.
fn remove(folder: &Path, file: &str) -> bool {
    let removed = std::fs::remove_file(folder.join(file));
    // Only empty folders go.
    let mut parents = Path::new(file).ancestors().skip(1).take_while(|parent| *parent != Path::new(""));
    let _ = parents.try_for_each(|parent| std::fs::remove_dir(folder.join(parent)));
    removed.is_ok() || removed.is_err_and(|error| error.kind() == ErrorKind::NotFound)
}
