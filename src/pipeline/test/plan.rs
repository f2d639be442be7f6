//! The cases that one run is to judge.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Catalog, Project};
use crate::report::Share;
use crate::scenario::{self, Case, CaseId, Scenario};
use crate::shard::Shard;

#[derive(Default)]
pub struct Plan {
    pub scenarios: Vec<Scenario>,
    pub unreadable: Vec<(String, Diagnostic)>,
    pub share: Option<Share>,
}

impl Plan {
    pub fn new(project: &Project, catalog: &Catalog, filters: &[String], shard: Option<Shard>) -> Self {
        let mut plan = Self::default();
        for (name, scenario) in scenario::load_matching(project, catalog, filters) {
            match scenario {
                Ok(scenario) => plan.scenarios.push(scenario),
                Err(error) => plan.unreadable.push((name, error)),
            }
        }
        if let Some(shard) = shard {
            plan.share = Some(Share { shard, of: plan.fingerprint(catalog) });
            plan.unreadable.retain(|(name, _)| shard.owns(name));
            for scenario in &mut plan.scenarios {
                // A material's cases go where it is baked, so that no shard needs the whole library.
                let owner = |case: &Case| {
                    if case.per_material { case.scene.material.clone() } else { case.id.to_string() }
                };
                scenario.cases.retain(|case| shard.owns(&owner(case)));
            }
        }
        plan
    }

    /// A run that checks nothing must not pass. A shard whose share happens to be empty may.
    pub fn require_some(self, project: &Project, filters: &[String]) -> Result<Self> {
        match filters {
            _ if !self.scenarios.is_empty() || !self.unreadable.is_empty() => Ok(self),
            [] => Err(Diagnostic::new("there is no scenario here")
                .in_file(&project.scenarios)
                .with_help("`relievo init` writes four to start from")),
            _ => Err(Diagnostic::new(format!("no scenario matches `{}`", filters.join("` or `"))).with_help(
                format!("a filter is part of the name of a file in {}", project.scenarios.display()),
            )),
        }
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.scenarios.iter().flat_map(|scenario| &scenario.cases)
    }

    /// The cases that have, or should have, a snapshot.
    pub fn snapshots(&self) -> Vec<&CaseId> {
        self.cases().filter(|case| case.snapshot.is_some()).map(|case| &case.id).collect()
    }

    fn fingerprint(&self, catalog: &Catalog) -> String {
        let mut names: BTreeSet<_> = self.cases().map(|case| case.id.to_string()).collect();
        names.extend(catalog.materials.iter().map(|material| material.name.clone()));
        blake3::hash(Vec::from_iter(names).join("\n").as_bytes()).to_hex()[..16].into()
    }
}
