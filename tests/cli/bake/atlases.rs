//! Atlases as a user configures them. The texels of every level are covered by the property tests.

use serde_json::Value;

use super::{bake, levels, library, manifest, rough, save_rgb, tree};
use crate::sandbox::Sandbox;

fn atlas(sandbox: &Sandbox) -> Value {
    manifest(sandbox)["atlases"]["all"].take()
}

fn rect(atlas: &Value, name: &str) -> [usize; 4] {
    serde_json::from_value(atlas["entries"][name]["rect"].clone()).unwrap()
}

#[test]
fn pages_are_opened_as_needed_and_only_a_changed_one_is_written_again() {
    let sandbox = Sandbox::new();
    for number in 0..5 {
        sandbox.write_height(&format!("assets/m{number}_height.png"), [64, 64], rough(number));
    }
    sandbox.write(
        "relievo.toml",
        "defaults.normalize = true\natlas = [{ name = 'all', materials = ['*'], max_size = 200 }]",
    );
    bake(&sandbox, &[]).exits(0);
    let before = atlas(&sandbox);
    assert_eq!(before["page_sizes"], serde_json::json!([[192, 192], [96, 96]]));
    assert_eq!(before["fill"][1], 4.0 / 9.0);
    assert_eq!(before["entries"]["m4"]["uv_scale"][0], 64.0 / 96.0);
    assert_eq!(before["entries"]["m4"]["uv_offset"][1], 16.0 / 96.0);

    // So flat that `normalize` leaves a far smaller ratio; the layout must not follow it.
    let modified = || sandbox.path("baked/atlases/all/height-0.ktx2").metadata().unwrap().modified().unwrap();
    let written = modified();
    sandbox.write_height("assets/m4_height.png", [64, 64], |x, _| f64::from(x) / 6400.0);
    assert_eq!(bake(&sandbox, &[]).exits(0).json()["atlases"][0]["status"], "baked");
    assert_eq!(atlas(&sandbox)["entries"], before["entries"]);
    assert_ne!(atlas(&sandbox)["hash"], before["hash"]);
    assert_eq!(modified(), written);
    assert_eq!(levels(&sandbox, "atlases/all/height-1.ktx2")[0].at(16 + 63, 40), 1.0);
    assert_eq!(bake(&sandbox, &[]).json()["atlases"][0]["status"], "fresh");
}

#[test]
fn normal_and_albedo_pages_share_the_layout() {
    let sandbox = Sandbox::new();
    for name in ["full", "bare"] {
        sandbox
            .write_height(&format!("assets/{name}_height.png"), [32, 32], |_, y| 1.0 - f64::from(y) / 32.0);
    }
    save_rgb(&sandbox, "assets/full_albedo.png", 64, |x, _| if x < 32 { [200, 0, 0] } else { [0, 0, 90] });
    save_rgb(&sandbox, "assets/full_normal.png", 32, |_, _| [204, 128, 229]);
    sandbox.write(
        "relievo.toml",
        "defaults = { height_ratio = 1.0, wrap = ['repeat', 'clamp'] }
         atlas = [{ name = 'all', materials = ['*'], maps = ['normal', 'albedo'], levels = 3, max_angle = 10 }]",
    );
    bake(&sandbox, &[]).exits(0);
    let atlas = atlas(&sandbox);
    let [albedo, normal] =
        ["albedo", "normal"].map(|map| levels(&sandbox, atlas["maps"][map][0].as_str().unwrap()));
    for level in 0..3 {
        let [x, y, width, _] = rect(&atlas, "full").map(|texels| texels >> level);
        let across = [x - 1, x, x + width - 1, x + width].map(|x| albedo[level].codes(x, y));
        assert_eq!(across, [[0, 0, 90, 255], [200, 0, 0, 255], [0, 0, 90, 255], [200, 0, 0, 255]]);
        assert_eq!(normal[level].codes(x, y)[..2], [204, 128]);
        let [x, y, ..] = rect(&atlas, "bare").map(|texels| texels >> level);
        assert_eq!(
            (albedo[level].codes(x, y), normal[level].codes(x, y)),
            ([128, 128, 128, 255], [128, 37, 218, 255])
        );
    }
}

#[test]
fn a_member_that_cannot_fit_is_told_the_size_and_stops_no_other() {
    let sandbox = library(1);
    sandbox.write_height("assets/large_height.png", [256, 100], rough(1));
    let configure = |keys: &str| {
        sandbox.write("relievo.toml", format!("atlas = [{{ name = 'all', materials = ['*'], {keys} }}]"))
    };
    configure("max_size = 256");
    sandbox.run(&["bake"]).exits(1).says("large does not fit").says("raise `max_size` to 352");
    assert_eq!(atlas(&sandbox)["entries"].as_object().unwrap().len(), 1);
    bake(&sandbox, &[]).exits(1);

    configure("max_size = 352");
    bake(&sandbox, &[]).exits(0);
    configure("max_size = 256, entry_size = 128");
    bake(&sandbox, &[]).exits(0);
    assert_eq!(rect(&atlas(&sandbox), "large")[2..], [128, 64]);
}

#[test]
fn a_page_with_a_hole_is_never_fresh() {
    let sandbox = library(2);
    sandbox.write("relievo.toml", "atlas = [{ name = 'all', materials = ['*'], maps = ['albedo'] }]");
    bake(&sandbox, &[]).exits(0);
    let (albedo, whole) = (sandbox.read("assets/m0_albedo.png"), tree(&sandbox, "baked"));
    sandbox.write("assets/m0_albedo.png", &albedo[..60]);
    for _ in 0..2 {
        sandbox.run(&["bake"]).exits(1).says("m0_albedo.png: this PNG file is cut off");
    }
    sandbox.write("assets/m0_albedo.png", albedo);
    bake(&sandbox, &[]).exits(0);
    assert_eq!(tree(&sandbox, "baked"), whole);
}

#[test]
fn a_pattern_that_matches_nothing_is_pointed_out() {
    let sandbox = library(1);
    sandbox.write("relievo.toml", "atlas = [{ name = 'all', materials = ['m0', 'wals/*'] }]");
    sandbox.run(&["bake"]).exits(0).says("no material matches `wals/*`");
}
