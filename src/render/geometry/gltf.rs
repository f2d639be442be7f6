//! A user's glTF file: every triangle of its scene, with one material over all of them.

use std::collections::HashMap;
use std::path::Path;

use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::super::uniforms::Vertex;
use super::{Blueprint, Triangles, check_vertex_count, vertex};
use crate::diagnostic::{Diagnostic, Result};

/// A hierarchy with more instances than this is taken to hold a cycle.
const MAX_NODES: usize = 100_000;

pub fn read(path: &Path, blueprint: &Blueprint) -> Result<Triangles> {
    let unreadable = |error: gltf::Error| Diagnostic::new(format!("cannot read this glTF file: {error}"));
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::io("read", path, error))?;
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(&bytes).map_err(unreadable)?;
    let json = document.into_json();
    // The crate's own validation indexes with these before it checks them.
    let mut attributes =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|p| p.attributes.values());
    if attributes.any(|accessor| accessor.value() >= json.accessors.len()) {
        return Err(Diagnostic::new(
            "cannot read this glTF file: a primitive names an accessor that it lacks",
        ));
    }
    let document = gltf::Document::from_json(json).map_err(unreadable)?;
    let buffers = gltf::import_buffers(&document, path.parent(), blob).map_err(unreadable)?;
    let [width, height] = blueprint.mesh.size.map_or([1.0; 2], |size| size.axes().map(|side| side as f32));
    let scale = Mat4::from_scale(Vec3::new(width, height, width));

    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending: Vec<_> = scene.iter().flat_map(gltf::Scene::nodes).map(|node| (node, scale)).collect();
    let mut vertices = Vec::new();
    for visited in 0.. {
        let Some((node, parent)) = pending.pop() else { break };
        if visited + pending.len() > MAX_NODES {
            return Err(Diagnostic::new(format!("its nodes form a cycle, or number more than {MAX_NODES}")));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            vertices.extend(corners(&primitive, &buffers, transform, blueprint)?);
            check_vertex_count(vertices.len())?;
        }
    }
    if vertices.is_empty() {
        return Err(Diagnostic::new("its scene has no triangles"));
    }
    let tile_width = smooth_gradients(&mut vertices);
    Ok(Triangles { indices: (0..vertices.len() as u32).collect(), vertices, tile_width })
}

/// Three vertices for each triangle, each with its triangle's own UV gradients.
fn corners(
    primitive: &gltf::Primitive<'_>,
    buffers: &[gltf::buffer::Data],
    transform: Mat4,
    blueprint: &Blueprint,
) -> Result<Vec<Vertex>> {
    check_layout(primitive)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let damaged = || Diagnostic::new("a primitive's data is cut short, or is not finite");
    let positions: Vec<_> = reader.read_positions().ok_or_else(damaged)?.map(Vec3::from).collect();
    let normals: Option<Vec<_>> = reader.read_normals().map(|normals| normals.map(Vec3::from).collect());
    let tangents: Option<Vec<_>> = reader.read_tangents().map(|tangents| tangents.map(Vec4::from).collect());
    let uvs: Vec<_> = match reader.read_tex_coords(0) {
        Some(uvs) => uvs.into_f32().map(Vec2::from).collect(),
        None if blueprint.textured => {
            return Err(
                Diagnostic::new("a primitive has no UVs").with_help("unwrap it, and export it with UVs")
            );
        }
        None => vec![Vec2::ZERO; positions.len()],
    };
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(damaged)?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };
    check_vertex_count(indices.len())?;
    let counts = [
        Some(positions.len()),
        Some(uvs.len()),
        normals.as_ref().map(Vec::len),
        tangents.as_ref().map(Vec::len),
    ];
    let count = counts.into_iter().flatten().min().unwrap_or(0);
    let finite = positions.iter().all(|p| transform.transform_point3(*p).is_finite())
        && uvs.iter().all(|uv| uv.is_finite());
    if !finite || indices.iter().any(|&index| index as usize >= count) {
        return Err(damaged());
    }

    let linear = Mat3::from_mat4(transform);
    let (for_normals, mirrored) = (linear.inverse().transpose(), linear.determinant() < 0.0);
    let tiles = blueprint.mesh.tiles.map_or(Vec2::ONE, |tiles| tiles.axes().map(|count| count as f32).into());
    // The file's tangents are for the file's UVs, and its normals: glTF says to ignore them without those.
    let tangents = tangents.filter(|_| normals.is_some() && blueprint.mesh.uv_rotation == 0.0);
    let mut corners = Vec::with_capacity(indices.len());
    for &[a, b, c] in indices.as_chunks::<3>().0 {
        let triangle = (if mirrored { [a, c, b] } else { [a, b, c] }).map(|index| index as usize);
        let p = triangle.map(|index| transform.transform_point3(positions[index]));
        let uv = triangle.map(|index| blueprint.uv_turn() * (uvs[index] * tiles - 0.5) + 0.5);
        let Some(face) = (p[1] - p[0]).cross(p[2] - p[0]).try_normalize() else { continue };
        let from_uv = Mat2::from_cols(uv[1] - uv[0], uv[2] - uv[0]).inverse_or_zero();
        let along = |step: Vec2| (p[1] - p[0]) * step.x + (p[2] - p[0]) * step.y;
        for (at, index) in triangle.into_iter().enumerate() {
            let normal =
                normals.as_ref().map_or(face, |normals| (for_normals * normals[index]).normalize_or(face));
            let mut corner = vertex(p[at], normal, uv[at], along(from_uv.x_axis), along(from_uv.y_axis));
            if let Some(tangent) = tangents.as_ref().map(|tangents| tangents[index]) {
                corner.tangent = (linear * tangent.truncate()).normalize_or(corner.tangent);
                corner.handedness = if mirrored { -tangent.w } else { tangent.w };
            }
            corners.push(corner);
        }
    }
    if tangents.is_none() && blueprint.textured && !corners.is_empty() {
        bevy_mikktspace::generate_tangents(&mut Mikk(&mut corners))
            .map_err(|error| Diagnostic::new(format!("cannot generate tangents: {error}")))?;
    }
    Ok(corners)
}

