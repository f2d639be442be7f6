//! From a frame to a verdict: expectations, waivers and the snapshot.

use std::collections::HashMap;

use crate::diagnostic::Result;
use crate::project::with_sidecar;
use crate::render::{Frame, Inputs};
use crate::report::{CaseResult, Check, Folder, Status, View};
use crate::scenario::{Case, Expectation, Metric};
use crate::snapshot::{Fingerprint, Outcome, Provenance, Snapshot, Store, difference, heat_map};

pub struct Judge<'a> {
    inputs: &'a Inputs<'a>,
    store: &'a Store,
    report: Option<&'a Folder>,
    adapter: String,
    /// Of the meshes and images that scenes read directly, by their paths in the assets folder.
    file_hashes: HashMap<&'a str, String>,
}

impl<'a> Judge<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        store: &'a Store,
        report: Option<&'a Folder>,
        adapter: &str,
        cases: &[&'a Case],
    ) -> Self {
        let mut file_hashes = HashMap::new();
        let assets = cases.iter().flat_map(|case| case.scene.assets());
        for path in assets.filter(|&name| !inputs.manifest.materials.contains_key(name)) {
            file_hashes.entry(path).or_insert_with(|| {
                let mut hasher = blake3::Hasher::new();
                for file in with_sidecar(&inputs.project.asset(path)) {
                    // The renderer reports a file that cannot be read.
                    hasher.update(&std::fs::read(file).unwrap_or_default());
                }
                hasher.finalize().to_string()
            });
        }
        Self { inputs, store, report, adapter: adapter.into(), file_hashes }
    }

    /// Leaves the render pending exactly if it is new or differs from its snapshot.
    pub fn verdict(&self, case: &Case, frame: &Result<Frame>) -> CaseResult {
        let mut result = match frame {
            Ok(frame) => self.judge(case, frame),
            Err(error) => CaseResult::failed(case, error),
        };
        if !result.awaits_decision()
            && let Err(error) = self.store.reject(&case.id)
        {
            result = result.with_error(&error);
        }
        result
    }

    fn judge(&self, case: &Case, frame: &Frame) -> CaseResult {
        let mut metrics = frame.metrics.clone();
        metrics.retain(|_, value| value.is_finite());
        let check = |&expectation: &Expectation| {
            let value = metrics.get(&expectation.metric).copied();
            let met = value.is_some_and(|value| expectation.admits(value));
            Check { expectation, value, met, waived: self.waiver(case, expectation.metric) }
        };
        let checks = case.expectations.iter().map(check).collect();

        let provenance = self.provenance(case);
        let compared = case.snapshot.map(|limits| -> Result<_> {
            let accepted = self.store.accepted(&case.id)?;
            let outcome = Outcome::of(accepted.as_ref(), &frame.picture, Some(&provenance), limits);
            if outcome.awaits_decision() {
                self.store.propose(&case.id, &frame.picture, &provenance)?;
            }
            Ok((outcome, accepted))
        });
        let (outcome, accepted, error) = match compared {
            Some(Ok((outcome, accepted))) => (Some(outcome), accepted, None),
            Some(Err(error)) => (None, None, Some(error)),
            None => (None, None, None),
        };
        let mut result = CaseResult::judged(case, metrics, checks, outcome);
        result.notes.clone_from(&frame.notes);
        result.proposed = result.awaits_decision().then(|| Fingerprint::of(&frame.picture));
        let pictures =
            self.report.map(|folder| illustrate(folder, &mut result, frame, &provenance, accepted));
        match error.or(pictures.and_then(Result::err)) {
            Some(error) => result.with_error(&error),
            None => result,
        }
    }

    /// The reason for which the case's material is excused from `metric`.
    fn waiver(&self, case: &Case, metric: Metric) -> Option<String> {
        let waivers = &self.inputs.catalog.get(&case.scene.material)?.waivers;
        let waiver = waivers.iter().find(|waiver| {
            waiver.scenario == case.id.scenario
                && waiver.metric.as_ref().is_none_or(|name| *name == metric.to_string())
        })?;
        Some(waiver.reason.clone())
    }

    pub fn provenance(&self, case: &Case) -> Provenance {
        let manifest = self.inputs.manifest;
        let (mut sources, mut settings) = (String::new(), String::new());
        for name in case.scene.assets() {
            if let Some(record) = manifest.materials.get(name) {
                sources += &record.source_hash;
                settings += &record.settings_hash;
            }
            sources.extend(self.file_hashes.get(name).map(String::as_str));
        }
        for atlas in case.scene.atlases().filter_map(|name| manifest.atlases.get(name)) {
            let places = case.scene.assets().filter_map(|name| atlas.entries.get(name));
            let places: Vec<_> = places.map(|entry| (entry.rect, entry.gutter)).collect();
            settings += &serde_json::json!([atlas.levels, atlas.format, places]).to_string();
        }
        let digest = |text: String| blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
        Provenance {
            source: digest(sources),
            settings: digest(settings),
            scenario: case.keys.clone(),
            relievo: env!("CARGO_PKG_VERSION").into(),
            adapter: self.adapter.clone(),
        }
    }
}

/// Puts a case's pictures in the report. The accepted one and its differences go in only where they differ.
fn illustrate(
    folder: &Folder,
    result: &mut CaseResult,
    frame: &Frame,
    provenance: &Provenance,
    accepted: Option<Snapshot>,
) -> Result<()> {
    folder.add_picture(result, View::New, &frame.picture, Some(provenance))?;
    let accepted = accepted.map(|snapshot| snapshot.picture).filter(|_| result.awaits_decision());
    let (changed, flip) = match (&accepted, &result.snapshot) {
        (Some(old), Some(Outcome::Differs { comparison, .. })) => {
            (difference(old, &frame.picture, comparison.limits.tolerance), heat_map(old, &frame.picture))
        }
        _ if result.status == Status::Fail => {
            (None, frame.exact.as_ref().and_then(|exact| heat_map(exact, &frame.picture)))
        }
        _ => (None, None),
    };
    let others = [
        (View::Exact, &frame.exact),
        (View::Accepted, &accepted),
        (View::Difference, &changed),
        (View::Flip, &flip),
    ];
    for (view, picture) in others {
        if let Some(picture) = picture {
            folder.add_picture(result, view, picture, None)?;
        }
    }
    Ok(())
}
