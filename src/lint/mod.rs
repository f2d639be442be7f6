//! Texels in, findings out. Pure: no files, no GPU.
