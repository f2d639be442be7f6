// Compares a render with its reference pixel by pixel, and encodes both pictures.

struct Survey {
    // For each object, by its id: the reference's texels for a unit of mesh UV, in xy.
    texels_per_uv: array<vec4f, MAX_OBJECTS>,
    view: u32,
    wants_exact: u32,
    padding: vec2u,
}

// Sums over one strip. They are added up on the CPU, in a fixed order, so that metrics repeat to the bit.
struct Tally {
    // Pixels that either render covers.
    covered: f32,
    wrong_object: f32,
    color_error: f32,
    // Pixels where both show the same height-mapped object. The rest are sums over these.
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

@group(0) @binding(0) var<uniform> survey: Survey;
@group(0) @binding(1) var<storage, read_write> tallies: array<Tally>;
@group(0) @binding(2) var<storage, read_write> picture: array<u32>;
@group(0) @binding(3) var<storage, read_write> exact_picture: array<u32>;
@group(0) @binding(4) var case_color: texture_2d<f32>;
@group(0) @binding(5) var case_hits: texture_2d<f32>;
@group(0) @binding(6) var case_facts: texture_2d<u32>;
@group(0) @binding(7) var exact_color: texture_2d<f32>;
@group(0) @binding(8) var exact_hits: texture_2d<f32>;
@group(0) @binding(9) var exact_facts: texture_2d<u32>;

// Continuous, so that a hit near one unit off has nearly the same colour on every GPU.
fn error_color(units: f32) -> vec3f {
    let within = mix(vec3f(0.05, 0.08, 0.25), vec3f(0.1, 0.4, 0.9), saturate(units));
    let beyond = mix(vec3f(1.0, 0.9, 0.1), vec3f(0.9, 0.05, 0.05), saturate((units - 2.0) / 6.0));
    return mix(within, beyond, saturate(units - 1.0));
}

// Each invocation takes a strip one pixel wide and `STRIP` high.
@compute @workgroup_size(STRIP)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(case_color);
    if id.x >= size.x { return; }
    var tally: Tally;
    for (var y = id.y * STRIP; y < min((id.y + 1u) * STRIP, size.y); y++) {
        let pixel = vec2u(id.x, y);
        let seen = unpack_facts(textureLoad(case_facts, pixel, 0));
        let truth = unpack_facts(textureLoad(exact_facts, pixel, 0));
        let color = to_srgb(textureLoad(case_color, pixel, 0).rgb);
        let true_color = to_srgb(textureLoad(exact_color, pixel, 0).rgb);
        var error_view = select(color, vec3f(1.0, 0.0, 1.0), seen.object != truth.object);

        tally.covered += f32(seen.object != 0u || truth.object != 0u);
        tally.wrong_object += f32(seen.object != truth.object);
        tally.color_error += dot(abs(color - true_color), vec3f(1.0 / 3.0));
        if seen.object == truth.object && truth.has_height {
            let apart = textureLoad(case_hits, pixel, 0).zw - textureLoad(exact_hits, pixel, 0).zw;
            let units = length(apart * survey.texels_per_uv[truth.object].xy) / truth.unit;
            // From the chord, which unlike `acos` is exact for equal normals.
            let angle = 2.0 * asin(saturate(0.5 * distance(seen.normal, truth.normal)));
            tally.shared_pixels += 1.0;
            tally.uv_error += units;
            tally.misses += f32(units > 1.0);
            tally.fetches += f32(seen.fetches);
            tally.map_offset += seen.map_offset;
            tally.normal_error += degrees(angle);
            tally.depth_error += abs(seen.distance - truth.distance);
            tally.false_shadow += f32(seen.shadowed && !truth.shadowed);
            tally.missed_shadow += f32(truth.shadowed && !seen.shadowed);
            error_view = error_color(units);
        }
        picture[y * size.x + id.x] = pack4x8unorm(vec4f(select(color, error_view, survey.view == VIEW_ERROR), 1.0));
        if survey.wants_exact != 0u {
            exact_picture[y * size.x + id.x] = pack4x8unorm(vec4f(true_color, 1.0));
        }
    }
    tallies[id.y * size.x + id.x] = tally;
}
