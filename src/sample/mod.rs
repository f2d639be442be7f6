//! The generator of the sample materials.
