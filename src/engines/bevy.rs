//! Bevy 0.19 and 0.20: `parallaxed_uv`, in bevy_pbr's parallax_mapping shader.

use super::Engine;
use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, Values, float};
use crate::export::{Bundle, Form, Map};
use crate::project::Container;
use crate::render::{HitSource, Profile, StepRule};
use crate::texture::HeightFormat;

pub const ENGINE: Engine = Engine { name: "bevy", shaders: &[OCCLUSION, RELIEF], export };

const OCCLUSION: EngineShader = EngineShader {
    name: "bevy-occlusion",
    profile: Profile {
        height_ratio: Some(0.1),
        min_steps: 1,
        max_steps: 16,
        step_rule: StepRule::Fractional,
        refetches: 1,
        absolute_divisor: true,
        mips: false,
        ..TYPICAL
    },
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::Max(128),
    parameters: |values| parameters("Occlusion", values),
};

const RELIEF: EngineShader = EngineShader {
    name: "bevy-relief",
    profile: Profile { hit_source: HitSource::RELIEF, refine_steps: 5, refetches: 0, ..OCCLUSION.profile },
    parameters: |values| parameters("Relief { max_steps: 5 }", values),
    ..OCCLUSION
};

/// As Rust source.
fn parameters(method: &str, values: Values) -> Vec<(&'static str, String)> {
    vec![
        ("parallax_mapping_method", format!("ParallaxMappingMethod::{method}")),
        ("parallax_depth_scale", float(values.ratio)),
        ("max_parallax_layer_count", float(values.max_steps.into())),
    ]
}

fn export(out: &mut Bundle<'_>) {
    let [width, height] = out.record.size;
    let format = match out.record.format {
        // wgpu takes a compressed texture only in whole blocks.
        HeightFormat::Bc4 if width % 4 != 0 || height % 4 != 0 => {
            out.warn(format!(
                "BC4 needs sides that are multiples of 4, so the {width}×{height} depth map is R16"
            ));
            HeightFormat::R16
        }
        format @ (HeightFormat::Bc4 | HeightFormat::R16f) => format,
        _ => HeightFormat::R16,
    };
    if format == HeightFormat::R16 {
        out.warn(
            "R16Unorm does not load on the web (WebGL 2 or WebGPU); for a web build set `format = \"r16f\"`",
        );
    }
    let [u, v] = out.wraps("Repeat", "ClampToEdge");
    let sampler = &format!("address_mode_u: {u}; address_mode_v: {v}");
    let (ktx2, linear) = (Form::Chain(Container::Ktx2), "is_srgb: false (sRGB off)");
    out.texture(Map::Depth(format), ktx2, &["StandardMaterial::depth_map; white is deep", linear, sampler]);
    out.texture(Map::NormalOpenGl, ktx2, &["StandardMaterial::normal_map_texture", linear, sampler]);
    out.albedo(ktx2, &["StandardMaterial::base_color_texture", "is_srgb: true", sampler]);
    out.shader("StandardMaterial", &OCCLUSION, &["flip_normal_map_y: false", "The mesh needs tangents."]);
}
