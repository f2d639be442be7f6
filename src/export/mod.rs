//! Textures and settings as each engine reads them.
