//! What each setting does to the baked texels.

use image::{GrayImage, ImageBuffer, Luma, Rgba};
use serde_json::json;

use super::{assert_near, bake, levels, manifest, rough, save, save_floats, save_rgb, tree};
use crate::sandbox::Sandbox;

/// Level 0 of the material `a`, baked with `settings`.
fn heights(sandbox: &Sandbox, settings: &str) -> Vec<f64> {
    sandbox.write("assets/a.material.toml", settings);
    bake(sandbox, &[]).exits(0);
    levels(sandbox, "a/height.ktx2")[0].heights()
}

#[test]
fn settings_apply_in_their_order() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [4, 1], |x, _| [0.0, 0.2, 0.4, 0.8][x as usize]);
    let middle = ((0.5f64 + 0.055) / 1.055).powf(2.4);
    assert_near(&heights(&sandbox, "range = [0.2, 0.6]"), &[0.0, 0.0, 0.5, 1.0]);
    assert_near(&heights(&sandbox, "invert = true"), &[1.0, 0.8, 0.6, 0.2]);
    assert_near(
        &heights(&sandbox, "range = [0.2, 0.6]\nencoding = 'srgb'\ninvert = true"),
        &[1.0, 1.0, 1.0 - middle, 0.0],
    );
    assert_near(&heights(&sandbox, "invert = true\nnormalize = true\nmax_size = 2"), &[0.875, 0.25]);
}

#[test]
fn floats_are_stretched_only_if_they_leave_zero_to_one() {
    let sandbox = Sandbox::new();
    let range = || manifest(&sandbox)["materials"]["a"]["range"].clone();
    save_floats(&sandbox, "assets/a_height.r32", &[0.25, 0.5, 0.5, 0.75]);
    assert_near(&heights(&sandbox, ""), &[0.25, 0.5, 0.5, 0.75]);
    assert_eq!(range(), json!([0.0, 1.0]));
    save_floats(&sandbox, "assets/a_height.r32", &[-100.0, 0.0, 100.0, 300.0]);
    assert_near(&heights(&sandbox, ""), &[0.0, 0.25, 0.5, 1.0]);
    assert_eq!(range(), json!([-100.0, 300.0]));
    assert_near(&heights(&sandbox, "range = [0, 1000]"), &[0.0, 0.0, 0.1, 0.3]);
    save_floats(&sandbox, "assets/a_height.r32", &[7.0; 4]);
    assert_near(&heights(&sandbox, "normalize = true"), &[0.0; 4]);
}

#[test]
fn grey_saved_as_rgb_bakes_as_grey_and_colour_needs_a_channel() {
    let sandbox = Sandbox::new();
    let noise = |seed, x, y| (rough(seed)(x, y) * 5.0) as u8;
    save_rgb(&sandbox, "assets/a_height.png", 32, |x, y| [0, 1, 2].map(|channel| 100 + noise(channel, x, y)));
    assert!(heights(&sandbox, "").iter().all(|height| (99.9..104.1).contains(&(height * 255.0))));

    save_rgb(&sandbox, "assets/a_height.png", 32, |x, y| if x + y < 3 { [255, 0, 0] } else { [90; 3] });
    sandbox.run(&["bake"]).exits(1).says("in colour").says("add `channel = \"r\"`").says("a.material.toml");

    save(&sandbox, "assets/a_height.png", ImageBuffer::from_pixel(1, 1, Rgba([51u8, 102, 153, 204])));
    for (channel, expected) in [("r", 0.2), ("g", 0.4), ("b", 0.6), ("a", 0.8)] {
        assert_near(&heights(&sandbox, &format!("channel = '{channel}'")), &[expected]);
    }
}

