// Parallax occlusion mapping, as part of a Bevy material.
#import bevy_pbr::{
    forward_io::VertexOutput,
    mesh_view_bindings::{view, lights},
}

struct Material { depth: f32, tint: vec4<f32> }
@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var heights: texture_2d<f32>;
@group(2) @binding(2) var filtering: sampler;

fn pom(uv: vec2<f32>, view: vec3<f32>, least: f32, most: f32) -> vec3<f32> {
    let dx = dpdx(uv);
    let dy = dpdy(uv);
    let steps = floor(mix(most, least, abs(view.z)) + 1.0 / 512.0);
    let shift = view.xy / view.z * material.depth;
    var layer = 0.0;
    var before = 0.0;
    var gap = 1.0 - textureSampleGrad(heights, filtering, uv, dx, dy).r;
    loop {
        if gap <= 0.0 || layer >= steps {
            let depth = (layer + gap / max(before - gap, 1e-9)) / steps;
            return vec3(uv - shift * depth, 1.0 - depth);
        }
        layer += 1.0;
        before = gap;
        gap = 1.0 - layer / steps - textureSampleGrad(heights, filtering, uv - shift * layer / steps, dx, dy).r;
    }
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    return material.tint * pom(in.uv, view.world_position, 8.0, 32.0).z;
}
