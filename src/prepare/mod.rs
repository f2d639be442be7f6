//! Reads a material's sources and passes them through `bake`.
