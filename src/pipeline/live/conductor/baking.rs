//! Brings the outputs up to date with the survey.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Conductor;
use crate::diagnostic::Result;
use crate::pipeline::bake::{self, Status, Summary};
use crate::pipeline::live::{Event, Survey, Topic, lock};
use crate::pipeline::{Cancel, export};
use crate::project::Output;
use crate::scenario::Scene;

/// Materials in the first share of a large bake. Each share is twice the last, and frees its cases when it is
/// done: verdicts come early, and the manifest is written only a few times more.
const FIRST_SHARE: usize = 16;

impl Conductor {
    /// Bakes, packs and exports, until that is done or a newer save cancels it.
    pub(super) fn catch_up(&mut self) {
        let cancel = lock(&self.shared.cancel).clone();
        if !self.is_unfinished {
            return;
        }
        // With the assets folder out of reach, every material would fail for the one cause.
        if !self.problems.contains_key(&Topic::Assets) {
            self.shared.emit(Event::Baking(self.world.unbaked.iter().cloned().collect()));
            let result = self.bake_materials(&cancel).and_then(|()| self.pack_and_export(&cancel));
            if cancel.is_cancelled() {
                return;
            }
            self.is_unfinished = self.attempt(Topic::Bake, result).is_none();
        }
        self.shared.update(|agenda| agenda.is_baking = false);
    }

    fn bake_materials(&mut self, cancel: &Cancel) -> Result<()> {
        let mut share = FIRST_SHARE;
        while !self.world.unbaked.is_empty() && !cancel.is_cancelled() {
            let focus = lock(&self.shared.agenda).focus.clone();
            let in_view =
                focus.material.as_deref().into_iter().chain(focus.preview.iter().flat_map(Scene::assets));
            let mut names: Vec<String> =
                in_view.filter_map(|name| self.world.unbaked.get(name)).cloned().collect();
            if names.is_empty() {
                names = self.world.unbaked.iter().take(share).cloned().collect();
                share *= 2;
            }
            let summary = self.bake(names, true, cancel);
            self.shared.update(|agenda| {
                let baked = summary.iter().flat_map(|summary| &summary.materials);
                agenda.unlinted.extend(baked.map(|outcome| outcome.name.clone()));
                agenda.publish(self.world.clone());
            });
            summary?;
        }
        Ok(())
    }

    fn pack_and_export(&mut self, cancel: &Cancel) -> Result<()> {
        if cancel.is_cancelled() {
            return Ok(());
        }
        let summary = self.bake(Vec::new(), false, cancel)?;
        if cancel.is_cancelled() {
            return Ok(());
        }
        let troubled = self.problems.keys().filter(|topic| matches!(topic, Topic::Atlas(_)));
        let mut errors: BTreeMap<_, _> = troubled.map(|topic| (topic.clone(), Vec::new())).collect();
        errors.extend(summary.atlases.into_iter().map(|atlas| (Topic::Atlas(atlas.name), atlas.errors)));
        errors.into_iter().for_each(|(topic, errors)| self.report(topic, errors));
        self.world.unpacked = Some(BTreeSet::new());
        self.shared.update(|agenda| agenda.publish(self.world.clone()));

        let Survey { project, catalog, .. } = &self.world.survey;
        let exported = export::Exporter::new(project, catalog, &self.world.manifest, cancel).refresh();
        if !cancel.is_cancelled() {
            self.report(Topic::Export, exported.errors());
        }
        exported.removed.into_iter().for_each(|file| self.shared.emit(Event::RemovedExport(file)));
        exported.warnings.into_iter().for_each(|warning| self.shared.emit(Event::Warning(warning)));
        Ok(())
    }

    fn bake(&mut self, names: Vec<String>, skip_atlases: bool, cancel: &Cancel) -> Result<Summary> {
        let world = &self.world;
        let pass_on = |event| match event {
            bake::Event::Material(outcome) => {
                let is_news = outcome.status != Status::Fresh || world.failed.contains_key(&outcome.name);
                self.shared.emit(Event::Material { outcome: *outcome, is_news });
            }
            bake::Event::Removed(name) => self.shared.emit(Event::Removed(name)),
            bake::Event::Height { material, record, levels } => self.shared.update(|agenda| {
                // The same generation as it will have once it is committed.
                let mut ahead = world.clone();
                ahead.note_bake(&material, Status::Baked, None);
                agenda.levels = Some((record.files[&Output::Height].key.clone(), levels));
                Arc::make_mut(&mut ahead.manifest).materials.insert(material, record);
                agenda.publish(ahead);
                agenda.is_ahead = true;
            }),
            bake::Event::Progress { .. } => {}
        };
        let hand_over = names.len() == 1;
        let options =
            bake::Options { names: Some(names), skip_atlases, hand_over, ..bake::Options::default() };
        let summary =
            self.baker.run(&world.survey.project, &world.survey.catalog, &options, cancel, &pass_on)?;
        summary.warnings.iter().for_each(|warning| self.shared.emit(Event::Warning(warning.clone())));
        for outcome in &summary.materials {
            self.world.note_bake(&outcome.name, outcome.status, outcome.error.clone());
        }
        for atlas in summary.atlases.iter().filter(|atlas| atlas.status == Status::Baked) {
            *self.world.writes.entry(atlas.name.clone()).or_default() += 1;
        }
        if !Arc::ptr_eq(&self.world.manifest, &summary.manifest) {
            self.world.manifest = summary.manifest.clone();
            self.shared.emit(Event::Manifest(summary.manifest.clone()));
        }
        Ok(summary)
    }
}
