//! The structs that Rust and WGSL share. Their fields are explained in `shaders/types.wgsl` and
//! `shaders/measure.wgsl`, and a test compares the two layouts.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The background, the main object and the 64 others that a scene may have.
pub const MAX_OBJECTS: usize = 66;

macro_rules! shared_structs {
    ($(struct $name:ident { $($field:ident: $type:ty,)* })*) => {
        $(
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Pod, Zeroable)]
            pub struct $name { $(pub $field: $type,)* }
        )*

        /// Each struct's name and size, with each field's name and offset.
        #[cfg(test)]
        pub const LAYOUTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*],
        ),)*];
    };
}

shared_structs! {
    struct Lens {
        origin: Vec3,
        spread: f32,
        right: Vec3,
        near: f32,
        up: Vec3,
        far: f32,
        forward: Vec3,
        setback: f32,
        pitch: [f32; 2],
        size: [f32; 2],
    }

    struct Stage {
        lens: Lens,
        sun: Lens,
        intensity: f32,
        ambient: f32,
        shadow_bias: f32,
        view: u32,
    }

    struct Mapping {
        scale: [f32; 2],
        offset: [f32; 2],
        size: [f32; 2],
        repeats: [f32; 2],
        last_level: f32,
        filtering: u32,
        present: u32,
        mip_bias: f32,
    }

    struct Layer {
        color: Vec3,
        level: f32,
        softness: f32,
        strength: f32,
        padding: [f32; 2],
    }

    struct Surface {
        height: Mapping,
        normal: Mapping,
        albedo: Mapping,
        gloss: Mapping,
        metallic: Mapping,
        occlusion: Mapping,
        opacity: Mapping,
        emissive: Mapping,
        detail_normal: Mapping,
        detail_albedo: Mapping,
        detail_mask: Mapping,
        flow: Mapping,
        wear: Layer,
        dirt: Layer,
        wetness: Layer,
        snow: Layer,
        entry: [f32; 4],
        color: [f32; 4],
        glow: Vec3,
        id: u32,
        pyramid_size: [f32; 2],
        texels_per_uv: [f32; 2],
        uv_depth: [f32; 2],
        depth: f32,
        reference_plane: f32,
        min_steps: f32,
        max_steps: f32,
        step_rule: u32,
        refine_steps: u32,
        refetches: u32,
        guard: u32,
        max_offset: f32,
        stretch_aware: u32,
        intensity: f32,
        fade_start: f32,
        fade_rate: f32,
        fixed_level: f32,
        mistake: u32,
        pdo: f32,
        pdo_dither: u32,
        truthful: u32,
        shadow_steps: u32,
        shadow_softness: f32,
        alpha_clip: f32,
        depth_bias_factor: f32,
        depth_bias_units: f32,
        normal_strength: f32,
        derived_depth: f32,
        smoothness: f32,
        gloss_is_roughness: u32,
        metalness: f32,
        occlusion_strength: f32,
        detail_strength: f32,
        detail_normal_blend: u32,
        detail_albedo_blend: u32,
        detail_follows: u32,
        detail_slope: f32,
        triplanar_sharpness: f32,
        tile_aspect: f32,
        flow_magnitude: f32,
        flow_bias: f32,
    }

    struct Vertex {
        position: Vec3,
        u: f32,
        normal: Vec3,
        v: f32,
        tangent: Vec3,
        handedness: f32,
        grad_u: Vec3,
        padding_u: f32,
        grad_v: Vec3,
        padding_v: f32,
    }

    struct Survey {
        texels_per_uv: [[f32; 4]; MAX_OBJECTS],
        view: u32,
        wants_exact: u32,
        padding: [u32; 2],
    }

    struct Tally {
        covered: f32,
        wrong_object: f32,
        color_error: f32,
        shared_pixels: f32,
        uv_error: f32,
        misses: f32,
        fetches: f32,
        map_offset: f32,
        normal_error: f32,
        depth_error: f32,
        false_shadow: f32,
        missed_shadow: f32,
    }
}
