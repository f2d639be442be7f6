//! Keeps export folders current.
