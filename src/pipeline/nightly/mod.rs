//! The whole run: bake, lint and test into one report folder.
