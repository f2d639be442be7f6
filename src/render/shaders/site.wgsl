// From triangles to sites. The rasteriser decides which triangle a pixel shows; where the pixel's ray meets
// it is solved here, because rasterisers snap and interpolate each in their own way.

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) tangent: vec4f,
    @location(1) grad_u: vec3f,
    @location(2) grad_v: vec3f,
    // The triangle: a corner and two edges, each a position with u in w.
    @location(3) @interpolate(flat) start: vec4f,
    @location(4) @interpolate(flat) edge1: vec4f,
    @location(5) @interpolate(flat) edge2: vec4f,
    // The v of those three.
    @location(6) @interpolate(flat) v: vec3f,
    // Their normals. Along a silhouette the shift magnifies any error in them a thousandfold.
    @location(7) @interpolate(flat) normal: vec3f,
    @location(8) @interpolate(flat) normal_edge1: vec3f,
    @location(9) @interpolate(flat) normal_edge2: vec3f,
}

// x and y in pixels from the centre, times the depth if the lens has perspective; z is the depth.
fn in_lens(lens: Lens, position: vec3f) -> vec3f {
    let p = position - lens.origin;
    return vec3f(vec2f(dot(p, lens.right), -dot(p, lens.up)) / (lens.pitch + lens.spread), dot(p, lens.forward));
}

// Depth is linear, so that it is equally fine everywhere.
fn buffer_depth(lens: Lens, position: vec3f) -> f32 {
    return (in_lens(lens, position).z - lens.near) / (lens.far - lens.near);
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Corner {
    let first = index - index % 3u;
    let a = vertices[indices[first]];
    let b = vertices[indices[first + 1u]];
    let c = vertices[indices[first + 2u]];
    let own = vertices[indices[index]];
    let p = in_lens(stage.lens, own.position);
    // z only clips: every fragment writes its own depth.
    let zw = select(vec2f(0.5, 1.0), vec2f(p.z - stage.lens.near, p.z), stage.lens.spread > 0.0);
    let start = vec4f(a.position, a.u);
    return Corner(
        vec4f(p.xy * vec2f(2.0, -2.0) / stage.lens.size, zw),
        vec4f(own.tangent, own.handedness),
        own.grad_u,
        own.grad_v,
        start,
        vec4f(b.position, b.u) - start,
        vec4f(c.position, c.u) - start,
        vec3f(a.v, b.v - a.v, c.v - a.v),
        a.normal,
        b.normal - a.normal,
        c.normal - a.normal,
    );
}

fn locate(corner: Corner) -> Site {
    let lens = stage.lens;
    var site: Site;
    site.pixel = floor(corner.clip.xy);
    let centred = site.pixel + 0.5 - 0.5 * lens.size;
    let origin = lens.origin + lens.right * centred.x * lens.pitch.x - lens.up * centred.y * lens.pitch.y;
    let direction = lens.forward + (lens.right * centred.x - lens.up * centred.y) * lens.spread;

    // Möller and Trumbore 1997: these two vectors take any point along the ray to its barycentric coordinates.
    let e1 = corner.edge1.xyz;
    let e2 = corner.edge2.xyz;
    let face = cross(e1, e2);
    let facing = dot(face, direction);
    let side = select(-1.0, 1.0, facing <= 0.0);
    let to_weights = mat2x3f(cross(e2, direction), cross(direction, e1)) * (-side / max(abs(facing), 1e-20));
    // The limit only matters for triangles seen edge-on, which the ray can miss by far.
    let weights = clamp((origin - corner.start.xyz) * to_weights, vec2f(-1.0), vec2f(2.0));
    let position_edges = mat2x3f(e1, e2);
    let uv_edges = mat2x2f(corner.edge1.w, corner.v.y, corner.edge2.w, corner.v.z);
    site.position = corner.start.xyz + position_edges * weights;
    site.mesh_uv = vec2f(corner.start.w, corner.v.x) + uv_edges * weights;
    site.to_eye = -normalize(direction);
    site.distance = dot(origin - site.position, site.to_eye);

    // Ray differentials (Igehy 1999).
    let pixel_size = lens.pitch + lens.spread * dot(site.position - origin, lens.forward);
    let weights_dx = (lens.right * pixel_size.x) * to_weights;
    let weights_dy = (-lens.up * pixel_size.y) * to_weights;
    site.position_dx = position_edges * weights_dx;
    site.position_dy = position_edges * weights_dy;
    site.footprint = Footprint(uv_edges * weights_dx, uv_edges * weights_dy);

    // Seen from behind, a surface keeps its UV axes and turns its normal to the eye.
    let normal = normalize(corner.normal + mat2x3f(corner.normal_edge1, corner.normal_edge2) * weights);
    let tangent = normalize(corner.tangent.xyz - normal * dot(normal, corner.tangent.xyz));
    site.handedness = select(-1.0, 1.0, corner.tangent.w >= 0.0);
    site.frame = mat3x3f(tangent, -site.handedness * cross(normal, tangent), normal * side);
    site.face_normal = normalize(face) * side;
    site.grad_u = corner.grad_u;
    site.grad_v = corner.grad_v;

    site.uv = site.mesh_uv;
    if RARE_MAPS && surface.flow.present != 0u {
        let u = read_at(flow_u_map, surface.flow, site.uv, site.footprint).r;
        let v = read_at(flow_v_map, surface.flow, site.uv, site.footprint).r;
        site.uv += surface.flow_magnitude * vec2f(u, v) + surface.flow_bias;
    }
    return site;
}
