//! Every hash that relievo stores: the first 128 bits of BLAKE3, in hexadecimal.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result};

pub fn hash_bytes(bytes: &[u8]) -> String {
    hex(blake3::hash(bytes))
}

/// The hash of a value's JSON.
pub fn hash_of(value: &impl Serialize) -> String {
    hash_bytes(&serde_json::to_vec(value).expect("keys are hashed from plain data"))
}

/// The hash and the length of all that `reader` holds.
pub fn hash_stream(reader: impl Read) -> io::Result<(String, u64)> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(reader)?;
    Ok((hex(hasher.finalize()), hasher.count()))
}

pub fn hash_file(path: &Path) -> Result<String> {
    let hashed = File::open(path).and_then(hash_stream);
    hashed.map(|(hash, _)| hash).map_err(|error| Diagnostic::io("read", path, error))
}

fn hex(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].to_owned()
}
