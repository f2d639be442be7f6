//! Accepting renders and pruning snapshots. Both go by the cases that the scenario files have now.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::{Judge, Plan, Suite};
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Project;
use crate::render::Inputs;
use crate::report::Folder;
use crate::scenario::CaseId;
use crate::snapshot::{Acceptance, Provenance, Store};

/// Takes the pending renders, or those in the report folder `from`. Returns the cases that got a new
/// snapshot, and what went wrong with others.
pub fn accept(
    project: &Project,
    filters: &[String],
    from: Option<&Path>,
) -> Result<(Vec<CaseId>, Vec<Diagnostic>)> {
    let plan = Plan::new(project, &project.catalog()?, filters, None).require_some(project, filters)?;
    let store = Store::new(&project.snapshots);
    let report = from.map(Folder::open).transpose()?;
    let offered: HashSet<_> = report
        .iter()
        .flat_map(|(_, report)| {
            report.cases.iter().filter(|case| case.awaits_decision()).map(|case| &case.id)
        })
        .collect();

    let cases = plan.snapshots();
    let take = |&id: &&CaseId| match &report {
        None => Ok(store.accept(id, None)? == Acceptance::Done),
        Some(_) if !offered.contains(id) => Ok(false),
        Some((folder, _)) => store.replace(id, &folder.render(id)?).map(|()| true),
    };
    let outcomes: Vec<_> = cases.par_iter().map(take).collect();

    let mut errors: Vec<_> = plan.unreadable.iter().map(|(_, error)| error.clone()).collect();
    let mut accepted = Vec::new();
    for (&id, outcome) in cases.iter().zip(outcomes) {
        match outcome {
            Ok(is_taken) => accepted.extend(is_taken.then(|| id.clone())),
            Err(error) => errors.push(error),
        }
    }
    let known: HashSet<_> = cases.into_iter().collect();
    if let Some(stray) = offered.difference(&known).min().filter(|_| filters.is_empty()) {
        errors.push(
            Diagnostic::new(format!(
                "the report has renders of cases that this project lacks, such as {stray}"
            ))
            .with_help("check out the commit that the report was made from"),
        );
    }
    Ok((accepted, errors))
}

/// After a filtered run, drops the renders that earlier runs left pending and whose inputs have changed
/// since, as when an experiment is undone. `accept` would take them along with the new ones.
pub fn drop_outdated(run: &Suite) -> Result<()> {
    let &Suite { project, catalog, .. } = run;
    let store = Store::new(&project.snapshots);
    let judged: HashSet<_> = run.plan.snapshots().into_iter().collect();
    let mut plan = Plan::new(project, catalog, &[], None);
    for scenario in &mut plan.scenarios {
        scenario.cases.retain(|case| !judged.contains(&case.id) && store.has_pending(&case.id));
    }
    let cases: Vec<_> = plan.cases().collect();
    if cases.is_empty() {
        return Ok(());
    }
    let manifest = Suite { plan: &plan, bake: run.bake.clone(), ..*run }.bake()?.manifest;
    let inputs = Inputs { project, catalog, manifest: &manifest };
    let judge = Judge::new(&inputs, &store, None, "", &cases);
    for case in cases {
        let made_from = store.pending(&case.id).ok().flatten().and_then(|render| render.provenance);
        if made_from.is_some_and(|old| Provenance { adapter: String::new(), ..old } != judge.provenance(case))
        {
            store.reject(&case.id)?;
        }
    }
    Ok(())
}

/// Returns the obsolete files, which are gone unless this is a `dry_run`, and what went wrong.
pub fn prune(project: &Project, dry_run: bool) -> Result<(Vec<PathBuf>, Vec<Diagnostic>)> {
    if !project.scenarios.is_dir() {
        return Err(Diagnostic::new("there is no such folder, so every snapshot would count as obsolete")
            .in_file(&project.scenarios)
            .with_help("give -C the project's folder"));
    }
    if let Ok(snapshots) = dunce::canonicalize(&project.snapshots)
        && [&project.assets, &project.scenarios]
            .into_iter()
            .flat_map(dunce::canonicalize)
            .any(|folder| folder.starts_with(&snapshots))
    {
        return Err(Diagnostic::new(
            "the snapshots folder holds the project's sources too, so its PNGs cannot be pruned",
        )
        .in_file(&project.snapshots)
        .with_help("give the snapshots a folder of their own"));
    }
    let catalog = project.catalog()?;
    let plan = Plan::new(project, &catalog, &[], None);
    // A broken material may be a folder that cannot be read, and so hide cases from a glob.
    let mut errors: Vec<_> =
        plan.unreadable.iter().chain(&catalog.broken).map(|(_, error)| error.clone()).collect();
    if !errors.is_empty() {
        errors.push(
            Diagnostic::new("nothing is pruned until the list of cases is whole").with_help("mend the above"),
        );
        return Ok((Vec::new(), errors));
    }
    let store = Store::new(&project.snapshots);
    let mut obsolete = store.obsolete(plan.snapshots());
    if !dry_run {
        obsolete.retain(|path| store.prune(path).map_err(|error| errors.push(error)).is_ok());
    }
    Ok((obsolete, errors))
}
