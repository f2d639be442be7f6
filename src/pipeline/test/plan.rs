//! The cases that one run is to judge.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Catalog, Project};
use crate::report::Share;
use crate::scenario::{self, Case, CaseId, Metric, Scenario};
use crate::shard::Shard;
use crate::text::nearest;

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

    /// Waivers that name no scenario of this plan, or no metric, and so excuse nothing.
    pub fn idle_waivers(&self, catalog: &Catalog) -> Vec<Diagnostic> {
        let readable = self.scenarios.iter().map(|scenario| scenario.name.clone());
        let scenarios: Vec<_> =
            readable.chain(self.unreadable.iter().map(|(name, _)| name.clone())).collect();
        let metrics = Metric::ALL.map(|metric| metric.to_string());
        let mut warnings = Vec::new();
        for material in &catalog.materials {
            let names = material.waivers.iter().flat_map(|waiver| {
                [
                    ("scenario", Some(&waiver.scenario), &scenarios[..]),
                    ("metric", waiver.metric.as_ref(), &metrics[..]),
                ]
            });
            for (kind, name, known) in names {
                if let Some(name) = name.filter(|name| !known.contains(name))
                    && let Some(meant) = nearest(name, known.iter().map(String::as_str))
                {
                    let warning =
                        Diagnostic::new(format!("a waiver names the {kind} `{name}`, which does not exist"));
                    warnings.push(
                        warning
                            .in_file(&material.settings_file)
                            .with_help(format!("did you mean `{meant}`?")),
                    );
                }
            }
        }
        warnings
    }

    fn fingerprint(&self, catalog: &Catalog) -> String {
        let mut names: BTreeSet<_> = self.cases().map(|case| case.id.to_string()).collect();
        names.extend(catalog.materials.iter().map(|material| material.name.clone()));
        blake3::hash(Vec::from_iter(names).join("\n").as_bytes()).to_hex()[..16].into()
    }
}
