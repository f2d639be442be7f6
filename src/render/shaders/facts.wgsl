// What a render records of each pixel for the metrics, in four words.

struct Facts {
    // Counted from 1; 0 is the background.
    object: u32,
    has_height: bool,
    shadowed: bool,
    fetches: u32,
    // Along the ray to the written depth, in world units.
    distance: f32,
    // World space.
    normal: vec3f,
    // Tiles.
    map_offset: f32,
    // The unit of hit distance here, in level-0 texels.
    unit: f32,
}

// Octahedral encoding (Meyer et al. 2010): the lower half is folded over the upper one's corners.
fn fold(p: vec2f) -> vec2f {
    return (1.0 - abs(p.yx)) * select(vec2f(-1.0), vec2f(1.0), p >= vec2f(0.0));
}

fn pack_facts(facts: Facts) -> vec4u {
    let n = facts.normal / dot(abs(facts.normal), vec3f(1.0));
    let flags = u32(facts.has_height) << 8u | u32(facts.shadowed) << 9u;
    return vec4u(
        facts.object | flags | min(facts.fetches, 0xffffu) << 16u,
        bitcast<u32>(facts.distance),
        pack2x16snorm(select(fold(n.xz), n.xz, n.y >= 0.0)),
        pack2x16float(min(vec2f(facts.map_offset, facts.unit), vec2f(65000.0))),
    );
}

fn unpack_facts(words: vec4u) -> Facts {
    let p = unpack2x16snorm(words.z);
    let y = 1.0 - abs(p.x) - abs(p.y);
    let xz = select(fold(p), p, y >= 0.0);
    let halves = unpack2x16float(words.w);
    return Facts(
        words.x & 0xffu,
        (words.x & 0x100u) != 0u,
        (words.x & 0x200u) != 0u,
        words.x >> 16u,
        bitcast<f32>(words.y),
        normalize(vec3f(xz.x, y, xz.y)),
        halves.x,
        halves.y,
    );
}
