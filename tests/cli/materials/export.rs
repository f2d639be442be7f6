//! Names, references and import settings, from one export to the next.

use std::fs;

use super::{paint, project, text};
use crate::sandbox::Sandbox;
use crate::snapshots::files;

fn table(sandbox: &Sandbox, engine: &str, keys: &str) {
    sandbox.write("relievo.toml", format!("[[export]]\nengine = '{engine}'\nout = 'game'\n{keys}"));
}

fn guid(sandbox: &Sandbox, file: &str) -> String {
    text(sandbox, &format!("game/{file}.meta")).split_once("guid: ").unwrap().1[..32].into()
}

#[test]
fn references_outlast_a_new_texture_a_new_name_and_a_deleted_folder() {
    let sandbox = project("");
    table(&sandbox, "unity", "");
    sandbox.run(&["bake"]).exits(0);
    let before = ["m_height.png", "m_normal.png", "m.mat"].map(|file| guid(&sandbox, file));
    assert!(
        before[0] != before[1] && before[..2].iter().all(|guid| text(&sandbox, "game/m.mat").contains(guid))
    );
    sandbox.write_height("assets/m_height.png", [8, 8], |_, _| 0.25);
    fs::remove_dir_all(sandbox.path("game")).unwrap();
    table(&sandbox, "unity", "names = 'T_{name}_{letter}'\npipeline = 'hdrp'");
    sandbox.run(&["bake"]).exits(0);
    assert_eq!(["T_m_H.png", "T_m_N.png", "T_m.mat"].map(|file| guid(&sandbox, file)), before);
    assert!(text(&sandbox, "game/T_m.mat").contains("_HeightPoMAmplitude: 5\n"));
}

#[test]
fn a_meta_that_unity_wrote_keeps_its_guid_and_all_but_the_keys_that_relievo_owns() {
    let sandbox = project("");
    table(&sandbox, "unity", "");
    sandbox.run(&["bake"]).exits(0);
    let (ours, own_guid) = (text(&sandbox, "game/m_height.png.meta"), "0123456789abcdef0123456789abcdef");
    let theirs = ours
        .replace(&guid(&sandbox, "m_height.png"), own_guid)
        .replace("aniso: 1", "aniso: 8\n    newKey: 3");
    sandbox.write(
        "game/m_height.png.meta",
        theirs.replace("sRGBTexture: 0", "sRGBTexture: 1").replace('\n', "\r\n"),
    );
    sandbox.write("assets/m.material.toml", "wrap = ['clamp', 'repeat']");
    for command in [&["bake"][..], &["export", "--force"]] {
        assert_eq!(sandbox.run(command).exits(0).stderr, "");
        assert_eq!(
            text(&sandbox, "game/m_height.png.meta"),
            theirs.replace("wrapU: 0", "wrapU: 1").replace('\n', "\r\n")
        );
        assert!(text(&sandbox, "game/m.mat").contains(own_guid));
    }
    sandbox.run(&["export"]).exits(0).says("0 exported, 1 fresh");
}

#[test]
fn an_import_that_godot_wrote_before_relievo_did_is_mended_and_not_replaced() {
    let sandbox = project("");
    table(&sandbox, "godot", "");
    let theirs = "[remap]\n\nuid=\"uid://b3\"\n\n[params]\n\ncompress/mode=0\ncompress/normal_map=0\nmipmaps/generate=false\nprocess/normal_map_invert_y=true\n";
    sandbox.write("game/m_normal.png.import", theirs);
    sandbox.run(&["bake"]).exits(0);
    let mended = theirs
        .replace("map=0", "map=1")
        .replace("generate=false", "generate=true")
        .replace("y=true", "y=false");
    assert_eq!(text(&sandbox, "game/m_normal.png.import"), mended);
}

#[test]
fn a_template_keeps_folders_out_of_the_game_and_a_clash_fails_the_newcomer() {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/Downloads 2024/wall_height.png", [4, 4], |_, _| 0.5);
    table(&sandbox, "godot", "");
    sandbox.run(&["bake"]).exits(0);
    table(
        &sandbox,
        "godot",
        "names = { default = 'maps/{name}_{map}', height = 'T_{name}_H', material = 'materials/{name}' }",
    );
    sandbox.run(&["bake"]).exits(0);
    let before = files(&sandbox, "game");
    let expected = [
        "T_wall_H.dds",
        "maps/wall_normal.png",
        "maps/wall_normal.png.import",
        "materials/wall.settings.txt",
        "materials/wall.tres",
    ];
    assert_eq!(Vec::from_iter(before.keys()), expected);
    assert!(text(&sandbox, "game/materials/wall.tres").contains("path=\"../maps/wall_normal.png\""));

    sandbox.write_height("assets/A/Wall_height.png", [4, 4], |_, _| 0.25);
    sandbox.run(&["bake"]).exits(1).says("is also the name of a file of `Downloads 2024/wall`");
    assert_eq!(files(&sandbox, "game"), before);
}

