//! Babylon.js 9.39: `parallaxOffset` and `parallaxOcclusion`, in Shaders/ShadersInclude/bumpFragmentFunctions.fx.

use serde_json::json;

use super::Engine;
use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, Values, number};
use crate::export::{Bundle, Form, Map};
use crate::render::{HitSource, Profile};
use crate::scenario::scene::Guard;

pub const ENGINE: Engine = Engine { name: "babylon", shaders: &[OFFSET, POM], export };

const OFFSET: EngineShader = EngineShader {
    name: "babylon-offset",
    profile: Profile {
        hit_source: HitSource::BABYLON_OFFSET,
        reference_plane: 0.0,
        guard: Guard::NoDivision,
        ..TYPICAL
    },
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::OneFetch,
    parameters: |values| parameters(false, values),
};

const POM: EngineShader = EngineShader {
    name: "babylon-pom",
    profile: Profile { hit_source: HitSource::BABYLON_POM, min_steps: 4, max_steps: 15, ..TYPICAL },
    ratios: ANY_RATIO,
    reach: Some(|z| 15.0 / (15.0 + 11.0 * z)),
    steps: Steps::Fixed,
    parameters: |values| parameters(true, values),
};

fn parameters(occlusion: bool, values: Values) -> Vec<(&'static str, String)> {
    vec![
        ("useParallax", "true".into()),
        ("useParallaxOcclusion", occlusion.to_string()),
        ("parallaxScaleBias", number(values.ratio)),
    ]
}

fn export(out: &mut Bundle<'_>) {
    // The tangent frame that it derives in a left-handed scene, its default, points against both UV axes.
    let normal = out.texture(
        Map::ReversedNormalAndHeight,
        Form::Png,
        &["bumpTexture; its alpha is the height, in 8 bits"],
    );
    let albedo = out.albedo(Form::Png, &["diffuseTexture"]);
    let green = "invertNormalMapX and invertNormalMapY: false, since they turn the parallax too";
    out.shader(
        "StandardMaterial (set in the .json file already; load it with Material.Parse)",
        &POM,
        &[green, "For a left-handed scene, and a mesh without tangents."],
    );

    let [u, v] = out.wraps(1, 0);
    let texture = |name: String| json!({ "name": name, "wrapU": u, "wrapV": v, "invertY": true });
    let material = json!({
        "customType": "BABYLON.StandardMaterial",
        "name": out.material.name,
        "bumpTexture": texture(normal),
        "diffuseTexture": albedo.map(texture),
        "useParallax": true,
        "useParallaxOcclusion": true,
        "parallaxScaleBias": out.record.height_ratio,
    });
    out.text("json", format!("{material:#}\n"));
}
