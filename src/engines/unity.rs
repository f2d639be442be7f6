//! Unity. The built-in pipeline's `ParallaxOffset1Step` is in UnityStandardUtils.cginc, and URP's in
//! ParallaxMapping.hlsl. HDRP's march is in PerPixelDisplacement.hlsl, as of Unity-Technologies/Graphics c8df1d8.
//! HDRP also fades the shift out past its "Fading Mip Level Start", which the profile does not.

use super::Engine;
use super::shader::{ANY_RATIO, EngineShader, Steps, TYPICAL, number};
use crate::export::{Bundle, Form, Map};
use crate::render::{HitSource, Profile, StepRule};
use crate::scenario::scene::{Caster, Guard};
use crate::texture::HeightFormat;

pub const ENGINE: Engine = Engine { name: "unity", shaders: &[STANDARD, HDRP], export };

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

fn export(out: &mut Bundle<'_>) {
    let [u, v] = out.wraps("Repeat", "Clamp");
    let wrap = &format!("Wrap Mode: Per-axis; U axis: {u}; V axis: {v}");
    let format = "Format: RGB 48 bit or RGBA Half; never R 16, R 8 or BC4, which leave green empty";
    let [width, height] = out.record.size;
    let size = &format!("Max Size: {}", width.max(height).next_power_of_two().clamp(32, 16384));
    let linear =
        ["Texture Type: Default", "sRGB (Color Texture): off", "Non-Power of 2: None", format, size, wrap];
    // Its Standard and URP shaders read green, which a one-channel texture leaves at zero.
    out.texture(Map::Height(HeightFormat::R16), Form::PngInEveryChannel, &linear);
    out.texture(Map::NormalOpenGl, Form::Png, &["Texture Type: Normal map (the map is OpenGL)", wrap]);
    out.albedo(Form::Png, &["sRGB (Color Texture): on", wrap]);
    let slider =
        format!("Height Map (_Parallax): {}", number(STANDARD.nearest_ratio(out.record.height_ratio)));
    out.section("Standard and URP Lit", &[&slider]);
    out.warnings.extend(STANDARD.range_warning(out.record.height_ratio));
    out.shader("HDRP", &HDRP, &[]);
}