/// The `gltf` crate trusts a file's accessor types, and panics on one that the specification forbids.
fn check_layout(primitive: &gltf::Primitive<'_>) -> Result<()> {
    if primitive.mode() != Mode::Triangles {
        return Err(Diagnostic::new(format!("a primitive holds {:?}, not triangles", primitive.mode()))
            .with_help("export it triangulated, without loose edges or points"));
    }
    let sound = |accessor: &gltf::Accessor<'_>, dimensions, types: &[DataType]| {
        let stride = accessor.view().and_then(|view| view.stride()).unwrap_or(accessor.size());
        accessor.dimensions() == dimensions
            && types.contains(&accessor.data_type())
            && (1..1 << 28).contains(&accessor.count())
            && stride >= accessor.size()
    };
    let attributes_sound = primitive.attributes().all(|(semantic, accessor)| match semantic {
        Semantic::Positions | Semantic::Normals => sound(&accessor, Dimensions::Vec3, &[DataType::F32]),
        Semantic::Tangents => sound(&accessor, Dimensions::Vec4, &[DataType::F32]),
        Semantic::TexCoords(0) => {
            sound(&accessor, Dimensions::Vec2, &[DataType::F32, DataType::U8, DataType::U16])
        }
        _ => true,
    });
    let index_types = [DataType::U8, DataType::U16, DataType::U32];
    if attributes_sound
        && primitive.indices().is_none_or(|indices| sound(&indices, Dimensions::Scalar, &index_types))
    {
        return Ok(());
    }
    Err(Diagnostic::new("a primitive's accessors are empty or of the wrong type")
        .with_help("export it without mesh compression or quantisation"))
}

/// Averages the gradients of corners that are one vertex, and returns the mesh's mean world length for a unit of u.
fn smooth_gradients(corners: &mut [Vertex]) -> f32 {
    let identity = |v: &Vertex| {
        let [position, normal] = [v.position, v.normal].map(|vector| vector.to_array().map(f32::to_bits));
        (position, normal, [v.u, v.v, v.handedness].map(f32::to_bits))
    };
    let mut sums: HashMap<_, (Vec3, Vec3, f32)> = HashMap::new();
    let (mut area, mut density) = (0.0, 0.0);
    for triangle in corners.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|corner| corner.position);
        let weight = (b - a).cross(c - a).length();
        for corner in triangle {
            let sum = sums.entry(identity(corner)).or_default();
            *sum = (sum.0 + weight * corner.grad_u, sum.1 + weight * corner.grad_v, sum.2 + weight);
            area += f64::from(weight);
            density += f64::from(weight * corner.grad_u.length());
        }
    }
    for corner in corners {
        let (grad_u, grad_v, weight) = sums[&identity(corner)];
        (corner.grad_u, corner.grad_v) = (grad_u / weight, grad_v / weight);
    }
    if density > 0.0 { (area / density) as f32 } else { 1.0 }
}

struct Mikk<'a>(&'a mut [Vertex]);

impl bevy_mikktspace::Geometry for Mikk<'_> {
    fn num_faces(&self) -> usize {
        self.0.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0[3 * face + corner].position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0[3 * face + corner].normal.into()
    }

    /// MikkTSpace's v runs up the image, and glTF's down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let Vertex { u, v, .. } = self.0[3 * face + corner];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some([x, y, z, sign]) = space.map(|space| space.tangent_encoded()) {
            let vertex = &mut self.0[3 * face + corner];
            (vertex.tangent, vertex.handedness) = (Vec3::new(x, y, z), sign);
        }
    }
}
