//! `project`.
