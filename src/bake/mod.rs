//! Texels in, mip chains and atlases out. Pure: no files, no GPU.
