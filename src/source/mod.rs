//! Image files in, texels out. The only module that knows source formats.
