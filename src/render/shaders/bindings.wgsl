// Features that cost fetches are switched at compile time: lavapipe runs both sides of every branch.
override SHADOW_MAP: bool;
override SELF_SHADOW: bool;
// Something needs the height and its slope at the hit.
override SLOPES: bool;
// The metallic, opacity, emissive and UV displacement maps.
override RARE_MAPS: bool;
override DETAIL: bool;
override PROJECT_MAPS: bool;
override PROJECT_DETAIL: bool;
override SHIFTED_MIPS: bool;

@group(0) @binding(0) var<uniform> stage: Stage;
@group(0) @binding(1) var shadow_depth: texture_2d<f32>;
@group(0) @binding(2) var shadow_owner: texture_2d<u32>;

@group(1) @binding(0) var<uniform> surface: Surface;
@group(1) @binding(1) var<storage> vertices: array<Vertex>;
@group(1) @binding(2) var<storage> indices: array<u32>;
// In the order of `Slot`.
@group(1) @binding(3) var height_map: texture_2d<f32>;
@group(1) @binding(4) var pyramid: texture_2d<f32>;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var albedo_map: texture_2d<f32>;
@group(1) @binding(7) var gloss_map: texture_2d<f32>;
@group(1) @binding(8) var metallic_map: texture_2d<f32>;
@group(1) @binding(9) var occlusion_map: texture_2d<f32>;
@group(1) @binding(10) var opacity_map: texture_2d<f32>;
@group(1) @binding(11) var emissive_map: texture_2d<f32>;
@group(1) @binding(12) var detail_normal_map: texture_2d<f32>;
@group(1) @binding(13) var detail_albedo_map: texture_2d<f32>;
@group(1) @binding(14) var detail_mask_map: texture_2d<f32>;
@group(1) @binding(15) var flow_u_map: texture_2d<f32>;
@group(1) @binding(16) var flow_v_map: texture_2d<f32>;
