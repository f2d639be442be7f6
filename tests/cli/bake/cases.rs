//! Faults that texture tools are known to have, each as a small input and its right answer.

use image::{GrayImage, Luma};

use super::{Level, assert_near, bake, levels, manifest, save, save_rgb};
use crate::sandbox::Sandbox;

/// The height chain of one map.
fn chain(size: [u32; 2], height: impl Fn(u32, u32) -> f64) -> Vec<Level> {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", size, height);
    bake(&sandbox, &[]).exits(0);
    levels(&sandbox, "a/height.ktx2")
}

#[test]
fn an_srgb_tag_changes_no_height() {
    let sandbox = Sandbox::new();
    save(&sandbox, "assets/plain_height.png", GrayImage::from_pixel(4, 4, Luma([128])));
    let mut tagged =
        png::Encoder::new(std::fs::File::create(sandbox.place("assets/tagged_height.png")).unwrap(), 4, 4);
    tagged.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    tagged.write_header().unwrap().write_image_data(&[128; 16]).unwrap();
    bake(&sandbox, &[]).exits(0);
    for output in ["plain/height.ktx2", "tagged/height.ktx2"] {
        assert_near(&levels(&sandbox, output)[0].heights(), &[128.0 / 255.0; 16]);
    }
}

#[test]
fn a_flat_normal_map_stays_flat() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [8, 8], |x, _| f64::from(x) / 8.0);
    save_rgb(&sandbox, "assets/a_normal.png", 8, |_, _| [127, 127, 255]);
    sandbox.write("relievo.toml", "defaults.outputs = ['normal']");
    bake(&sandbox, &[]).exits(0);
    for [x, y, z, _] in levels(&sandbox, "a/normal.ktx2").into_iter().flat_map(|level| level.texels) {
        assert!((2.0 * x - 1.0).abs() < 0.005 && (2.0 * y - 1.0).abs() < 0.005 && z == 1.0);
    }
}

#[test]
fn eight_bits_stored_in_sixteen_keep_their_mean() {
    let chain = chain([256, 1], |x, _| f64::from(257 * x) / 65535.0);
    assert_near(&chain.iter().map(Level::mean).collect::<Vec<_>>(), &[0.5; 9]);
}

#[test]
fn a_checker_averages_to_a_half() {
    assert_near(&chain([4, 4], |x, y| f64::from((x + y) % 2))[1].heights(), &[0.5; 4]);
}

#[test]
fn an_odd_row_loses_no_texel() {
    let chain = chain([5, 1], |x, _| f64::from(x == 4));
    assert_eq!(chain.len(), 3);
    assert_near(&chain[1].heights(), &[0.0, 0.4]);
    assert_near(&chain[2].heights(), &[0.2]);
}

#[test]
fn raised_edges_do_not_drift() {
    let chain = chain([1000, 600], |x, y| f64::from(x >= 970 || y >= 580));
    let mean = 1.0 - 970.0 * 580.0 / 600_000.0;
    assert_near(&chain.iter().map(Level::mean).collect::<Vec<_>>(), &[mean; 10]);
}

#[test]
fn a_step_does_not_overshoot() {
    for level in chain([61, 7], |x, _| if x < 29 { 0.2 } else { 0.8 }) {
        assert!(level.heights().iter().all(|height| (0.2 - 1e-7..=0.8 + 1e-7).contains(height)));
        assert!(level.heights()[..level.width].is_sorted());
    }
}

#[test]
fn black_and_white_meet_at_a_half() {
    let chain = chain([2, 1], |x, _| x.into());
    assert_eq!(chain[0].heights(), [0.0, 1.0]);
    assert_near(&chain[1].heights(), &[0.5]);
}

