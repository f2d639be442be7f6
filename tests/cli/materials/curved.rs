//! The reference in world space, against geometry and against a displaced mesh.

use std::f32::consts::{PI, TAU};

use super::{copy_sample, metrics, project};
use crate::engines::captures::{read_hits, render};

const SIDE: usize = 96;

/// A constant height makes a round shape of another radius, seen from the side with parallel rays.
#[test]
fn a_cylinder_and_a_sphere_of_constant_height_have_their_analytic_outline_and_hits() {
    let sandbox = project("height_ratio = 0.1");
    sandbox.write_height("assets/m_height.png", [64, 64], |_, _| 0.4);
    for (shape, plane, technique) in [
        ("cylinder", 1.0, "exact"),
        ("sphere", 1.0, "exact"),
        ("sphere", 0.0, "exact"),
        ("cylinder", 1.0, "relief"),
        ("sphere", 1.0, "cone"),
    ] {
        let radius = 0.5 + (0.4 - plane) * 0.1 * PI / 3.0;
        let keys = format!(
            "size = [{SIDE}, {SIDE}]\nmesh = {{ shape = '{shape}', subdivisions = 256, tiles = [3, 1], rotation = [-0.1, 0, 0] }}\n\
             camera = {{ angle = 89.9, azimuth = 270, orthographic = 1.2 }}\n\
             surface = {{ technique = '{technique}', silhouette = true, reference_plane = {plane}, max_steps = 128, mips = false }}"
        );
        let hits = read_hits(&sandbox, &render(&sandbox, "look", &keys));
        let mut checked = 0;
        for (row, column) in (0..SIDE * SIDE).map(|index| (index / SIDE, index % SIDE)) {
            let [x, y] = [column, row].map(|index| 1.2 * ((index as f32 + 0.5) / SIDE as f32 - 0.5));
            let (from_axis, [.., u, v]) =
                (if shape == "sphere" { x.hypot(y) } else { x.abs() }, hits[row][column]);
            if (from_axis - radius).abs() < 0.002 || shape == "cylinder" && y.abs() > 0.49 {
                continue;
            }
            assert_eq!(!u.is_nan(), from_axis < radius, "{keys}\nat {x}, {y}");
            // A bent ray takes the UV to be linear along its way, which on a sphere holds only at the equator.
            if from_axis < 0.9 * radius && (technique == "exact" || shape == "cylinder" || y.abs() < 0.01) {
                let longitude = x.atan2((radius * radius - from_axis * from_axis).sqrt());
                let expected = [
                    0.5 + 3.0 * longitude / TAU,
                    0.5 + if shape == "sphere" { (y / radius).asin() / PI } else { y },
                ];
                assert!(
                    64.0 * (u - expected[0]).hypot(v - expected[1]) < 0.1,
                    "{keys}\nat {x}, {y}: {u}, {v}, not {expected:?}"
                );
                checked += 1;
            }
        }
        assert!(checked > 100);
    }
}

#[test]
fn a_displaced_mesh_comes_ever_closer_to_the_world_reference_as_it_gets_finer() {
    let sandbox = project("");
    copy_sample(&sandbox, "cobbles_height.png", "m_height.png");
    for shape in ["cylinder", "sphere", "cube"] {
        let errors = |surface: &str, quads| {
            let keys = format!(
                "size = [96, 96]\nreference.space = 'world'\ncamera = {{ angle = 70, azimuth = 40 }}\nmesh = {{ shape = '{shape}', subdivisions = {quads} }}\n{surface}"
            );
            let metric = metrics(&sandbox, &keys);
            [metric("miss_rate"), metric("occlusion_error"), metric("depth_error")]
        };
        let [coarse, fine] = [64, 256].map(|quads| errors("surface.technique = 'displace'", quads));
        assert!(
            fine[0] < 0.01 && fine[1] < 0.01 && fine[2] < coarse[2] / 3.0,
            "{shape}: {coarse:?}, {fine:?}"
        );
        assert!(errors("surface.technique = 'exact'", 64)[1] > 3.0 * fine[1], "{shape}");
    }
}

#[test]
fn what_cannot_be_traced_in_world_space_is_refused() {
    let sandbox = project("");
    for (keys, words) in [
        ("reference.space = 'world'\nsurface.alpha = 'masked'", "must be opaque"),
        ("reference = { space = 'world', ray = 'technique' }", "the eye's own ray"),
        ("surface = { technique = 'godot', silhouette = true }", "`silhouette` needs"),
    ] {
        sandbox.write("scenarios/look.toml", keys);
        sandbox.run(&["test"]).says(words);
    }
}