#[test]
fn of_two_heights_the_one_with_more_bits_is_taken_and_named() {
    let sandbox = Sandbox::new();
    save(&sandbox, "assets/a_height.png", GrayImage::from_pixel(2, 2, Luma([10])));
    // The name ranks last, so only the header can tell.
    sandbox.write_height("assets/a_height.jpg", [2, 2], |_, _| 0.3);
    sandbox.write_height("assets/a_bump.png", [2, 2], |_, _| 0.9);
    save_rgb(&sandbox, "assets/holiday.png", 2, |_, _| [1, 2, 3]);
    let run = sandbox.run(&["bake"]).exits(0);
    run.says("a from a_height.jpg (rather than a_height.png, a_bump.png)").says("holiday.png");
    assert_near(&heights(&sandbox, ""), &[0.3; 4]);
    assert_eq!(manifest(&sandbox)["materials"]["a"]["sources"]["height"], "a_height.jpg");
    assert_eq!(bake(&sandbox, &[]).json()["unmatched"], json!(["holiday.png"]));
}

#[test]
fn albedo_is_filtered_in_linear_light_and_every_output_obeys_max_size() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [12, 6], rough(0));
    save_rgb(&sandbox, "assets/a_albedo.png", 8, |x, y| [255 * ((x + y) % 2) as u8, 100, 0]);
    heights(&sandbox, "outputs = ['albedo', 'min', 'normal']\nmax_size = 4");
    let albedo = levels(&sandbox, "a/albedo.ktx2");
    assert_eq!(
        albedo.iter().map(|level| (level.width, level.codes(0, 0))).collect::<Vec<_>>(),
        [4, 2, 1].map(|side| (side, [188, 100, 0, 255]))
    );
    for output in ["a/height.ktx2", "a/min.ktx2", "a/normal.ktx2"] {
        let top = &levels(&sandbox, output)[0];
        assert_eq!((top.width, top.height), (4, 2));
    }
}

#[test]
fn a_height_can_be_the_luminance_of_the_albedo() {
    let sandbox = Sandbox::new();
    save_rgb(&sandbox, "assets/a_albedo.png", 2, |x, y| {
        [[255, 0, 0], [0, 255, 0], [0, 0, 255], [128; 3]][(2 * y + x) as usize]
    });
    assert_near(&heights(&sandbox, "height_from = 'albedo'"), &[0.2126, 0.7152, 0.0722, 0.21586]);
}

#[test]
fn a_height_can_be_integrated_from_a_directx_normal_map() {
    let sandbox = Sandbox::new();
    let phase = |texel: u32| f64::from(texel) * std::f64::consts::TAU / 48.0;
    // The surface 0.05 (sin u + cos v), in tile widths. DirectX's green points down the image.
    save_rgb(&sandbox, "assets/a_normal.png", 48, |x, y| {
        let [along_u, along_v] =
            [phase(x).cos(), -phase(y).sin()].map(|slope| 0.05 * std::f64::consts::TAU * slope);
        [-along_u, -along_v, 1.0].map(|part| (part / along_u.hypot(along_v).hypot(1.0) * 127.5 + 128.0) as u8)
    });
    for (found, index) in
        heights(&sandbox, "height_from = 'normal'\nnormal_convention = 'directx'").iter().zip(0..)
    {
        assert!((found - (phase(index % 48).sin() + phase(index / 48).cos() + 2.0) / 4.0).abs() < 0.005);
    }
    let range: [f64; 2] =
        serde_json::from_value(manifest(&sandbox)["materials"]["a"]["range"].clone()).unwrap();
    assert!((range[1] - range[0] - 0.2).abs() < 0.002, "{range:?}");
}

#[test]
fn exchanged_and_missing_normal_channels_are_restored() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [2, 2], |_, _| 0.5);
    save_rgb(&sandbox, "assets/a_normal.png", 2, |_, _| [128, 204, 0]);
    heights(&sandbox, "outputs = ['normal']\nnormal_swap = true");
    assert_eq!(levels(&sandbox, "a/normal.ktx2")[0].codes(0, 0), [204, 128, 229, 255]);
}

#[test]
fn toml_from_a_windows_editor_bakes_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/maps/odd name.png", [5, 5], rough(0));
    heights(&sandbox, "height = 'maps/odd name.png'\ninvert = true\n");
    sandbox.write("assets/a.material.toml", "\u{feff}height = 'maps\\odd name.png'\r\ninvert = true\r\n");
    bake(&sandbox, &["--baked", "windows"]).exits(0);
    assert_eq!(tree(&sandbox, "windows"), tree(&sandbox, "baked"));
}
