//! `nightly`.
