//! What the live pipeline tells its view, and what the view may ask of it.

use std::sync::Arc;

use super::Survey;
use crate::diagnostic::{Diagnostic, Result};
use crate::lint;
use crate::pipeline::bake::Outcome;
use crate::plane::Picture;
use crate::report::CaseResult;
use crate::scenario::{CaseId, Metrics, Scene};
use crate::snapshot::Fingerprint;
use crate::store::Manifest;

pub enum Event {
    /// The project as it now is. It comes before any other event about what is new in it.
    Surveyed(Survey),
    /// These materials are about to be checked, and baked if they are stale.
    Baking(Vec<String>),
    /// `is_news` unless it was fresh and had been so before.
    Material {
        outcome: Outcome,
        is_news: bool,
    },
    Removed(String),
    /// A file, with its folder.
    RemovedExport(String),
    /// A trouble that fails nothing, such as an export that was edited and is kept.
    Warning(Diagnostic),
    Manifest(Arc<Manifest>),
    Lint(Arc<lint::Report>),
    /// The verdicts of these cases are out of date.
    Queued(Vec<CaseId>),
    /// The verdicts of these hold after all.
    Unqueued(Vec<CaseId>),
    Case(Box<CaseResult>),
    Preview(Box<Scene>, Result<Preview>),
    Adapter(String),
    /// Replaces what was last said on the topic. No diagnostics: it is mended.
    Problems(Topic, Vec<Diagnostic>),
    /// How a request came out, in words.
    Reply(Result<String>),
    /// A scenario of this name was written.
    Saved(String),
    /// Start-up, or a batch of changes, has been dealt with in full.
    Idle,
    /// One of the pipeline's threads panicked, and nothing more will come.
    Crashed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Project,
    Assets,
    /// The bake as a whole, as when the disk is full.
    Bake,
    Atlas(String),
    Export,
    Adapter,
    Watcher,
}

pub struct Preview {
    pub picture: Arc<Picture>,
    pub exact: Option<Arc<Picture>>,
    pub metrics: Metrics,
    pub notes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Request {
    Focus(Box<Focus>),
    Decide(Decision),
    /// Writes lint's sure cures for a material.
    Fix(String),
    SaveScenario(Box<Scene>),
    /// Checks every file and judges every case again.
    Rerun,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    /// These very renders, and none that has come since.
    Accept(Vec<(CaseId, Fingerprint)>),
    Reject(CaseId),
}

/// What the user is looking at. Its work is done first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub material: Option<String>,
    pub case: Option<CaseId>,
    /// To be rendered now, and again whenever what it reads changes.
    pub preview: Option<Scene>,
}
