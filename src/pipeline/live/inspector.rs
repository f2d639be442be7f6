//! The thread that lints. It waits for the bake, so that a verdict never waits for it.

use std::sync::Arc;

use super::{Event, Shared};
use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::lint;
use crate::project::Project;

pub fn run(shared: &Shared) {
    while let Some((name, world)) = shared.wait_for(|agenda| {
        let world = agenda.world.clone().filter(|_| !agenda.is_baking && !agenda.is_stopping)?;
        let selected = agenda.focus.material.as_ref().and_then(|name| agenda.unlinted.take(name));
        let name = selected.or_else(|| agenda.unlinted.pop_first())?;
        agenda.is_linting = true;
        Some((name, world))
    }) {
        // The bake has said already why a failed material cannot be read.
        let material = world.survey.catalog.get(&name).filter(|_| !world.failed.contains_key(&name));
        let report = material.map(lint::material);
        shared.update(|agenda| {
            agenda.is_linting = false;
            let is_current = !agenda.unlinted.contains(&name)
                && agenda.world.as_ref().is_some_and(|now| {
                    !now.unbaked.contains(&name) && now.survey.catalog.get(&name).is_some()
                });
            agenda.outbox.extend(report.filter(|_| is_current).map(Arc::new).map(Event::Lint));
        });
    }
}

/// Goes by the files as they are now, not by the report on the screen, which an earlier fix may have outdated.
pub fn fix(project: &Project, name: &str) -> Result<String> {
    let catalog = project.catalog()?;
    let material = catalog
        .get(name)
        .ok_or_else(|| Diagnostic::new(format!("`{name}` cannot be read, so lint has no cure for it")))?;
    let Some(fixed) = lint::fix(&catalog, &[lint::material(material)]).pop().transpose()? else {
        return Ok(format!("Lint has no sure cure for {name}."));
    };
    let edits: Vec<String> = fixed.edits.iter().map(ToString::to_string).collect();
    let file = material.settings_file.strip_prefix(&project.root).unwrap_or(&material.settings_file);
    Ok(format!("Wrote {} to {}", edits.join(", "), file.display()))
}
