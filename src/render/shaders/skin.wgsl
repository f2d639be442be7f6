// From a hit to the surface's colours and normal.

fn opacity_at(chart: Chart, albedo_alpha: f32) -> f32 {
    if RARE_MAPS && surface.opacity.present != 0u {
        return surface.color.a * read_at(opacity_map, surface.opacity, chart.uv, chart.footprint).r;
    }
    return surface.color.a * albedo_alpha;
}

fn normal_offset(offset: vec2f) -> vec2f {
    return select(offset, vec2f(0.0), surface.mistake == MISTAKE_UNSHIFTED_NORMALS);
}

fn read_maps(site: Site, offset: vec2f) -> Skin {
    var skin: Skin;
    for (var axis = 0u; axis < select(1u, 3u, PROJECT_MAPS); axis++) {
        let chart = chart_at(site, offset, PROJECT_MAPS, axis);
        let albedo = read_at(albedo_map, surface.albedo, chart.uv, chart.footprint);
        let gloss = read_at(gloss_map, surface.gloss, chart.uv, chart.footprint).r;
        let occlusion = read_at(occlusion_map, surface.occlusion, chart.uv, chart.footprint).r;
        let normal_uv = chart.uv + normal_offset(offset) - offset;
        var bump = decode_normal(read_at(normal_map, surface.normal, normal_uv, chart.footprint), surface.normal_strength);
        bump.y *= select(1.0, -1.0, surface.mistake == MISTAKE_FLIPPED_GREEN);
        bump.y *= select(1.0, site.handedness, surface.mistake == MISTAKE_IGNORED_HANDEDNESS);
        var metallic = 1.0;
        var emissive = vec3f(1.0);
        if RARE_MAPS {
            metallic = read_at(metallic_map, surface.metallic, chart.uv, chart.footprint).r;
            emissive = read_at(emissive_map, surface.emissive, chart.uv, chart.footprint).rgb;
        }
        let smoothness = surface.smoothness * select(gloss, 1.0 - gloss, surface.gloss_is_roughness != 0u);
        skin.albedo += chart.weight * surface.color.rgb * albedo.rgb;
        skin.opacity += chart.weight * opacity_at(chart, albedo.a);
        skin.normal += chart.weight * perturb(chart, site.frame[2], bump, BLEND_REORIENTED);
        skin.roughness += chart.weight * (1.0 - smoothness);
        skin.metalness += chart.weight * surface.metalness * metallic;
        skin.occlusion += chart.weight * mix(1.0, occlusion, surface.occlusion_strength);
        skin.emission += chart.weight * surface.glow * emissive;
    }
    skin.normal = normalize(skin.normal);
    return skin;
}

fn derived_normal(site: Site, slope: Slope) -> vec3f {
    var rise = (surface.derived_depth * slope.gradient * site.frame).xy;
    rise.y *= select(1.0, -1.0, surface.mistake == MISTAKE_FLIPPED_GREEN);
    return site.frame * normalize(vec3f(-rise, 1.0));
}

fn add_detail(base: Skin, site: Site, offset: vec2f, slope: Slope) -> Skin {
    var amount = surface.detail_strength * read_at(detail_mask_map, surface.detail_mask, site.uv + offset, site.footprint).r;
    if surface.detail_slope > 0.0 {
        amount *= saturate(1.0 - atan(surface.depth * length(slope.gradient)) / surface.detail_slope);
    }
    var normal = vec3f(0.0);
    var detail = vec3f(0.0);
    for (var axis = 0u; axis < select(1u, 3u, PROJECT_DETAIL); axis++) {
        let chart = chart_at(site, offset * f32(surface.detail_follows), PROJECT_DETAIL, axis);
        let bump = decode_normal(read_at(detail_normal_map, surface.detail_normal, chart.uv, chart.footprint), amount);
        normal += chart.weight * perturb(chart, base.normal, bump, surface.detail_normal_blend);
        detail += chart.weight * read_at(detail_albedo_map, surface.detail_albedo, chart.uv, chart.footprint).rgb;
    }
    var skin = base;
    if surface.detail_normal.present != 0u {
        skin.normal = normalize(normal);
    }
    if surface.detail_albedo.present != 0u {
        let laid = select(base.albedo * 2.0 * to_srgb(detail), detail, surface.detail_albedo_blend == DETAIL_MIX);
        skin.albedo = mix(base.albedo, laid, amount);
    }
    return skin;
}

// 1 where `value` is well under the layer's level, times its strength.
fn cover(layer: Layer, value: f32) -> f32 {
    return layer.strength * (1.0 - smoothstep(-0.5, 0.5, (value - layer.level) / layer.softness));
}

fn add_layers(base: Skin, site: Site, height: f32) -> Skin {
    var skin = base;
    let wear = cover(surface.wear, height);
    skin.albedo = mix(skin.albedo, sqrt(skin.albedo) * surface.wear.color, wear);

    let dirt = cover(surface.dirt, height);
    let snow = surface.snow.strength - cover(surface.snow, skin.normal.y);
    skin.albedo = mix(mix(skin.albedo, surface.dirt.color, dirt), surface.snow.color, snow);
    skin.roughness = mix(skin.roughness, 0.95, max(wear, max(dirt, snow)));
    skin.metalness *= 1.0 - max(dirt, snow);

    let wet = cover(surface.wetness, height);
    skin.albedo *= mix(vec3f(1.0), surface.wetness.color, wet);
    skin.roughness = mix(skin.roughness, 0.12, wet);
    skin.normal = normalize(mix(skin.normal, site.frame[2], wet));
    return skin;
}

// How far from the height's UV `other` is read, in tiles. Whole tiles do not count where the map repeats.
fn apart(other: Mapping, other_uv: vec2f, height_uv: vec2f) -> f32 {
    let step = (other_uv * other.scale + other.offset) - (height_uv * surface.height.scale + surface.height.offset);
    return length(step - round(step) * other.repeats);
}

// That of the map that is farthest off. The albedo always counts, since the reference lies at its tiling.
fn map_offset(site: Site, offset: vec2f) -> f32 {
    let uv = site.uv + offset;
    var farthest = apart(surface.albedo, uv, uv);
    if surface.normal.present != 0u || surface.derived_depth != 0.0 {
        farthest = max(farthest, apart(surface.normal, site.uv + normal_offset(offset), uv));
    }
    farthest = max(farthest, f32(surface.gloss.present) * apart(surface.gloss, uv, uv));
    farthest = max(farthest, f32(surface.metallic.present) * apart(surface.metallic, uv, uv));
    farthest = max(farthest, f32(surface.occlusion.present) * apart(surface.occlusion, uv, uv));
    farthest = max(farthest, f32(surface.opacity.present) * apart(surface.opacity, uv, uv));
    return max(farthest, f32(surface.emissive.present) * apart(surface.emissive, uv, uv));
}
