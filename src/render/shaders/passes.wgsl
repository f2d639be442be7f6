// The two fragment entry points: the picture, and the shadow map.

// One step of a 24-bit depth buffer, which is what a depth bias's `units` count.
const DEPTH_RESOLUTION: f32 = 1.0 / 16777216.0;

struct Painted {
    @location(0) color: vec4f,
    // The UV on the mesh, and the UV that was sampled.
    @location(1) hits: vec4f,
    @location(2) facts: vec4u,
    @builtin(frag_depth) depth: f32,
}

struct Cast {
    @location(0) owner: u32,
    @builtin(frag_depth) depth: f32,
}

fn trace_from(uv: vec2f, footprint: Footprint, ray: Ray) -> Hit {
    anchor_height(uv);
    choose_height_level(footprint);
    return trace(ray);
}

// The differences of the shifted UV within the pixel's 2×2 quad, which is what `dpdx` and `dpdy` would give.
// The neighbours are marched here, because GPUs differ in what a quad's pixels off the triangle compute.
fn shifted_footprint(site: Site, ray: Ray) -> Footprint {
    let towards = 1.0 - 2.0 * vec2f(vec2u(site.pixel) & vec2u(1u));
    var starts = array(vec2f(0.0), towards.x * site.footprint.dx, towards.y * site.footprint.dy);
    for (var index = 0; index < 3; index++) {
        starts[index] += offset_at(ray, trace_from(site.uv + starts[index], site.footprint, ray).height);
    }
    return Footprint(starts[1] - starts[0], starts[2] - starts[0]);
}

fn biased_depth(site: Site, position: vec3f) -> f32 {
    let lens = stage.lens;
    let slope = abs(lens.forward * mat2x3f(site.position_dx, site.position_dy)) / (lens.far - lens.near);
    let bias = surface.depth_bias_factor * max(slope.x, slope.y) + surface.depth_bias_units * DEPTH_RESOLUTION;
    return saturate(buffer_depth(lens, position) + bias);
}

// sRGB values, as `View` describes them.
fn debug_view(site: Site, ray: Ray, hit: Hit, height: f32, normal: vec3f, behind: f32, lit: Lit) -> vec3f {
    let offset = offset_at(ray, hit.height);
    switch stage.view {
        case VIEW_HEIGHT: { return vec3f(height); }
        case VIEW_UV: { return vec3f(fract(site.uv + offset + TIE_BREAK / 64.0), 0.0); }
        case VIEW_OFFSET: { return vec3f(0.5 * length(offset / max(surface.uv_depth, vec2f(1e-9)))); }
        case VIEW_VIEW_VECTOR: { return 0.5 + 0.5 * ray.to_eye; }
        case VIEW_NORMAL: { return 0.5 + 0.5 * normal; }
        case VIEW_MIP: { return heat(height_level / 6.0); }
        case VIEW_FETCHES: { return heat(f32(hit.fetches + lit.fetches) / 64.0); }
        case VIEW_DEPTH: { return vec3f(0.5 - 0.25 * behind / max(surface.depth, 1e-9)); }
        default: { return vec3f(lit.visibility); }
    }
}

@fragment
fn paint(corner: Corner) -> Painted {
    var site = locate(corner);
    let sides = footprint_sides(site.footprint, surface.texels_per_uv);
    let ray = aim(site, distance_fade(site));
    if SHIFTED_MIPS { site.footprint = shifted_footprint(site, ray); }
    let hit = trace_from(site.uv, site.footprint, ray);
    let offset = offset_at(ray, hit.height);

    var skin = read_maps(site, offset);
    if skin.opacity < surface.alpha_clip { discard; }
    var slope: Slope;
    if SLOPES {
        slope = slope_at(site, normal_offset(offset));
        if surface.derived_depth != 0.0 { skin.normal = derived_normal(site, slope); }
    }
    if DETAIL { skin = add_detail(skin, site, offset, slope); }
    if SLOPES { skin = add_layers(skin, site, slope.height); }

    let behind = depth_offset(site, ray, hit);
    let position = site.position - site.to_eye * behind;
    let lit = sunlight(site, ray, hit, position);
    var color = tone_map(radiance(skin, site.to_eye, lit.visibility));
    if stage.view != VIEW_SHADED && stage.view != VIEW_ERROR {
        color = from_srgb(debug_view(site, ray, hit, slope.height, skin.normal, behind, lit));
    }
    let facts = Facts(
        surface.id,
        surface.height.present != 0u,
        lit.visibility < 0.5,
        hit.fetches + lit.fetches,
        site.distance + behind,
        skin.normal,
        map_offset(site, offset),
        max(min(sides.x, sides.y), 1.0),
    );
    let hits = vec4f(site.mesh_uv, site.uv + offset);
    return Painted(vec4f(color, skin.opacity), hits, pack_facts(facts), biased_depth(site, position));
}

// A flat caster is drawn with the `flat` technique, so its depth offset is 0.
@fragment
fn cast_shadow(corner: Corner) -> Cast {
    let site = locate(corner);
    let ray = aim(site, 1.0);
    let hit = trace_from(site.uv, site.footprint, ray);
    if RARE_MAPS && surface.alpha_clip > 0.0 {
        // A translucent surface casts where it is more opaque than not.
        let limit = select(surface.alpha_clip, 0.5, surface.alpha_clip <= LEAST_OPACITY);
        if read_maps(site, offset_at(ray, hit.height)).opacity < limit { discard; }
    }
    let position = site.position - site.to_eye * depth_offset(site, ray, hit);
    return Cast(surface.id, saturate(buffer_depth(stage.lens, position)));
}
