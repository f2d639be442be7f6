//! From changed paths to a new survey, and to what it outdates.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Conductor, Errand};
use crate::pipeline::live::survey::{Changes, Scenarios};
use crate::pipeline::live::world::World;
use crate::pipeline::live::{Event, Survey, Topic, lock};
use crate::project::{Catalog, Project};
use crate::report::CaseResult;
use crate::snapshot::Store;
use crate::store::Manifest;
use crate::watch::{Notice, Watcher};

impl Conductor {
    /// Reads again what the changes may have touched, and marks what they outdate.
    pub(super) fn resurvey(&mut self, changes: &Changes) {
        let before = self.world.survey.clone();
        let mut now = before.clone();
        let is_reconfigured = changes.cover(&before.project_file());
        if is_reconfigured {
            let project = Project::open(&before.project.root, &self.options.overrides);
            now.project = self.attempt(Topic::Project, project).map_or(now.project, Arc::new);
        }
        if is_reconfigured || now.needs_new_catalog(changes) {
            let catalog = self.attempt(Topic::Assets, now.project.catalog());
            let old = &before.catalog;
            let differs = |new: &Catalog| {
                (&new.materials, &new.broken, &new.unmatched) != (&old.materials, &old.broken, &old.unmatched)
            };
            now.catalog = catalog.filter(differs).map_or(now.catalog, Arc::new);
        }
        if is_reconfigured || now.needs_new_scenarios(changes, &before) {
            now.scenarios = Scenarios::load(&now.project, &now.catalog);
        }

        let World { manifest, failed, unbaked, unpacked, .. } = &mut self.world;
        let lost_outputs = now.misses_the_manifest(changes)
            || changes.cover(&now.project.baked)
                && !Manifest::read(&now.project.baked).is_ok_and(|on_disk| on_disk == **manifest);
        let names: BTreeSet<&String> = now.material_names().collect();
        failed.retain(|name, _| names.contains(name));
        unbaked.retain(|name| names.contains(name));
        unbaked.extend(now.affected(changes, &before).cloned());
        if is_reconfigured || lost_outputs {
            unbaked.extend(names.iter().copied().cloned());
        }
        let is_renamed = !now.material_names().eq(before.material_names());
        if is_reconfigured || lost_outputs || is_renamed {
            *unpacked = None;
        }
        self.is_unfinished |= unpacked.is_none() || !unbaked.is_empty();
        // One that was never baked has no outputs for the bake to remove.
        let gone = before
            .material_names()
            .filter(|name| !names.contains(name) && !manifest.materials.contains_key(*name));
        gone.for_each(|name| self.shared.emit(Event::Removed(name.clone())));

        let is_rescripted = !Arc::ptr_eq(&now.scenarios, &before.scenarios);
        self.world.survey = now;
        if is_rescripted || !Arc::ptr_eq(&self.world.survey.catalog, &before.catalog) {
            self.watch();
            self.announce(Some(&before), changes);
        }
        let project = &self.world.survey.project;
        self.shared.update(|agenda| {
            agenda.is_baking = self.is_unfinished;
            agenda.owes_idle |= self.is_unfinished || is_rescripted;
            agenda.publish(self.world.clone());
            if changes.reach_into(&project.snapshots) {
                agenda.recheck_snapshots(&Store::new(project), changes);
            }
            if project.snapshots != before.project.snapshots {
                agenda.outdate_all();
            }
        });
    }

    pub(super) fn watch(&mut self) {
        let targets = self.world.survey.targets();
        if self.watcher.as_ref().is_some_and(|(watched, _)| *watched == targets) {
            return;
        }
        let (shared, errands) = (self.shared.clone(), self.errands.clone());
        let project = self.world.survey.project.clone();
        let notify = move |notice| {
            // Our own outputs must not interrupt the bake that writes them.
            let is_input =
                |path: &PathBuf| !path.starts_with(&project.baked) && !path.starts_with(&project.snapshots);
            // Under the lock, so that `collect` cannot take the errand and then have its new bake cancelled.
            let cancel = lock(&shared.cancel);
            if matches!(&notice, Notice::Changed(paths) if paths.iter().any(is_input)) {
                cancel.cancel();
            }
            let _ = errands.send(Errand::Notice(notice));
        };
        self.watcher = Some((targets.clone(), Watcher::start(targets, self.options.poll, notify)));
    }

    pub(super) fn announce(&self, before: Option<&Survey>, changes: &Changes) {
        self.shared.emit(Event::Surveyed(self.world.survey.clone()));
        for (name, error) in self.world.survey.scenarios.unreadable() {
            let was = before.and_then(|before| before.scenarios.0.get(name)?.as_ref().err());
            if was != Some(error) || error.file.as_ref().is_some_and(|file| changes.0.contains(file)) {
                self.shared.emit(Event::Case(Box::new(CaseResult::unreadable(name, error))));
            }
        }
    }
}
