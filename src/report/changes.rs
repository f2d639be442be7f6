//! What differs between one nightly run and the one before.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Its states are those of a case.
    Case,
    /// Whether it bakes: "ok" or "failed".
    Material,
    /// A material's source images, by hash.
    Source,
    /// A material's settings, by hash.
    Settings,
    /// One lint rule on one material, by severity.
    Finding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub kind: Kind,
    pub name: String,
    /// `None`: it was not there.
    pub from: Option<String>,
    /// `None`: it is gone.
    pub to: Option<String>,
}

pub fn changes(before: &Report, after: &Report) -> Vec<Change> {
    let (old, new) = (states(before), states(after));
    // A run that lost a shard says nothing about what that shard held.
    let (old_is_whole, new_is_whole) = (before.missing_shards.is_empty(), after.missing_shards.is_empty());
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let change = |key: &(Kind, String)| {
        let (kind, from, to) = (key.0, old.get(key).cloned(), new.get(key).cloned());
        let is_news = match (&from, &to) {
            (Some(from), Some(to)) => from != to,
            // These come and go with their material, which is listed.
            _ if matches!(kind, Kind::Source | Kind::Settings) => false,
            (None, _) => old_is_whole,
            (_, None) => new_is_whole,
        };
        is_news.then(|| Change { kind, name: key.1.clone(), from, to })
    };
    keys.into_iter().filter_map(change).collect()
}

fn states(report: &Report) -> BTreeMap<(Kind, String), String> {
    let mut states = BTreeMap::new();
    for case in &report.cases {
        states.insert((Kind::Case, case.id.to_string()), case.status.name().into());
    }
    for material in &report.materials {
        let name = &material.name;
        states.insert(
            (Kind::Material, name.clone()),
            if material.error.is_none() { "ok" } else { "failed" }.into(),
        );
        states.extend(material.source_hash.clone().map(|hash| ((Kind::Source, name.clone()), hash)));
        states.extend(material.settings_hash.clone().map(|hash| ((Kind::Settings, name.clone()), hash)));
        for finding in &material.findings {
            states.insert((Kind::Finding, format!("{name}: {}", finding.rule)), finding.severity.to_string());
        }
    }
    states
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        let noun = match self.kind {
            Kind::Source => return write!(f, "material {name}: a source image changed"),
            Kind::Settings => return write!(f, "material {name}: its settings changed"),
            Kind::Case => "case",
            Kind::Material => "material",
            Kind::Finding => "lint",
        };
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => write!(f, "{noun} {name}: {from} → {to}"),
            (None, Some(to)) => write!(f, "{noun} {name}: added ({to})"),
            (_, None) => write!(f, "{noun} {name}: gone"),
        }
    }
}
