//! A user's glTF file: every triangle of its scene, posed as the file says, with one material over all of them.

mod file;
mod primitive;
mod uv_mapping;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use file::File;
use glam::{Mat4, Vec3};
use primitive::Pose;

use super::super::uniforms::Vertex;
use super::{MeshSpec, Triangles, check_vertex_count};
use crate::diagnostic::{Diagnostic, Result};

/// A hierarchy with more instances than this is taken to hold a cycle.
const MAX_NODES: usize = 100_000;

/// What the file holds that is not drawn, each said once.
type Notes = BTreeSet<String>;

pub fn read(path: &Path, spec: &MeshSpec) -> Result<Triangles> {
    let mut notes = Notes::new();
    let file = File::open(path, &mut notes)?;
    let [width, height] = spec.mesh.size.map_or([1.0; 2], |size| size.axes().map(|side| side as f32));
    let scale = Mat4::from_scale(Vec3::new(width, height, width));
    let nodes = placed_nodes(&file.document, scale)?;
    let places: HashMap<_, _> = nodes.iter().map(|(node, transform)| (node.index(), *transform)).collect();

    let (mut vertices, mut materials) = (Vec::new(), BTreeSet::new());
    for (node, transform) in &nodes {
        let Some(mesh) = node.mesh() else { continue };
        // A skinned mesh lies where its joints put it: the specification says to ignore its own node's transform.
        let joints = node.skin().map(|skin| joint_matrices(&file, &skin, &places, scale)).transpose()?;
        let pose = Pose {
            transform: if joints.is_some() { scale } else { *transform },
            joints,
            morph_weights: node.weights().or(mesh.weights()).unwrap_or_default(),
        };
        for primitive in mesh.primitives() {
            let corners = primitive::corners(&file, &primitive, &pose, spec, &mut notes)?;
            materials.extend((!corners.is_empty()).then(|| primitive.material().index()));
            vertices.extend(corners);
            check_vertex_count(vertices.len())?;
        }
    }
    if vertices.is_empty() {
        return Err(Diagnostic::new("its scene has no triangles").with_help("export it with its faces"));
    }
    if materials.len() > 1 {
        let names: Vec<_> = materials.into_iter().map(|index| file.material_name(index)).collect();
        notes.insert(format!(
            "it has {} materials ({}), and the scenario's one covers them all",
            names.len(),
            names.join(", ")
        ));
    }
    let name = spec.mesh.file.as_deref().unwrap_or_default();
    Ok(Triangles {
        tile_width: smooth_gradients(&mut vertices),
        indices: (0..vertices.len() as u32).collect(),
        vertices,
        notes: notes.into_iter().map(|note| format!("{name}: {note}")).collect(),
    })
}

/// The scene's nodes, each with its transform to the world.
fn placed_nodes(document: &gltf::Document, root: Mat4) -> Result<Vec<(gltf::Node<'_>, Mat4)>> {
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending: Vec<_> = scene.iter().flat_map(gltf::Scene::nodes).map(|node| (node, root)).collect();
    let mut placed = Vec::new();
    while let Some((node, parent)) = pending.pop() {
        if placed.len() + pending.len() > MAX_NODES {
            return Err(Diagnostic::new(format!("its nodes form a cycle, or number more than {MAX_NODES}")));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, transform)));
        placed.push((node, transform));
    }
    Ok(placed)
}

/// For each joint, from the mesh as it was bound to the world.
fn joint_matrices(
    file: &File,
    skin: &gltf::Skin<'_>,
    places: &HashMap<usize, Mat4>,
    root: Mat4,
) -> Result<Vec<Mat4>> {
    let unbind = skin.inverse_bind_matrices().map(|accessor| file.read::<16>(&accessor)).transpose()?;
    let matrix = |(index, joint): (usize, gltf::Node<'_>)| {
        let outside_scene = || root * Mat4::from_cols_array_2d(&joint.transform().matrix());
        let place = places.get(&joint.index()).copied().unwrap_or_else(outside_scene);
        unbind
            .as_ref()
            .and_then(|all| all.get(index))
            .map_or(place, |unbind| place * Mat4::from_cols_array(unbind))
    };
    Ok(skin.joints().enumerate().map(matrix).collect())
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
