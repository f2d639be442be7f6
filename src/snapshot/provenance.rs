//! What a render was made from, kept so that a later failure can name what changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// More changed keys than this are counted instead of listed.
const KEYS_LISTED: usize = 4;
const FILES_LISTED: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// A hash of the source images and meshes.
    pub source: String,
    /// Each of those files, and each material's settings, by a phrase that names it. Empty in the first release's.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<Input, BTreeMap<String, String>>,
    /// A hash of the settings of the materials and atlases.
    pub settings: String,
    /// The scene's keys as the scenario spells them.
    pub scenario: BTreeMap<String, String>,
    /// The version that rendered it.
    pub relievo: String,
    pub adapter: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    Source,
    Settings,
}

impl Provenance {
    /// Those of one kind whose hashes differ; or, where the snapshot has none, all that it could be.
    fn suspects(&self, accepted: &Self, kind: Input) -> String {
        let none = BTreeMap::new();
        let [old, new] = [accepted, self].map(|side| side.inputs.get(&kind).unwrap_or(&none));
        let changed =
            BTreeSet::from_iter(old.keys().chain(new.keys()).filter(|&name| old.get(name) != new.get(name)));
        let listed = Vec::from_iter(changed.iter().take(FILES_LISTED).map(|name| name.as_str())).join(", ");
        match changed.len() {
            0 => "of its materials, meshes or atlases".into(),
            count if count > FILES_LISTED => format!("{listed} and {} more", count - FILES_LISTED),
            2.. if old.is_empty() => format!("any of {listed}"),
            _ => listed,
        }
    }

    /// One phrase for each of the project's inputs that differs from `accepted`'s.
    pub fn inputs_changed_since(&self, accepted: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        if self.source != accepted.source {
            changes.push(format!("source ({})", self.suspects(accepted, Input::Source)));
        }
        if self.settings != accepted.settings {
            changes.push(format!("settings ({})", self.suspects(accepted, Input::Settings)));
        }
        if self.scenario != accepted.scenario {
            changes.push(format!("scenario ({})", changed_keys(&accepted.scenario, &self.scenario)));
        }
        changes
    }

    /// As `inputs_changed_since`, but it always names a suspect.
    pub fn changes_since(&self, accepted: &Self) -> Vec<String> {
        let mut changes = self.inputs_changed_since(accepted);
        if self.relievo != accepted.relievo {
            changes.push(format!("relievo ({} → {})", accepted.relievo, self.relievo));
        }
        // Another adapter is the normal case in a team, so it is a suspect only when there is no other.
        if changes.is_empty() {
            changes.push(if self.adapter == accepted.adapter {
                "no input, so this build of relievo, the driver or the snapshot file itself".into()
            } else {
                format!(
                    "no input, so this build of relievo or the adapter (accepted on {})",
                    accepted.adapter
                )
            });
        }
        changes
    }
}

fn changed_keys(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> String {
    let keys: BTreeSet<_> =
        old.keys().chain(new.keys()).filter(|&key| old.get(key) != new.get(key)).collect();
    let mut phrases: Vec<_> = keys
        .iter()
        .take(KEYS_LISTED)
        .map(|&key| {
            let [from, to] = [old, new].map(|keys| keys.get(key).map_or("default", String::as_str));
            format!("{key} {from} → {to}")
        })
        .collect();
    if keys.len() > KEYS_LISTED {
        phrases.push(format!("and {} more", keys.len() - KEYS_LISTED));
    }
    phrases.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_changed_is_named() {
        let keys =
            |steps: &str| [("size".into(), "64".into()), ("surface.max_steps".into(), steps.into())].into();
        let accepted = Provenance { scenario: keys("16"), relievo: "1.0".into(), ..Provenance::default() };
        let new = Provenance { scenario: keys("12"), adapter: "other".into(), ..accepted.clone() };
        assert_eq!(new.changes_since(&accepted), ["scenario (surface.max_steps 16 → 12)"]);
        let new = Provenance { relievo: "1.1".into(), ..accepted.clone() };
        assert_eq!(new.changes_since(&accepted), ["relievo (1.0 → 1.1)"]);
    }

    #[test]
    fn the_adapter_is_the_last_suspect() {
        let accepted = Provenance { adapter: "llvmpipe".into(), ..Provenance::default() };
        assert!(Provenance::default().changes_since(&accepted)[0].contains("accepted on llvmpipe"));
    }
}
