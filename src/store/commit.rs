//! Moves staged files into the baked folder and records them in the manifest.
//!
//! The order is: list the files that may end up unnamed, rename the outputs, replace the manifest, remove
//! what it no longer names. Wherever a run is killed, the manifest names only whole files, and the next
//! commit finishes the removing from that list.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use super::hash::hash_bytes;
use super::stamps::Stamp;
use super::{
    AtlasRecord, FileRecord, Folder, Manifest, MaterialRecord, Reread, Staged, read_if_present, stage,
};
use crate::diagnostic::{Diagnostic, Result};

/// The paths and hashes of files that relievo wrote and that the manifest may not name.
const UNSETTLED: &str = "unsettled.json";

pub struct Change {
    pub name: String,
    pub subject: Subject,
    /// By path. The record's other files are in place already.
    pub staged: Vec<(String, Staged)>,
}

/// The new record; `None` removes the old one, and its files.
pub enum Subject {
    Material(Option<Arc<MaterialRecord>>),
    Atlas(Option<Arc<AtlasRecord>>),
}

impl Subject {
    fn files(&self) -> Vec<(&String, &FileRecord)> {
        match self {
            Self::Material(record) => record.iter().flat_map(|record| record.each_file()).collect(),
            Self::Atlas(record) => record.iter().flat_map(|record| &record.files).collect(),
        }
    }

    /// The record of the same kind that `manifest` has under `name`.
    fn current(&self, manifest: &Manifest, name: &str) -> Self {
        match self {
            Self::Material(_) => Self::Material(manifest.materials.get(name).cloned()),
            Self::Atlas(_) => Self::Atlas(manifest.atlases.get(name).cloned()),
        }
    }

    fn enter(self, manifest: &mut Manifest, name: String) {
        match self {
            Self::Material(Some(record)) => drop(manifest.materials.insert(name, record)),
            Self::Material(None) => drop(manifest.materials.remove(&name)),
            Self::Atlas(Some(record)) => drop(manifest.atlases.insert(name, record)),
            Self::Atlas(None) => drop(manifest.atlases.remove(&name)),
        }
    }
}

impl Folder {
    /// Applies `changes` to the manifest as it is now, which other bakes may have added to. Returns the new
    /// manifest, and how each change went.
    pub fn commit(&self, changes: Vec<Change>) -> Result<(Arc<Manifest>, Vec<Result<()>>)> {
        let _lock = self.lock()?;
        let mut manifest = Arc::unwrap_or_clone(self.manifest()?);

        let list = self.state().join(UNSETTLED);
        let mut unsettled: Vec<(String, String)> =
            serde_json::from_slice(&read_if_present(&list)?).unwrap_or_default();
        for Change { name, subject, .. } in &changes {
            let old = subject.current(&manifest, name);
            let files = [old.files(), subject.files()].concat();
            unsettled.extend(files.into_iter().map(|(path, file)| (path.clone(), file.hash.clone())));
        }
        self.replace(&list, &serde_json::to_vec(&unsettled).expect("strings"))?;

        let apply = |Change { name, subject, staged }| {
            self.install(&subject, staged).map(|()| subject.enter(&mut manifest, name))
        };
        let results = changes.into_iter().map(apply).collect();
        let mut text = serde_json::to_vec_pretty(&manifest).expect("plain data");
        text.push(b'\n');
        self.replace(&self.root().join(Manifest::FILE), &text)?;
        let manifest = Arc::new(manifest);
        *self.manifest.lock().unwrap() = (manifest.clone(), hash_bytes(&text));

        if self.remove_unnamed(&manifest, &unsettled) {
            let _ = fs::remove_file(list);
        }
        stage::sweep(&self.state());
        Ok((manifest, results))
    }

    /// Whether a commit is due even with nothing to change: there is no manifest, or a run was cut short.
    pub fn needs_commit(&self) -> bool {
        !self.root().join(Manifest::FILE).exists()
            || self.state().join(UNSETTLED).exists()
            || stage::stages(&self.state()).next().is_some()
    }

    fn install(&self, subject: &Subject, staged: Vec<(String, Staged)>) -> Result<()> {
        for (output, _) in subject.files() {
            if !staged.iter().any(|(new, _)| new == output) && !self.path(output)?.exists() {
                let error = Diagnostic::new(format!("{output} was removed during the bake"));
                return Err(error.with_help("bake again"));
            }
        }
        for (output, Staged { record, file }) in staged {
            let path = self.path(&output)?;
            let install = || {
                fs::create_dir_all(path.parent().unwrap_or(self.root()))?;
                fs::rename(&file, &path)?;
                Stamp::of(&path)
            };
            let stamp = install().map_err(|error| self.unwritable(&output, error))?;
            self.outputs.remember(&output, stamp, &record.hash);
        }
        Ok(())
    }

    /// Removes each listed file that the manifest does not name, if its bytes are still the ones that relievo
    /// wrote. Returns whether none is left.
    fn remove_unnamed(&self, manifest: &Manifest, listed: &[(String, String)]) -> bool {
        let mut unnamed: HashMap<&str, Vec<&str>> = HashMap::new();
        listed.iter().for_each(|(output, hash)| unnamed.entry(output).or_default().push(hash));
        manifest.files().for_each(|(output, _)| drop(unnamed.remove(output.as_str())));
        if unnamed.is_empty() {
            return true;
        }
        // Where letter case does not count, a material renamed by case alone keeps its very files.
        let folded: HashMap<_, _> =
            manifest.files().map(|(output, _)| (output.to_lowercase(), output)).collect();
        let stamp = |output: &str| Stamp::of(&self.root().join(output)).ok();
        let mut all_gone = true;
        for (output, hashes) in unnamed {
            let is_in_use =
                folded.get(&output.to_lowercase()).is_some_and(|twin| stamp(twin) == stamp(output));
            if !is_in_use && hashes.iter().any(|hash| self.has_hash(output, hash, Reread::IfStampChanged)) {
                all_gone &= fs::remove_file(self.root().join(output)).is_ok();
            }
            if let Ok(path) = self.path(output) {
                // Only an empty folder can be removed.
                let folders = path.ancestors().skip(1).take(output.matches('/').count());
                folders.for_each(|folder| drop(fs::remove_dir(folder)));
            }
        }
        all_gone
    }
}
