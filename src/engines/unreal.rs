//! Unreal Engine 5. Its source is not public: `BumpOffset` follows Epic's description of the node, and
//! `ParallaxOcclusionMapping` a shader generated from that material function, whose defaults are assumed.

use super::Engine;
use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, float, number};
use crate::export::{Bundle, Form, Map};
use crate::render::{HitSource, Profile};
use crate::scenario::scene::Guard;
use crate::texture::HeightFormat;

pub const ENGINE: Engine = Engine { name: "unreal", shaders: &[BUMP_OFFSET, POM], export };

const BUMP_OFFSET: EngineShader = EngineShader {
    name: "unreal-bump-offset",
    profile: Profile {
        hit_source: HitSource::OFFSET,
        reference_plane: 0.5,
        guard: Guard::NoDivision,
        ..TYPICAL
    },
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::OneFetch,
    parameters: |values| {
        vec![
            ("Node", "BumpOffset".into()),
            ("Height Ratio", number(values.ratio)),
            ("Reference Plane", number(0.5)),
        ]
    },
};

const POM: EngineShader = EngineShader {
    name: "unreal-pom",
    profile: TYPICAL,
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::MinAndMax(128),
    parameters: |values| {
        vec![
            ("Node", "ParallaxOcclusionMapping".into()),
            ("Height Ratio", number(values.ratio)),
            ("Reference Plane", number(1.0)),
            ("Min Steps", values.min_steps.to_string()),
            ("Max Steps", values.max_steps.to_string()),
        ]
    },
};

fn export(out: &mut Bundle<'_>) {
    let [x, y] = out.wraps("Wrap", "Clamp");
    let tiling = &format!("X-axis Tiling Method: {x}; Y-axis Tiling Method: {y}");
    let grey =
        ["sRGB: off", "Compression Settings: Grayscale (G8/16)", "Mip Gen Settings: SimpleAverage", tiling];
    out.texture(Map::Height(HeightFormat::R16), Form::Png, &grey);
    let green = "Flip Green Channel: off (the map is DirectX)";
    out.texture(
        Map::NormalDirectX,
        Form::Png,
        &["sRGB: off", "Compression Settings: Normalmap", green, tiling],
    );
    out.albedo(Form::Png, &["sRGB: on", tiling]);
    out.shader("Parallax occlusion mapping", &POM, &["Heightmap Channel: (1, 0, 0, 0)"]);
    out.shader("Or one fetch", &BUMP_OFFSET, &[]);
    let centimetres = float(100.0 * out.record.height_ratio * out.tile()[0]);
    out.section("Or displacement", &[&format!("Magnitude: {centimetres} (cm)"), "Center: 1"]);
}
