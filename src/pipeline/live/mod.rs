//! Keeps every result current while files change.
