//! PlayCanvas 2.24: `getParallax`, in src/scene/shader-lib/glsl/chunks/standard/frag/parallax.js.

use serde_json::json;

use super::Engine;
use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, Values, number};
use crate::export::{Bundle, Form, Map};
use crate::plane::Wrap;
use crate::render::{HitSource, Profile};
use crate::scenario::scene::Guard;
use crate::texture::HeightFormat;

pub const ENGINE: Engine = Engine { name: "playcanvas", shaders: &[OFFSET, POM], export };

/// It multiplies `heightMapFactor` by 0.1.
const SCALE: f64 = 10.0;
const CENTRED: Profile = Profile { height_ratio: Some(1.0 / SCALE), reference_plane: 0.5, ..TYPICAL };

const OFFSET: EngineShader = EngineShader {
    name: "playcanvas-offset",
    profile: Profile { hit_source: HitSource::OFFSET, guard: Guard::NoDivision, ..CENTRED },
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::OneFetch,
    parameters: |values| parameters("offset", values),
};

const POM: EngineShader = EngineShader {
    name: "playcanvas-pom",
    profile: Profile {
        hit_source: HitSource::PLAYCANVAS,
        min_steps: 1,
        max_steps: 16,
        refine_steps: 5,
        ..CENTRED
    },
    ratios: ANY_RATIO,
    reach: Some(|z| (5.0 / z.acos().tan()).min(1.0)),
    steps: Steps::Max(128),
    parameters: |values| {
        [parameters("occlusion", values), vec![("parallaxSamples", values.max_steps.to_string())]].concat()
    },
};

fn parameters(mode: &str, values: Values) -> Vec<(&'static str, String)> {
    vec![
        ("parallaxMode", mode.into()),
        ("heightMapFactor", number(SCALE * values.ratio)),
        ("heightMapBase", number(CENTRED.reference_plane)),
    ]
}

fn export(out: &mut Bundle<'_>) {
    let [u, v] = out.wraps("repeat", "clamp");
    let wrap = &format!("addressu: {u}; addressv: {v}");
    // Browsers decode a PNG to 8 bits, and grey to all three channels.
    let height = out.texture(Map::Height(HeightFormat::R8), Form::Png, &["heightMap; sRGB: off", wrap]);
    let normal = out.texture(Map::NormalOpenGl, Form::Png, &["normalMap; sRGB: off", wrap]);
    let albedo = out.albedo(Form::Png, &["diffuseMap; sRGB: on", wrap]);
    out.shader("StandardMaterial (set in the .json file already; load it as a material asset)", &POM, &[]);

    let material = json!({
        "mappingFormat": "path",
        "name": out.material.name,
        "heightMap": height,
        "normalMap": normal,
        "diffuseMap": albedo,
        "parallaxMode": "occlusion",
        "parallaxSamples": POM.profile.max_steps,
        "heightMapFactor": SCALE * out.record.height_ratio,
        "heightMapBase": CENTRED.reference_plane,
    });
    out.text("json", format!("{material:#}\n"));
    if out.record.wrap.contains(&Wrap::Clamp) {
        out.warn("a PlayCanvas material file holds no wrap mode, so set it on each texture");
    }
}
