//! Renders cases and judges them. `test`, `nightly` and the TUI all run cases through `Runner`.

mod files;
mod frames;
mod judge;
mod plan;
mod suite;
mod upkeep;

use std::collections::BTreeMap;

pub use frames::frames;
use judge::Judge;
pub use plan::Plan;
pub use suite::{Event, Suite};
pub use upkeep::{Accepted, Pruned, accept, drop_outdated, prune};

use super::Cancel;
use crate::diagnostic::{Diagnostic, Result};
use crate::render::{Frame, Inputs, Renderer, Wants};
use crate::report::{CaseResult, Folder};
use crate::scenario::Case;
use crate::snapshot::Store;

pub struct Runner<'a> {
    pub inputs: &'a Inputs<'a>,
    pub store: &'a Store,
    /// The materials that could not be baked, each with its error. Their last good bakes must not pass for them.
    pub failed: &'a BTreeMap<String, String>,
    /// Read the exact picture back as well.
    pub exact: bool,
    /// Where each case's pictures go, if anywhere.
    pub report: Option<&'a Folder>,
}

impl Runner<'_> {
    /// Starts the cases in order. `on_case` gets each one's index, from any thread, as it is judged.
    pub fn run(
        &self,
        renderer: &mut Renderer,
        cases: &[&Case],
        cancel: &Cancel,
        on_case: &(dyn Fn(usize, CaseResult, Option<Frame>) + Sync),
    ) {
        let judge = Judge::new(self.inputs, self.store, self.report, renderer.adapter(), cases);
        let finish = |index: usize, frame: Result<Frame>| {
            on_case(index, judge.verdict(cases[index], &frame), frame.ok())
        };
        let wants = Wants { exact: self.exact || self.report.is_some(), ..Wants::default() };
        let (mut indices, mut renderable) = (Vec::new(), Vec::new());
        for (index, &case) in cases.iter().enumerate() {
            if let Err(error) = require_baked(case, self.failed) {
                finish(index, Err(error));
            } else {
                indices.push(index);
                renderable.push(case);
            }
        }
        frames(renderer, self.inputs, &renderable, wants, cancel, &|at, frame| finish(indices[at], frame));
    }
}

fn require_baked(case: &Case, failed: &BTreeMap<String, String>) -> Result<()> {
    let Some((name, error)) = case.scene.assets().find_map(|name| failed.get_key_value(name)) else {
        return Ok(());
    };
    let cause = error.lines().next().unwrap_or_default();
    Err(Diagnostic::new(format!("the material `{name}` could not be baked: {cause}")))
}
