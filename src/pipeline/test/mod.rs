//! Renders cases and judges them. `test`, `nightly` and the TUI all run cases through `Runner`.

mod judge;
mod plan;
mod render;
mod suite;
mod upkeep;

use std::collections::BTreeMap;

use judge::Judge;
pub use plan::Plan;
pub use upkeep::{Accepted, Pruned};

use crate::diagnostic::{Diagnostic, Result};
use crate::parallel;
use crate::render::{Frame, Inputs, Renderer, order_by_reference};
use crate::report::{CaseResult, ReportFolder};
use crate::scenario::Case;
use crate::snapshot::Store;

pub struct Runner<'a> {
    pub inputs: &'a Inputs<'a>,
    pub store: &'a Store,
    /// The materials that could not be baked, each with its error. Their last good bakes must not pass for them.
    pub failed: &'a BTreeMap<String, Diagnostic>,
    /// Where each case's pictures go, if anywhere.
    pub report: Option<&'a ReportFolder>,
}

impl Runner<'_> {
    /// Starts with the first case. `on_case` gets each one's index, from any thread, as it is judged.
    pub fn run(
        &self,
        renderer: &Renderer,
        cases: &[&Case],
        on_case: &(dyn Fn(usize, CaseResult, Option<Frame>) + Sync),
    ) {
        let judge = Judge::new(self.inputs, self.store, self.report, renderer.adapter(), cases);
        let order = order_by_reference(&Vec::from_iter(cases.iter().map(|case| &case.scene)));
        parallel::for_each(cases.len(), |turn| {
            let (index, case) = (order[turn], cases[order[turn]]);
            let (result, frame) = judge.verdict(case, |wants| {
                require_baked(case, self.failed)?;
                renderer.render(self.inputs, &case.scene, wants)
            });
            on_case(index, result, frame);
        });
    }
}

fn require_baked(case: &Case, failed: &BTreeMap<String, Diagnostic>) -> Result<()> {
    let Some((name, error)) = case.scene.assets().find_map(|name| failed.get_key_value(name)) else {
        return Ok(());
    };
    let cause = Diagnostic { help: None, ..error.clone() };
    Err(Diagnostic::new(format!("the material `{name}` could not be baked: {cause}")))
}
