//! Reading users' TOML files, with errors that name the line.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::diagnostic::{Diagnostic, Result};
use crate::text::nearest;

pub struct TomlFile {
    pub path: PathBuf,
    pub text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, error))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(Diagnostic::new("this is not UTF-8 text")
                .in_file(path)
                .with_help("save it as UTF-8"));
        }
        Ok(Self { path: path.into(), text: text.into_owned() })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().map(|span| self.line_at(span.start));
            explain(error.message()).in_file(&self.path).at_line(line)
        })
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32 + 1
    }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`" to offer the nearest key.
pub fn explain(message: &str) -> Diagnostic {
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field")
        && let Some(key) = quoted.next()
        && let Some(known) = nearest(key, quoted)
    {
        return Diagnostic::new(format!("unknown key `{key}`")).with_help(format!("did you mean `{known}`?"));
    }
    Diagnostic::new(message)
}
