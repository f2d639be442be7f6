//! One whole pass over a project, from sources to report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use super::{Plan, Runner};
use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::Cancel;
use crate::pipeline::bake::{self, Summary};
use crate::project::{Catalog, Pattern, Project};
use crate::render::{Inputs, Renderer};
use crate::report::{CaseResult, Folder, MaterialResult, Report, Share, Status};
use crate::scenario::Case;
use crate::snapshot::Store;
use crate::store::Manifest;

pub enum Event<'a> {
    /// `stage` is a verb: "baking".
    Progress {
        stage: &'static str,
        done: usize,
        total: usize,
    },
    Adapter(&'a str),
    Warning(&'a Diagnostic),
    /// A material's outputs, or an exported file.
    Removed(&'a str),
}

pub struct Suite<'a> {
    pub project: &'a Project,
    pub catalog: &'a Catalog,
    pub plan: &'a Plan,
    /// Bake only what the plan's cases read, rather than the whole project or the shard's share of it.
    pub only_needed: bool,
    pub bake: bake::Options,
    pub adapter: Option<&'a str>,
    pub on_event: &'a (dyn Fn(Event) + Sync),
}

impl Suite<'_> {
    /// Bakes, renders and judges. The report lists every material that it is answerable for.
    pub fn run(&self, pictures: Option<&Folder>) -> Result<(Report, Arc<Manifest>)> {
        let (summary, renderer) = self.prepare()?;
        for warning in self.plan.warnings(self.catalog, !self.only_needed) {
            (self.on_event)(Event::Warning(&warning));
        }
        let mut report = self.bake_report(&summary);
        let inputs = summary.materials.iter().filter_map(|outcome| {
            Some((outcome.name.clone(), summary.manifest.materials.get(&outcome.name)?.key.clone()))
        });
        report.shard = self.plan.share.clone().map(|share| Share { inputs: inputs.collect(), ..share });
        let descriptions =
            self.plan.scenarios.iter().map(|scenario| (scenario.name.clone(), scenario.description.clone()));
        report.scenarios = descriptions.collect();
        report.cases =
            self.plan.unreadable.iter().map(|(name, error)| CaseResult::unreadable(name, error)).collect();
        if let Some(mut renderer) = renderer {
            report.adapter = renderer.adapter().into();
            report.cases.extend(self.judge(&mut renderer, &summary, pictures));
        }
        Ok((report, summary.manifest))
    }

    /// Bakes while the adapter starts, which takes as long as a small bake. No case, no adapter.
    pub(super) fn prepare(&self) -> Result<(Summary, Option<Renderer>)> {
        let (summary, renderer) = thread::scope(|scope| {
            let opening =
                scope.spawn(|| self.plan.cases().next().map(|_| Renderer::open(self.adapter)).transpose());
            (self.bake(), opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (summary, renderer) = (summary?, renderer?);
        summary.warnings.iter().for_each(|warning| (self.on_event)(Event::Warning(warning)));
        summary.removed.iter().for_each(|name| (self.on_event)(Event::Removed(name)));
        renderer.iter().for_each(|renderer| (self.on_event)(Event::Adapter(renderer.adapter())));
        Ok((summary, renderer))
    }

    /// Whether the material is this run's to report, and not one that it borrows from another shard.
    fn owns(&self, material: &str) -> bool {
        self.plan.share.as_ref().is_none_or(|share| share.shard.owns(material))
    }

    pub(super) fn bake(&self) -> Result<Summary> {
        let mut options = self.bake.clone();
        if self.only_needed || self.plan.share.is_some() {
            let needed: BTreeSet<_> = self.plan.cases().flat_map(|case| case.scene.assets()).collect();
            options.skip_atlases = self.plan.cases().all(|case| case.scene.atlases().next().is_none());
            let atlases = self.project.atlases.iter().filter(|_| !options.skip_atlases);
            let members: Vec<_> =
                atlases.flat_map(|atlas| &atlas.materials).flat_map(|text| Pattern::new(text)).collect();
            let is_wanted = |name: &&String| {
                needed.contains(name.as_str())
                    || members.iter().any(|pattern| pattern.matches(name))
                    || (!self.only_needed && self.owns(name))
            };
            let sound = self.catalog.materials.iter().map(|material| &material.name);
            let names = sound.chain(self.catalog.broken.iter().map(|(name, _)| name));
            options.names = Some(names.filter(is_wanted).cloned().collect());
        }
        bake::run(self.project, self.catalog, &options, &Cancel::default(), &|event| {
            if let bake::Event::Progress { done, total } = event {
                (self.on_event)(Event::Progress { stage: "baking", done, total });
            }
        })
    }

    fn bake_report(&self, summary: &Summary) -> Report {
        let mut report = Report::default();
        for outcome in summary.materials.iter().filter(|outcome| self.owns(&outcome.name)) {
            let record = summary.manifest.materials.get(&outcome.name);
            report.materials.push(MaterialResult {
                name: outcome.name.clone(),
                status: serde_json::json!(outcome.status).as_str().unwrap_or_default().into(),
                error: outcome.error.clone(),
                source_hash: record.map(|record| record.source_hash.clone()),
                settings_hash: record.map(|record| record.settings_hash.clone()),
                findings: Vec::new(),
            });
        }
        for atlas in &summary.atlases {
            report.errors.extend(atlas.errors.iter().map(|error| format!("atlas {}: {error}", atlas.name)));
        }
        report
    }

    fn judge(
        &self,
        renderer: &mut Renderer,
        summary: &Summary,
        pictures: Option<&Folder>,
    ) -> Vec<CaseResult> {
        let inputs = Inputs { project: self.project, catalog: self.catalog, manifest: &summary.manifest };
        let store = Store::new(self.project);
        store.sweep();
        let runner = Runner { inputs: &inputs, store: &store, failed: &failures(summary), report: pictures };
        let cases: Vec<&Case> = self.plan.cases().collect();
        let (results, done) = (Mutex::new(BTreeMap::new()), AtomicUsize::new(0));
        (self.on_event)(Event::Progress { stage: "rendering", done: 0, total: cases.len() });
        renderer.warm_up(&inputs, cases.iter().map(|case| &case.scene));
        runner.run(renderer, &cases, &Cancel::default(), &|index, result, _| {
            results.lock().expect("inserting does not panic").insert(index, result);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            (self.on_event)(Event::Progress { stage: "rendering", done, total: cases.len() });
        });
        let mut results: Vec<_> =
            results.into_inner().expect("inserting does not panic").into_values().collect();

        // A case that hangs the GPU takes all later ones with it. Each gets a second try, on its own.
        if renderer.is_lost() {
            for (case, result) in
                cases.iter().zip(&mut results).filter(|(_, result)| result.status == Status::Error)
            {
                if renderer.is_lost() {
                    let Ok(reopened) = Renderer::open(self.adapter) else { break };
                    *renderer = reopened;
                }
                let slot = Mutex::new(result);
                runner.run(renderer, &[case], &Cancel::default(), &|_, again, _| {
                    **slot.lock().expect("assigning does not panic") = again;
                });
            }
        }
        results
    }
}

/// The materials that failed, each with its error.
pub(super) fn failures(summary: &Summary) -> BTreeMap<String, String> {
    summary
        .materials
        .iter()
        .filter_map(|outcome| Some((outcome.name.clone(), outcome.error.clone()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Overrides;

    #[test]
    fn cases_that_a_lost_device_took_with_it_are_run_again() {
        let folder = tempfile::tempdir().unwrap();
        let text = "size = [8, 8]\nsnapshot = false\nsweep.camera.angle = [0, 30]";
        crate::atomic::write(&folder.path().join("scenarios/a.toml"), text.as_bytes()).unwrap();
        crate::atomic::write(&folder.path().join("assets/flat_height.r16"), &[0; 32]).unwrap();
        let project = Project::open(folder.path(), &Overrides::default()).unwrap();
        let catalog = project.catalog().unwrap();
        let suite = Suite {
            project: &project,
            catalog: &catalog,
            plan: &Plan::new(&project, &catalog, &[], None),
            only_needed: false,
            bake: bake::Options::default(),
            adapter: None,
            on_event: &|_| {},
        };
        let (summary, Some(mut renderer)) = suite.prepare().unwrap() else { panic!("there are cases") };
        renderer.lose();
        let results = suite.judge(&mut renderer, &summary, None);
        assert!(
            matches!(&results[..], [a, b] if a.status == Status::Pass && b.status == Status::Pass),
            "{results:?}"
        );
    }
}
