//! PlayCanvas 2.24: `getParallax`, in src/scene/shader-lib/glsl/chunks/standard/frag/parallax.js.

use serde_json::json;

use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, UNLIMITED, Values, number};
use super::{Engine, cone, drop_nulls};
use crate::export::{Bundle, Form, Map, Surface};
use crate::project::{Container, Output, Role};
use crate::render::{HitSource, Profile};
use crate::scenario::scene::{Alpha, Guard};
use crate::texture::HeightFormat;

pub const ENGINE: Engine =
    Engine { name: "playcanvas", shaders: &[OFFSET, POM], texture, material, shared, finish: |_| {} };

const CONE_SHADER: &str = "relievo_cone.glsl";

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
    steps: Steps::Max(UNLIMITED),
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

fn texture(out: &mut Bundle<'_>, output: Output) {
    let [u, v] = out.wraps("repeat", "clamp");
    let (map, form, field) = match output {
        // Browsers decode a PNG to 8 bits, and grey to all three channels.
        Output::Height => (Map::Height(HeightFormat::R8), Form::Png, "heightMap; sRGB: off"),
        Output::Normal => (Map::NormalOpenGl, Form::Png, "normalMap; sRGB: off"),
        Output::Albedo => (Map::Albedo, Form::Png, "diffuseMap and opacityMap; sRGB: on"),
        Output::Orm => (Map::Orm, Form::Png, "aoMap, glossMap and metalnessMap; sRGB: off"),
        Output::Emissive => (Map::Emissive, Form::Png, "emissiveMap; sRGB: on"),
        _ => (Map::Cone, Form::Chain(Container::Dds), "For relievo_cone.glsl: RG16F, with its own mips"),
    };
    out.texture(map, form, &[field, &format!("addressu: {u}; addressv: {v}")]);
}

fn material<'a>(out: &mut Bundle<'a>, surface: Surface<'a>) {
    let (setting, alpha) = (surface.cones().unwrap_or(surface.setting(&POM)), surface.alpha());
    let orm = |role| out.link(Output::Orm).filter(|_| surface.has(role));
    let cones = out.link(Output::Cone).map(|map| json!({ "map": map, "shader": out.link_to(CONE_SHADER) }));
    let mut material = json!({
        "mappingFormat": "path",
        "name": surface.material.name,
        "heightMap": out.link(Output::Height),
        "normalMap": out.link(Output::Normal),
        "diffuseMap": out.link(Output::Albedo),
        "opacityMap": out.link(Output::Albedo).filter(|_| alpha != Alpha::Opaque),
        "opacityMapChannel": "a",
        "alphaTest": (alpha == Alpha::Masked).then(|| surface.clip()),
        // `BLEND_NORMAL`.
        "blendType": (alpha == Alpha::Translucent).then_some(2),
        "aoMap": orm(Role::Occlusion),
        "aoMapChannel": "r",
        "glossMap": orm(Role::Roughness),
        "glossMapChannel": "g",
        "glossInvert": true,
        "shininess": 100,
        "useMetalness": true,
        "metalnessMap": orm(Role::Metallic),
        "metalnessMapChannel": "b",
        "metalness": u8::from(surface.has(Role::Metallic)),
        "emissiveMap": out.link(Output::Emissive),
        "emissive": surface.has(Role::Emissive).then_some([1, 1, 1]),
        "parallaxMode": "occlusion",
        "parallaxSamples": setting.max_steps,
        "heightMapFactor": SCALE * surface.record.height_ratio,
        "heightMapBase": setting.shader.profile.reference_plane,
        "relievo": { "wrap": out.wrap, "cones": cones },
    });
    drop_nulls(&mut material);
    out.text("json", format!("{material:#}\n"));
    out.shipped(
        "StandardMaterial",
        surface,
        setting,
        &["Load the .json file with loadMaterial, from relievo.js."],
    );
}

fn shared(out: &mut Bundle<'_>, _: &[&Bundle<'_>]) {
    out.file("relievo.js".into(), include_str!("loader.js"));
    if out.export.shader.is_some() {
        out.file(CONE_SHADER.into(), cone::GLSL);
    }
}
