//! Unity. The built-in pipeline's `ParallaxOffset1Step` is in UnityStandardUtils.cginc, and URP's in
//! ParallaxMapping.hlsl. HDRP's march is in PerPixelDisplacement.hlsl, as of Unity-Technologies/Graphics c8df1d8.
//! HDRP also fades the shift out past its "Fading Mip Level Start", which the profile does not.

mod material;
mod meta;

use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, number};
use super::{Engine, cone};
use crate::export::{Bundle, Terrain};
use crate::project::RenderPipeline;
use crate::render::{HitSource, Profile, StepRule};
use crate::scenario::scene::{Caster, Guard};

pub const ENGINE: Engine = Engine {
    name: "unity",
    shaders: &[STANDARD, HDRP],
    texture: meta::texture,
    material: |out, surface| {
        material::material(out, surface);
        out.terrain(surface, &TERRAIN);
    },
    shared,
    finish: meta::of_the_rest,
};

const CONE_SHADER: &str = "RelievoCone.shader";

const TERRAIN: Terrain = Terrain {
    sides: &[33, 65, 129, 257, 513, 1025, 2049, 4097],
    raw_extension: "raw",
    settings: |side, metres| {
        let [width, length, height] = metres.map(number);
        vec![
            format!("Import Raw: Depth Bit 16; Resolution {side}; Byte Order Windows; Flip Vertically on"),
            format!("Terrain Size: X {width}, Y {height}, Z {length}"),
        ]
    },
};

const STANDARD: EngineShader = EngineShader {
    name: "unity-standard",
    profile: Profile {
        hit_source: HitSource::OFFSET,
        height_ratio: Some(0.02),
        reference_plane: 0.5,
        guard: Guard::Bias,
        ..TYPICAL
    },
    ratios: [0.005, 0.08],
    reach: None,
    steps: Steps::OneFetch,
    parameters: |values| {
        vec![("Shader", "Standard, or URP Lit".into()), ("Height Map", number(values.ratio))]
    },
};

const HDRP: EngineShader = EngineShader {
    name: "unity-hdrp",
    profile: Profile {
        hit_source: HitSource::SECANT,
        height_ratio: Some(0.02),
        min_steps: 5,
        max_steps: 15,
        step_rule: StepRule::ByShift,
        refine_steps: 3,
        stretch_aware: true,
        caster: Caster::Offset,
        ..TYPICAL
    },
    ratios: ANY_RATIO,
    reach: None,
    steps: Steps::MinAndMax(64),
    // It divides the shift along u by the primitive's length, and along v by its width.
    parameters: |values| {
        vec![
            ("Shader", "HDRP Lit".into()),
            ("Displacement Mode", "Pixel displacement".into()),
            ("Amplitude", format!("{} (cm)", number(100.0 * values.ratio * values.tile[0]))),
            ("Primitive Length", format!("{} (m)", number(values.tile[0]))),
            ("Primitive Width", format!("{} (m)", number(values.tile[1]))),
            ("Minimum Steps", values.min_steps.to_string()),
            ("Maximum Steps", values.max_steps.to_string()),
        ]
    },
};

fn shared(out: &mut Bundle<'_>, _: &[&Bundle<'_>]) {
    if out.export.shader.is_some() {
        out.file("RelievoCone.hlsl".into(), format!(include_str!("cone.hlsl"), trace = cone::hlsl()));
        if out.export.pipeline.unwrap_or_default() == RenderPipeline::Urp {
            out.file(CONE_SHADER.into(), include_str!("cone.shader"));
        }
    }
}