#[test]
fn bounds_gutters_and_normals_follow_each_axis() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [16, 16], |x, y| f64::from(x == 0 && y == 0));
    sandbox.write(
        "relievo.toml",
        "defaults = { wrap = ['repeat', 'clamp'], outputs = ['max', 'normal'] }
         atlas = [{ name = 'all', materials = ['a'], levels = 2 }]",
    );
    bake(&sandbox, &[]).exits(0);

    for level in &levels(&sandbox, "a/max.ktx2")[..3] {
        assert_eq!((level.at(level.width - 1, 0), level.at(0, level.height - 1)), (1.0, 0.0));
    }
    // The peak leans the texel across the u seam away from it, and none across the v edge.
    let normals = &levels(&sandbox, "a/normal.ktx2")[0];
    assert_eq!((normals.codes(15, 0), normals.codes(0, 15)), ([80, 128, 246, 255], [128, 128, 255, 255]));

    assert_eq!(
        manifest(&sandbox)["atlases"]["all"]["entries"]["a"]["rect"],
        serde_json::json!([4, 4, 16, 16])
    );
    let page = &levels(&sandbox, "atlases/all/height-0.ktx2")[0];
    assert_eq!([page.at(20, 4), page.at(3, 4), page.at(4, 0), page.at(4, 20)], [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn a_black_tile_beside_a_white_one_does_not_bleed() {
    for format in ["r16", "r8", "r16f", "r32f", "bc4"] {
        let sandbox = Sandbox::new();
        sandbox.write_height("assets/black_height.png", [64, 64], |_, _| 0.0);
        sandbox.write_height("assets/white_height.png", [50, 37], |_, _| 1.0);
        sandbox.write(
            "relievo.toml",
            format!("atlas = [{{ name = 'all', materials = ['*'], format = '{format}' }}]"),
        );
        bake(&sandbox, &[]).exits(0);
        let page = levels(&sandbox, "atlases/all/height-0.ktx2");
        assert_eq!(page.len(), 5);
        for (name, expected) in [("black", 0.0), ("white", 1.0)] {
            let entry = &manifest(&sandbox)["atlases"]["all"]["entries"][name];
            let ([x, y, width, height], gutter): ([usize; 4], usize) =
                serde_json::from_value(serde_json::json!([entry["rect"], entry["gutter"]])).unwrap();
            for (number, level) in page.iter().enumerate() {
                let span =
                    |start: usize, len: usize| (start - gutter) >> number..(start + len + gutter) >> number;
                assert!(
                    span(y, height).all(|y| span(x, width).all(|x| level.at(x, y) == expected)),
                    "{format}"
                );
            }
        }
    }
}

#[test]
fn a_gutter_covers_the_reach_and_the_filter() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [256, 256], |_, _| 0.5);
    sandbox.write("relievo.toml", "atlas = [{ name = 'all', materials = ['a'], max_angle = 75 }]");
    bake(&sandbox, &[]).exits(0);
    assert_eq!(manifest(&sandbox)["atlases"]["all"]["entries"]["a"]["gutter"], 64);
}

#[test]
fn normalising_keeps_the_depth_of_the_relief() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [3, 1], |x, _| 0.2 + 0.2 * f64::from(x));
    sandbox.write("assets/a.material.toml", "normalize = true");
    bake(&sandbox, &[]).exits(0);
    assert_near(&levels(&sandbox, "a/height.ktx2")[0].heights(), &[0.0, 0.5, 1.0]);
    assert!((manifest(&sandbox)["materials"]["a"]["height_ratio"].as_f64().unwrap() - 0.02).abs() < 1e-12);
}

#[test]
fn a_slope_that_rises_to_the_top_is_green_37_in_opengl() {
    let sandbox = Sandbox::new();
    for name in ["derived", "converted"] {
        sandbox
            .write_height(&format!("assets/{name}_height.png"), [16, 16], |_, y| 1.0 - f64::from(y) / 16.0);
    }
    save_rgb(&sandbox, "assets/converted_normal_dx.png", 16, |_, _| [128, 218, 218]);
    sandbox.write("relievo.toml", "defaults = { height_ratio = 1.0, wrap = 'clamp', outputs = ['normal'] }");
    bake(&sandbox, &[]).exits(0);
    for level in
        [levels(&sandbox, "derived/normal.ktx2"), levels(&sandbox, "converted/normal.ktx2")].iter().flatten()
    {
        assert!(
            (0..level.height).all(|y| level.codes(0, y) == [128, 37, 218, 255]),
            "{:?}",
            level.codes(0, 0)
        );
    }
}

#[test]
fn the_worst_bc4_error_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/a_height.png", [4, 4], |x, y| f64::from(4 * y + x) / 15.0);
    sandbox.write("assets/a.material.toml", "format = 'bc4'");
    let run = sandbox.run(&["bake"]).exits(0);
    let heights = levels(&sandbox, "a/height.ktx2")[0].heights();
    let worst = heights
        .iter()
        .zip(0..)
        .map(|(found, step)| (found - f64::from(step) / 15.0).abs())
        .fold(0.0, f64::max);
    // Sixteen even steps on eight values miss by half a step at least.
    assert!((1.0 / 30.0..1.0 / 14.0).contains(&worst), "{worst}");
    run.says(&format!("worst BC4 height error {:.2}%", 100.0 * worst));
    assert_near(&[manifest(&sandbox)["materials"]["a"]["bc4_error"].as_f64().unwrap()], &[worst]);
    assert_near(&[bake(&sandbox, &[]).json()["materials"][0]["bc4_error"].as_f64().unwrap()], &[worst]);
}

#[test]
fn a_jpeg_named_png_is_read_as_a_jpeg() {
    let sandbox = Sandbox::new();
    save(&sandbox, "assets/a_height.jpg", GrayImage::from_fn(16, 16, |x, _| Luma([64 + 8 * x as u8])));
    sandbox.write("assets/b_height.png", sandbox.read("assets/a_height.jpg"));
    bake(&sandbox, &[]).exits(0);
    assert_eq!(levels(&sandbox, "a/height.ktx2"), levels(&sandbox, "b/height.ktx2"));
    assert!((levels(&sandbox, "b/height.ktx2")[0].mean() - 124.0 / 255.0).abs() < 0.004);
}