#[test]
fn an_option_that_an_engine_cannot_honour_is_refused() {
    let sandbox = project("");
    for (engine, keys, words) in [
        ("godot", "pipeline = 'urp'", "only unity"),
        ("gltf", "shader = 'cone'", "can hold no `shader`"),
        ("unity", "names = 'T_{name}_H'", "names.height"),
        ("unity", "names.hieght = 'T_{name}_H'", "`names.hieght` is not one of"),
    ] {
        table(&sandbox, engine, keys);
        sandbox.run(&["export"]).exits(2).says("relievo.toml:").says(words);
    }
}

#[test]
fn the_unreal_script_lists_what_earlier_runs_put_there_and_goes_with_the_last_material() {
    let sandbox = project("");
    sandbox.write_height("assets/n_height.png", [4, 4], |_, _| 0.5);
    for name in ["m", "n"] {
        sandbox.run(&["export", name, "--engine", "unreal", "--out", "game"]).exits(0);
    }
    assert!(
        ["m_height.png", "n_height.png"]
            .iter()
            .all(|file| text(&sandbox, "game/import_materials.py").contains(file))
    );
    fs::remove_dir_all(sandbox.path("assets")).and_then(|()| fs::create_dir(sandbox.path("assets"))).unwrap();
    sandbox.run(&["export", "--engine", "unreal", "--out", "game", "--allow-empty"]).exits(0);
    assert!(files(&sandbox, "game").is_empty());
}

#[test]
fn a_glb_holds_every_map_on_a_tile_of_the_materials_size() {
    let sandbox = project("tile_size = 2\nheight_ratio = 0.1");
    paint(&sandbox, "m_arm", 4, |_, _| [10, 20, 30, 255]);
    paint(&sandbox, "m_emissive", 4, |_, _| [40, 50, 60, 255]);
    paint(&sandbox, "m_albedo", 4, |x, _| [70, 80, 90, 255 * u8::from(x == 0)]);
    sandbox.run(&["export", "--engine", "gltf", "--out", "game"]).exits(0);
    let (document, _, images) = gltf::import(sandbox.path("game/m.glb")).unwrap();
    let primitive = document.meshes().next().unwrap().primitives().next().unwrap();
    let (material, bounds) = (primitive.material(), primitive.bounding_box());
    let first = |texture: gltf::Texture| images[texture.source().index()].pixels[..3].to_vec();
    assert_eq!(
        first(material.pbr_metallic_roughness().base_color_texture().unwrap().texture()),
        [70, 80, 90]
    );
    assert_eq!(
        first(material.pbr_metallic_roughness().metallic_roughness_texture().unwrap().texture()),
        [10, 20, 30]
    );
    assert_eq!(first(material.emissive_texture().unwrap().texture()), [40, 50, 60]);
    assert!(
        material.alpha_mode() == gltf::material::AlphaMode::Mask && material.occlusion_texture().is_some()
    );
    assert!(bounds.max[0] == 1.0 && (bounds.max[1] + 0.1).abs() < 1e-5);
}

#[test]
fn bevy_gets_blocks_only_where_it_can_load_them() {
    let sandbox = project("normal_format = 'bc5'\ncolor_format = 'bc7'");
    paint(&sandbox, "m_albedo", 6, |_, _| [70, 80, 90, 255]);
    sandbox.run(&["export", "--engine", "bevy", "--out", "game"]).exits(0).says("the 6×6 albedo is RGBA8");
    let format = |map| {
        ktx2::Reader::new(sandbox.read(&format!("game/m_{map}.ktx2"))).unwrap().header().format.unwrap()
    };
    assert_eq!(
        ["normal", "albedo"].map(format),
        [ktx2::Format::BC5_UNORM_BLOCK, ktx2::Format::R8G8B8A8_SRGB]
    );
}
