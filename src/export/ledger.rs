//! What relievo has written into an export's folder, which it shares with a game's own files.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::diagnostic::{Diagnostic, Result};

/// Engines pass over files whose names start with a dot.
const FILE: &str = ".relievo-export.json";
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    version: u64,
    /// For each material, its files' paths and keys. An empty key claims a file that is about to be written.
    pub materials: BTreeMap<String, BTreeMap<String, String>>,
}

impl Ledger {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { version: VERSION, materials: BTreeMap::new() });
            }
            read => read.map_err(|error| Diagnostic::io("read", &path, error))?,
        };
        let damaged = || {
            Diagnostic::new("this list of exported files is damaged")
                .in_file(&path)
                .with_help("restore it, or delete it together with the exported files")
        };
        let fields: serde_json::Value = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
        let version = fields["version"].as_u64().ok_or_else(damaged)?;
        if version > VERSION {
            let error = Diagnostic::new(format!("a newer relievo wrote this export, with version {version}"));
            return Err(error.in_file(&path).with_help("update relievo; nothing was overwritten"));
        }
        let ledger: Self = serde_json::from_value(fields).map_err(|_| damaged())?;
        let is_inside =
            |file: &String| Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        if ledger.materials.values().flat_map(BTreeMap::keys).all(is_inside) {
            Ok(ledger)
        } else {
            Err(damaged())
        }
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        atomic::write_with(&folder.join(FILE), |file| {
            std::io::Write::write_all(file, &serde_json::to_vec_pretty(self)?)
        })
    }
}
