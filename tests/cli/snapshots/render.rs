//! `relievo render`.

use exr::prelude::read_first_rgba_layer_from_file;

use super::files;
use crate::sandbox::Sandbox;

#[test]
fn hits_hold_the_mesh_uv_and_the_shifted_uv_and_nan_where_uncovered() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/probe_height.png", [8, 8], |_, _| 0.0);
    let text = "material = 'probe'\nsize = [32, 16]\nmesh.size = 1\ncamera.orthographic = 2
                [sweep]\n'camera.angle' = [45, 60]";
    sandbox.write("elsewhere/probe.toml", text);
    sandbox.run(&["render", "elsewhere/probe.toml", "--out", "out"]).exits(0);
    let names: Vec<_> = files(&sandbox, "out").into_keys().collect();
    let expected =
        ["45.hits.exr", "45.png", "60.hits.exr", "60.png"].map(|end| format!("camera.angle={end}"));
    assert_eq!(names, expected);
    assert_eq!(image::image_dimensions(sandbox.path("out/camera.angle=60.png")).unwrap(), (32, 16));
    assert!(!sandbox.path("snapshots").exists());

    let hits = read_first_rgba_layer_from_file(
        sandbox.path("out/camera.angle=60.hits.exr"),
        |size, _| vec![vec![[0.0; 4]; size.width()]; size.height()],
        |rows, at, texel: (f32, f32, f32, f32)| rows[at.y()][at.x()] = texel.into(),
    );
    let rows = hits.unwrap().layer_data.channel_data.pixels;
    assert!(rows[0][0].iter().all(|value| value.is_nan()));
    let [u, v, shifted_u, shifted_v] = rows[8][16];
    let shift = 0.05 * 60f32.to_radians().tan();
    assert!((shifted_u - u - shift).abs() < 1e-4 && (shifted_v - v).abs() < 1e-4, "{:?}", rows[8][16]);
}

#[test]
fn a_broken_scenario_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/probe_height.png", [8, 8], |_, _| 0.0);
    sandbox.write("a.toml", "\nsize = 3");
    sandbox.run(&["render", "a.toml", "--out", "out"]).exits(1).says("a.toml:2");
    sandbox.run(&["render", "b.toml", "--out", "out"]).exits(2).says("b.toml");
}
