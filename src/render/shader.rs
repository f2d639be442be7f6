//! Joins the WGSL files into whole shaders.

use std::fmt::Write;

use super::profile::{StepRule, Trace};
use super::uniforms::MAX_OBJECTS;
use crate::scenario::scene::{DetailAlbedo, Filter, Guard, Mistake, NormalBlend, View};

/// The guard of a profile with `absolute_divisor`, which no scenario can name.
pub const GUARD_ABSOLUTE: u32 = 100;
/// A translucent fragment under this opacity is cut away, so that it does not count as in front.
pub const LEAST_OPACITY: f32 = 1.0 / 512.0;
/// The pixels that one invocation of the measuring pass sums.
pub const STRIP: u32 = 64;

macro_rules! wgsl {
    ($($name:literal),*) => { concat!($(include_str!(concat!("shaders/", $name, ".wgsl"))),*) };
}

pub fn surface(trace: Trace) -> String {
    let common = wgsl!(
        "types", "bindings", "color", "facts", "filter", "site", "height", "ray", "blend", "chart", "skin",
        "lighting", "passes"
    );
    let technique = match trace {
        Trace::Flat => wgsl!("techniques/flat", "self_shadow"),
        Trace::Offset => wgsl!("techniques/offset", "self_shadow"),
        Trace::Steep => wgsl!("techniques/steep", "layers", "self_shadow"),
        Trace::Pom => wgsl!("techniques/pom", "layers", "self_shadow"),
        Trace::Relief => wgsl!("techniques/relief", "layers", "self_shadow"),
        Trace::Secant => wgsl!("techniques/secant", "layers", "self_shadow"),
        Trace::Exact => wgsl!("techniques/exact"),
    };
    constants() + common + technique
}

pub fn measure() -> String {
    constants() + wgsl!("color", "facts", "measure")
}

/// The values that Rust puts in uniforms, under the names that the shaders compare them with.
pub fn constants() -> String {
    let codes = [
        ("FILTER_TRILINEAR", Filter::Trilinear as u32),
        ("FILTER_NEAREST", Filter::Nearest as u32),
        ("GUARD_CLAMP", Guard::Clamp as u32),
        ("GUARD_BIAS", Guard::Bias as u32),
        ("GUARD_NO_DIVISION", Guard::NoDivision as u32),
        ("GUARD_CAP", Guard::Cap as u32),
        ("GUARD_RAMP", Guard::Ramp as u32),
        ("GUARD_SQRT", Guard::Sqrt as u32),
        ("GUARD_SMOOTHSTEP", Guard::Smoothstep as u32),
        ("GUARD_ABSOLUTE", GUARD_ABSOLUTE),
        ("STEPS_FRACTIONAL", StepRule::Fractional as u32),
        ("STEPS_BY_SHIFT", StepRule::ByShift as u32),
        ("MISTAKE_FLIPPED_GREEN", Mistake::FlippedGreen as u32),
        ("MISTAKE_WORLD_SPACE_VIEW", Mistake::WorldSpaceView as u32),
        ("MISTAKE_IGNORED_HANDEDNESS", Mistake::IgnoredHandedness as u32),
        ("MISTAKE_UNSHIFTED_NORMALS", Mistake::UnshiftedNormals as u32),
        ("MISTAKE_UNSWIZZLED_NORMALS", Mistake::UnswizzledNormals as u32),
        ("BLEND_REORIENTED", NormalBlend::Reoriented as u32),
        ("BLEND_WHITEOUT", NormalBlend::Whiteout as u32),
        ("BLEND_AVERAGE", NormalBlend::Average as u32),
        ("DETAIL_MIX", DetailAlbedo::Mix as u32),
        ("VIEW_SHADED", View::Shaded as u32),
        ("VIEW_HEIGHT", View::Height as u32),
        ("VIEW_UV", View::Uv as u32),
        ("VIEW_OFFSET", View::Offset as u32),
        ("VIEW_VIEW_VECTOR", View::ToEye as u32),
        ("VIEW_NORMAL", View::Normal as u32),
        ("VIEW_MIP", View::Mip as u32),
        ("VIEW_FETCHES", View::Fetches as u32),
        ("VIEW_DEPTH", View::Depth as u32),
        ("VIEW_ERROR", View::Error as u32),
        ("MAX_OBJECTS", MAX_OBJECTS as u32),
        ("STRIP", STRIP),
    ];
    let mut text = format!("const LEAST_OPACITY: f32 = {LEAST_OPACITY};\n");
    for (name, code) in codes {
        let _ = writeln!(text, "const {name}: u32 = {code}u;");
    }
    text
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::super::uniforms::LAYOUTS;
    use super::*;

    fn validated(source: &str) -> naga::Module {
        let module =
            naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
        validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
        module
    }

    #[test]
    fn every_technique_is_valid_wgsl() {
        use Trace::*;
        for trace in [Flat, Offset, Steep, Pom, Relief, Secant, Exact] {
            assert_eq!(validated(&surface(trace)).entry_points.len(), 3);
        }
    }

    #[test]
    fn rust_and_wgsl_lay_out_shared_structs_alike() {
        let modules = [validated(&surface(Trace::Flat)), validated(&measure())];
        for &(name, size, fields) in LAYOUTS {
            let mut types = modules.iter().flat_map(|module| module.types.iter());
            let (_, found) = types.find(|(_, found)| found.name.as_deref() == Some(name)).expect(name);
            let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name}") };
            let members: Vec<_> =
                members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!((members.as_slice(), *span as usize), (fields, size), "{name}");
        }
    }
}
