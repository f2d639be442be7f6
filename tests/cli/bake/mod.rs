//! `bake`.
