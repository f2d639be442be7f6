//! Writes cures into the text of a material's file.

use toml_edit::{DocumentMut, Item, Value};

use super::report::Edit;
use crate::diagnostic::{Diagnostic, Result};

/// `text` with each edit made, and its comments, order and line endings as they were.
pub fn rewrite(text: &str, edits: &[Edit]) -> Result<String> {
    let invalid = |error: toml_edit::TomlError| Diagnostic::new(error.message());
    let mut document: DocumentMut = text.parse().map_err(invalid)?;
    // In a file of comments alone they count as trailing, and would end up below the new keys.
    let heading = if document.is_empty() { std::mem::take(&mut document).to_string() } else { String::new() };
    for edit in edits {
        let mut value: Value = edit.value.to_string().parse().map_err(invalid)?;
        match document.get_mut(&edit.key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => document[&edit.key] = Item::Value(value),
        }
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(heading.lines().chain(document.to_string().lines()).flat_map(|line| [line, ending]).collect())
}

#[cfg(test)]
mod tests {
    use super::{Edit, rewrite};

    fn edits() -> [Edit; 2] {
        [
            Edit { key: "invert".into(), value: true.into() },
            Edit { key: "encoding".into(), value: "srgb".into() },
        ]
    }

    #[test]
    fn a_fix_keeps_comments_order_and_line_endings() {
        let before =
            "# Scanned.\r\ninvert = false  # checked?\r\n\r\n# Too rough.\r\n[[waive]]\r\nscenario = 'a'\r\n";
        let after = "# Scanned.\r\ninvert = true  # checked?\r\nencoding = \"srgb\"\r\n\r\n# Too rough.\r\n[[waive]]\r\nscenario = 'a'\r\n";
        assert_eq!(rewrite(before, &edits()).unwrap(), after);
    }

    #[test]
    fn a_fix_goes_below_a_file_of_comments() {
        assert_eq!(
            rewrite("# Scanned.", &edits()).unwrap(),
            "# Scanned.\ninvert = true\nencoding = \"srgb\"\n"
        );
        assert_eq!(rewrite("", &edits()).unwrap(), "invert = true\nencoding = \"srgb\"\n");
    }
}
