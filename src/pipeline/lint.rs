//! Reads materials and lints them.
