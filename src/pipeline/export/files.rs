//! One material's files in an export: which are stale, and which may be replaced.

use super::{Exporter, Status};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{Bundle, Planned};
use crate::ownership::{self, Draft, Entry, Ledger, Standing};
use crate::pipeline::bake::is_baked_from;

/// Where a file goes that a version 1 ledger lists, when nothing shows whether it was edited.
const ATTIC: &str = ".relievo-kept";

impl Exporter<'_> {
    /// Writes all of a material's stale files, but for those that were edited; or none.
    pub(super) fn material(
        &self,
        ledger: &Ledger,
        bundle: &Bundle,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Status> {
        let Bundle { material, record, files: plan, .. } = bundle;
        let stale = self.stale(ledger, plan, warnings)?;
        if stale.is_empty() {
            return Ok(Status::Fresh);
        }
        // The files are made from the sources and keyed by the record, so the two must agree throughout.
        let is_current = || is_baked_from(material, record);
        let wanted = is_current()
            .then_some(stale)
            .into_iter()
            .flatten()
            .take_while(|_| !self.session.cancel.is_cancelled());
        let drafts: Vec<_> =
            wanted.map(|file| Ok((file, file.draft(material, ledger)?))).collect::<Result<_>>()?;
        if self.session.cancel.is_cancelled() {
            return Ok(Status::Fresh);
        }
        if drafts.is_empty() || !is_current() {
            let warning =
                format!("`{}` has to be baked first, so its export is left as it is", material.name);
            warnings.push(Diagnostic::new(warning).with_help("run `relievo bake`"));
            return Ok(Status::Fresh);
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
