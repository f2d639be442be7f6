//! How much memory a bake will take, judged from headers alone.

use super::colour::open;
use super::height::can_stream;
use crate::bake::{fit, level_bytes};
use crate::project::{HeightFrom, Material, Output, Role};
use crate::source::Header;
use crate::texture::TexelFormat;

/// Bytes for each texel while normals are integrated: the vectors, and two planes of doubles.
const INTEGRATION_BYTES: usize = 12 + 2 * 8;

/// About the most bytes that making `outputs` holds at once. `header` is the height source's.
pub fn peak_memory(material: &Material, header: Header, outputs: &[Output]) -> usize {
    let settings = &material.settings;
    let chain = |format, size| level_bytes(format, fit(size, settings.max_size), 0) * 4 / 3;
    let from_own_source = |role| {
        let header = open(material, role).ok()??.header;
        Some(header.decoding_bytes() + chain(TexelFormat::Rgba8, header.size))
    };
    let held = held_bytes(material, header);
    let made = |output| match output {
        Output::Height if can_stream(settings, header) => 0,
        Output::Height => held,
        Output::Min | Output::Max => {
            held + 2 * chain(TexelFormat::Grey(settings.format), header.size).max(header.texels())
        }
        Output::Normal => {
            held + from_own_source(Role::Normal).unwrap_or(chain(TexelFormat::Rgba8, header.size))
        }
        Output::Albedo => held + from_own_source(Role::Albedo).unwrap_or(0),
    };
    header.decoding_bytes() + outputs.iter().map(|&output| made(output)).max().unwrap_or(0)
}

/// Of a height that is held whole.
pub fn held_bytes(material: &Material, header: Header) -> usize {
    header.texels()
        * match material.settings.height_from {
            HeightFrom::Height => header.sample_bytes(),
            HeightFrom::Albedo => 4,
            HeightFrom::Normal => INTEGRATION_BYTES,
        }
}
