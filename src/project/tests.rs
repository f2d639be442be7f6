use std::fs;

use super::{Catalog, Convention, HeightFrom, Level, Output, Overrides, Project, Role, Rule};
use crate::diagnostic::Result;
use crate::plane::Wrap;

/// Finds materials among empty images. An entry `name = text` is a file with that text.
fn try_find(files: &[&str]) -> Result<Catalog> {
    let root = tempfile::tempdir().unwrap();
    for entry in files {
        let (name, text) = entry.split_once(" = ").unwrap_or((entry, ""));
        let path = root.path().join(if name == "relievo.toml" { "" } else { "assets" }).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Project::open(root.path(), &Overrides::default())?.catalog()
}

fn find(files: &[&str]) -> Catalog {
    try_find(files).unwrap()
}

fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.materials.iter().map(|material| material.name.as_str()).collect()
}

fn source<'a>(catalog: &'a Catalog, name: &str, role: Role) -> Option<&'a str> {
    let material = catalog.get(name).unwrap_or_else(|| panic!("no {name} among {:?}", names(catalog)));
    material.sources.get(&role).map(|source| source.name.as_str())
}

/// A material's name, then its height, normal and albedo, then other files that must do no harm.
const SCHEMES: &[&[&str]] = &[
    &[
        "Rocks011",
        "Rocks011_1K-JPG_Displacement.jpg",
        "Rocks011_1K-JPG_NormalGL.jpg",
        "Rocks011_1K-JPG_Color.jpg",
        "Rocks011_1K-JPG_NormalDX.jpg",
        "Rocks011.png",
        "Rocks011_1K-JPG_AmbientOcclusion.jpg",
        "Rocks011_PREVIEW.jpg",
    ],
    &[
        "blue_metal_plate",
        "blue_metal_plate_disp_1k.png",
        "blue_metal_plate_nor_gl_1k.exr",
        "blue_metal_plate_diff_1k.jpg",
        "blue_metal_plate_height_unity.png",
        "blue_metal_plate_arm_1k.jpg",
    ],
    &["brick_4", "brick_4_disp_1k.jpg", "brick_4_nor_1k.jpg", "brick_4_diff_1k.jpg", "brick_4_bump_1k.png"],
    &[
        "cobblestone_color",
        "cobblestone_color_Disp_1k.jpg",
        "cobblestone_color_Nor_1k.jpg",
        "cobblestone_color_diff_1k.jpg",
    ],
    &[
        "Hull_Mat",
        "Hull_Mat_Height.png",
        "Hull_Mat_Normal_OpenGL.png",
        "Hull_Mat_Base_Color.png",
        "Hull_Mat_Mixed_AO.png",
        "Hull_Mat_Normal.png",
    ],
    &[
        "vlzraabfw",
        "vlzraabfw_2K_Displacement.exr",
        "vlzraabfw_2K_Normal_LOD0.jpg",
        "vlzraabfw_2K_Albedo.jpg",
        "vlzraabfw_2K_Displacement.jpg",
        "vlzraabfw_2K_Bump.jpg",
        "vlzraabfw_2K_Normal_LOD3.jpg",
        "vlzraabfw_2K_Cavity.jpg",
        "vlzraabfw_2K_NormalBump.jpg",
        "previews/vlzraabfw_Popup_3840_sp.jpg",
    ],
    &[
        "Stone_Wall_001",
        "Stone_Wall_001_DISP.png",
        "Stone_Wall_001_NORM.jpg",
        "Stone_Wall_001_COLOR.jpg",
        "Stone_Wall_001_OCC.jpg",
    ],
    &[
        "Bricks01",
        "Bricks01_DISP16_3K.tif",
        "Bricks01_NRM_3K.jpg",
        "Bricks01_COL_VAR1_3K.jpg",
        "Bricks01_COL_VAR2_3K.jpg",
        "Bricks01_DISP_3K.jpg",
    ],
    &[
        "Tiles02",
        "Tiles02_DISP_2K_METALNESS.png",
        "Tiles02_NRM_2K_METALNESS.png",
        "Tiles02_COL_2K_METALNESS.png",
        "Tiles02_METALNESS_2K_METALNESS.png",
        "Tiles02_ROUGHNESS_2K_METALNESS.png",
    ],
    &["Hull", "Hull_Height_Utility - Raw.png", "Hull_Normal_Raw.png", "Hull_BaseColor_ACES - ACEScg.png"],
    &[
        "sand",
        "sand_height_2048x2048.png",
        "sand_normal_1.5K.png",
        "sand_albedo.png",
        "sand_height_64x64.png",
    ],
    &[
        "red_metal",
        "red_metal_2K_Displacement.png",
        "red_metal_2K_Normal.png",
        "red_metal_2K_Albedo.png",
        "red_metal_2K_Metalness.png",
    ],
    &["T_Wall", "T_Wall_H.tga", "T_Wall_N.tga", "T_Wall_BC.tga", "T_Wall_ORM.tga"],
    &["T_Wall_02", "T_Wall_H_02.tga", "T_Wall_N_02.tga", "T_Wall_D_02.tga"],
    &["trim04a", "trim04a_h.png", "trim04a_n.png", "trim04a_d.png", "trim04a_s.png"],
    &["texture_bricks", "texture_bricks_depth.jpg", "texture_bricks_normal.jpg", "texture_bricks.jpg"],
    &["metal_plate", "metal_plate_depth.png", "metal_plate_normal.png", "metal_plate.png"],
    &["bump_road", "bump_road_height.png", "bump_road_normal.png", "bump_road.png"],
    &["depth_charge", "depth_charge_height.png", "depth_charge_normal.png", "depth_charge_albedo.png"],
    &[
        "dem_ridge_200m_256x256",
        "dem_ridge_200m_256x256.exr",
        "dem_ridge_24m_2048x2048_normal.jpg",
        "dem_ridge_color.jpg",
    ],
    &[
        "walls/old brick",
        "walls/old brick/Height.PNG",
        "walls/old brick/normal_2k.png",
        "walls/old brick/base color.jpg",
    ],
    &["Old Brick", "Old Brick - Height Map.png", "old-brick-normal-ogl.png", "OLD.BRICK.ALBEDO.JPG"],
    &["RedBrick", "RedBrickHeight2K.png", "redbricknormal.png", "RedBrickBaseColor.png"],
    &["stone", "height_stone.png", "normal_stone.png", "albedo_stone.png"],
    &["Стена", "Стена_height.png", "СТЕНА_normal.png", "стена_albedo.png"],
    &["石壁", "石壁height.png", "石壁_normal.png", "石壁　albedo.png"],
    &["pav\u{e9}", "pav\u{e9}_height.png", "pav\u{e9}_normal.png", "pav\u{e9}_albedo.png"],
    &["Hull", "Hull Normal Displacement.png", "Hull Normal.png", "Hull Color.png"],
    &["hull_1001", "hull_height.1001.exr", "hull_normal.1001.exr", "hull_color.1001.exr"],
    &["tile_x0_y1", "tile_x0_y1.r16", "tile_x0_y1_normal.png", "tile_x0_y1.png"],
    &[
        "slate",
        "slate_disp_4k.png",
        "slate_nor_gl_4k.png",
        "slate_diff_4k.png",
        "slate_disp_1k.png",
        "slate_diff_8k.png",
    ],
    &[
        "brick",
        "brick_height.png",
        "brick_normal.png",
        "brick_albedo.png",
        "._brick_height.png",
        "brick_height.png~",
        "brick_height.png.tmp",
        "brick_height.tmp.png",
        "~brick_height.png",
        "brick_height_preview.png",
        "__MACOSX/brick_height.png",
        ".git/a_height.png",
    ],
];

#[test]
fn makers_names_are_grouped() {
    for scheme in SCHEMES {
        let [name, files @ ..] = scheme else { unreachable!() };
        let catalog = find(files);
        assert_eq!(names(&catalog), [*name], "{catalog:#?}");
        let found = [Role::Height, Role::Normal, Role::Albedo]
            .map(|role| source(&catalog, name, role).unwrap_or("none"));
        assert_eq!(found, files[..3]);
        assert!(catalog.unmatched.is_empty() && catalog.broken.is_empty(), "{catalog:#?}");
    }
}

#[test]
fn similar_names_stay_apart() {
    let stems = [
        "m_1024",
        "m_2048",
        "rock_exr",
        "rock_png",
        "size_37x19",
        "size_5x1",
        "tile_11_1",
        "tile_1_11",
        "wall",
        "wall_a",
        "wall_b",
        "wall_h",
        "wall_normal",
    ];
    let files: Vec<String> =
        stems.iter().flat_map(|stem| [format!("{stem}_height.png"), format!("{stem}_nrm.png")]).collect();
    let catalog = find(&files.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(names(&catalog), stems);
    for stem in stems {
        assert_eq!(source(&catalog, stem, Role::Normal).unwrap(), format!("{stem}_nrm.png"));
    }
    let numbered = find(&["h_height_15.png", "h_height_16.png", "h_height (1).png", "h_height.png"]);
    assert_eq!(names(&numbered), ["h", "h_1", "h_15", "h_16"]);
}

#[test]
fn a_number_in_a_run_is_no_resolution() {
    for (files, expected) in [
        (
            &["h_height.1023.exr", "h_height.1024.exr", "h_height.1025.exr"][..],
            &["h_1023", "h_1024", "h_1025"][..],
        ),
        (&["h_height_2k_1001.exr", "h_height_2k_1024.exr"], &["h_1001", "h_1024"]),
        (&["h_height_255.png", "h_height_256.png"], &["h_255", "h_256"]),
        (&["brick_height_1024.png", "h_height.1001.exr"], &["brick", "h_1001"]),
        (&["h_height_1024.png", "h_height_2048.png", "h_height_2.png"], &["h", "h_2"]),
    ] {
        assert_eq!(names(&find(files)), expected);
    }
    let catalog = find(&["h_height.1001.exr", "h_height.1024.exr", "h_normal.1024.exr"]);
    assert_eq!(source(&catalog, "h_1024", Role::Normal), Some("h_normal.1024.exr"));
}

#[test]
fn a_height_in_another_maps_alpha_brings_that_map_under_either_name() {
    for name in ["ground", "ground_albedo"] {
        let file = format!("{name}.material.toml = channel = 'a'");
        let catalog = find(&["ground_albedo_height.png", "ground_normal.png", &file]);
        assert_eq!(names(&catalog), [name]);
        assert_eq!(source(&catalog, name, Role::Albedo), Some("ground_albedo_height.png"));
        assert_eq!(source(&catalog, name, Role::Normal), Some("ground_normal.png"));
    }
    let grey = find(&["ground_albedo_height.png", "ground_normal.png"]);
    assert_eq!(source(&grey, "ground", Role::Albedo), None);
    assert_eq!(names(&find(&["brick_color_height.png", "brick_color.png"])), ["brick_color"]);
}

#[test]
fn a_packed_map_serves_the_roles_that_have_no_file_of_their_own() {
    let masks = |packed: &str| {
        let catalog = find(&["rock_height.png", "rock_rough.png", packed]);
        [Role::Occlusion, Role::Roughness, Role::Metallic]
            .map(|role| source(&catalog, "rock", role) == Some(packed))
    };
    assert_eq!(masks("rock_arm.png"), [true, false, true]);
    assert_eq!(masks("rock_ORM.png"), [true, false, true]);
    assert_eq!(masks("rock_metallicRoughness.png"), [false, false, true]);
}

#[test]
fn every_file_is_used_or_named_with_the_reason() {
    let reasons = [
        ("a.material.toml.txt", "ends in .material.toml"),
        ("a.mtlx", "neither an image"),
        ("a_bump.png", "takes its height map from a_height.png"),
        ("a_height.avif", "cannot read"),
        ("a_height_preview.png", "preview"),
        ("a_normal_dx.png", "takes its normal map from a_normal_gl.png"),
        ("a_rma.png", "takes its occlusion map from a_arm.png"),
        ("a_specular.png", "no such map"),
    ];
    let quiet =
        ["a_height.png", "a_normal_gl.png", "a_arm.png", "b.glb", "Thumbs.db", "a_height.png.meta", ".keep"];
    let catalog = find(&[&quiet[..], &reasons.map(|(file, _)| file)].concat());
    assert_eq!(catalog.unused.len(), reasons.len(), "{:#?}", catalog.unused);
    for (warning, (file, reason)) in catalog.unused.iter().zip(reasons) {
        assert!(
            warning.file.as_ref().unwrap().ends_with(file) && warning.message.contains(reason),
            "{warning}"
        );
    }
}

#[test]
fn copies_are_warned_of_and_ignored_files_are_not() {
    let copies = ["stone-height - Copy.png", "stone-height - Copy (2).png", "stone-height copy 2.png"];
    let others = [
        "stone-height.png",
        "photocopy_height.png",
        "wip/a_h.png",
        "x/wip/b_h.png",
        "x/y.mtlx",
        "x/old_h.png",
    ];
    let project = ["relievo.toml = paths.ignore = ['wip/', '*.mtlx', 'x/old_*']"];
    let catalog = find(&[&copies[..], &others, &project].concat());
    assert_eq!(names(&catalog), ["photocopy", "stone"]);
    assert_eq!(
        Vec::from_iter(catalog.unused.iter().map(|warning| warning.message.contains("copy"))),
        [true; 3]
    );
}

#[test]
fn decomposed_names_read_as_composed_ones() {
    let catalog = find(&["pave\u{301}_height.png", "pav\u{e9}_normal.png"]);
    assert!(source(&catalog, "pav\u{e9}", Role::Normal).is_some());
}

#[test]
fn rival_heights_are_ranked_and_kept() {
    let catalog = find(&["a_bump.exr", "a_disp.jpg", "a_height.png"]);
    let material = catalog.get("a").unwrap();
    assert_eq!(material.sources[&Role::Height].name, "a_height.png");
    assert_eq!(material.equal_heights[0].name, "a_disp.jpg");
    assert_eq!(material.passed_over[0].name, "a_bump.exr");
}

#[test]
fn images_of_no_material_are_listed() {
    let catalog = find(&["logo.png", "rock.tga", "rock_NH.tga", "sky_height.avif", "notes.txt"]);
    assert!(catalog.materials.is_empty());
    assert_eq!(catalog.unmatched, ["logo.png", "rock.tga", "rock_NH.tga", "sky_height.avif"]);
}

#[test]
fn a_preview_is_no_albedo() {
    let catalog = find(&["Rocks011_1K-JPG_Displacement.jpg", "Rocks011.png"]);
    assert_eq!(source(&catalog, "Rocks011", Role::Albedo), None);
}

#[test]
fn colliding_outputs_break_both_materials_and_no_other() {
    let catalog =
        find(&["brick_height.png", "Brick_disp.png", "wall/height.png", "wall_height.png", "ok_h.png"]);
    assert_eq!(names(&catalog), ["ok"]);
    assert!(["Brick", "brick", "wall"].iter().all(|name| catalog.is_broken(name)));
    assert!(catalog.broken[0].1.message.contains("brick_height.png"));
}

#[test]
fn a_material_file_names_sources_and_keeps_their_companions() {
    for stem in ["rock", "rock_NH", "other"] {
        let file = format!("{stem}.material.toml = height = 'rock_NH.tga'\nchannel = 'a'");
        let catalog = find(&["rock.tga", "rock_NH.tga", &file]);
        assert_eq!(names(&catalog), [stem]);
        assert_eq!(source(&catalog, stem, Role::Normal), Some("rock_NH.tga"));
        assert_eq!(source(&catalog, stem, Role::Albedo), Some("rock.tga"));
        assert!(catalog.unmatched.is_empty());
    }
    let catalog =
        find(&["maps/x_height.png", "walls/y.material.toml = \u{feff}height = '..\\maps\\x_height.png'\r\n"]);
    assert_eq!(names(&catalog), ["walls/y"]);
    assert_eq!(source(&catalog, "walls/y", Role::Height), Some("maps/x_height.png"));
}

#[test]
fn a_folder_of_bare_names_takes_a_file_inside_or_beside_it() {
    for file in ["walls/brick/brick.material.toml", "walls/brick.material.toml"] {
        let catalog = find(&["walls/brick/height.png", &format!("{file} = invert = true")]);
        assert_eq!(names(&catalog), ["walls/brick"]);
        assert!(catalog.materials[0].settings.invert);
    }
    let bare = find(&["walls/brick/height.png", "height.png"]);
    assert!(bare.get("walls/brick").unwrap().settings_file.ends_with("walls/brick/brick.material.toml"));
    assert_eq!(names(&find(&["height.png", "material.material.toml"])), ["material"]);
}

#[test]
fn the_material_file_beats_the_file_name_which_beats_the_defaults() {
    let catalog = find(&[
        "relievo.toml = [defaults]\nnormal_convention = 'directx'\nwrap = ['repeat', 'clamp']\nheight_ratio = 1\n[lint]\nseam = 'error'\nbanding = 'off'",
        "a_h.png",
        "a_n.png",
        "b_h.png",
        "b_nor_gl.png",
        "c_h.png",
        "c_NormalGL.png",
        "c.material.toml = normal_convention = 'directx'\nwrap = 'clamp'\noutputs = ['max']\nlint.seam = 'note'",
    ]);
    let [a, b, c] = &catalog.materials[..] else { panic!("{catalog:#?}") };
    assert_eq!(
        [a, b, c].map(|m| m.settings.normal_convention),
        [Convention::DirectX, Convention::OpenGl, Convention::DirectX]
    );
    assert_eq!((a.settings.wrap, c.settings.wrap), ([Wrap::Repeat, Wrap::Clamp], [Wrap::Clamp; 2]));
    assert_eq!((c.settings.height_ratio, &c.settings.outputs[..]), (1.0, &[Output::Height, Output::Max][..]));
    assert_eq!(
        [a.lint[&Rule::Seam], c.lint[&Rule::Seam], c.lint[&Rule::Banding]],
        [Level::Error, Level::Note, Level::Off]
    );
}

#[test]
fn a_height_can_come_from_another_map() {
    let own = find(&[
        "a_normal.png",
        "a.material.toml = height_from = 'normal'",
        "b.png",
        "b.material.toml = height_from = 'albedo'",
    ]);
    assert_eq!(names(&own), ["a", "b"]);
    let default = find(&[
        "relievo.toml = defaults.height_from = 'normal'",
        "a_normal.png",
        "b_normal.png",
        "b_height.png",
    ]);
    let from: Vec<_> = default.materials.iter().map(|material| material.settings.height_from).collect();
    assert_eq!(from, [HeightFrom::Normal, HeightFrom::Height]);
}

#[test]
fn a_bad_material_file_names_its_line_and_cause() {
    for (line, expected) in [
        ("heigth_ratio = 0.1", "did you mean `height_ratio`?"),
        ("height_ratio = -1", "at least 0 and at most 10"),
        ("height_ratio = nan", "finite"),
        ("range = [0, inf]", "finite"),
        ("raw_size = [4, 0]", "at least 1"),
        ("wrap = ['clamp', 'clamp', 'clamp']", "`wrap`"),
        ("range = [1, 0]", "the lower first"),
        ("range = [0, 1, 2]", "exactly 2 values"),
        ("wrap = 'mirror'", "\"repeat\", \"clamp\""),
        ("format = 'r15'", "r16"),
        ("lint.seem = 'off'", "seam"),
        ("height = 'A_height.pgn'", "did you mean `a_height.png`?"),
        (r#"height = "maps\brick.png""#, "single quotes"),
        (r#"height = "maps\stone.png""#, "single quotes"),
        (r#"height = "C:\Users\stone.png""#, "single quotes"),
        ("channel = “r”", "curly quotes"),
    ] {
        let catalog =
            find(&["a_height.png", "b_height.png", &format!("a.material.toml = # a\r\n{line}\r\n")]);
        assert_eq!(names(&catalog), ["b"]);
        let (name, error) = &catalog.broken[0];
        assert!(
            name == "a" && error.line == Some(2) && error.to_string().contains(expected),
            "{line}: {error}"
        );
    }
}

#[test]
fn a_bad_project_file_names_its_line_and_cause() {
    let atlas = "[[atlas]]\nmaterials = ['*']\n";
    for (text, line, expected) in [
        (format!("{atlas}name = '../up'"), 3, "cannot name a folder"),
        (format!("{atlas}name = 'a'\nlevels = 0"), 4, "at least 1 and at most 15"),
        (format!("{atlas}name = 'a'\nmax_angle = 90"), 4, "at most 89"),
        (format!("{atlas}name = 'a'\n{atlas}name = 'A'"), 6, "another atlas"),
        ("[[atlas]]\nname = 'a'\nmaterials = ['[*']".into(), 3, "not a valid glob"),
        ("[defaults]\nheight = 'a.png'".into(), 2, "one material's file"),
        ("[[defaults.waive]]\nscenario = 'a'\nreason = ' '".into(), 3, "needs a `reason`"),
        ("[defaults]\nno_data = nan\ntile_size = 0".into(), 3, "`defaults.tile_size` is 0"),
        ("[default]".into(), 1, "did you mean `defaults`?"),
    ] {
        let error = try_find(&["a_h.png", &format!("relievo.toml = {text}")]).unwrap_err();
        assert!(error.line == Some(line) && error.to_string().contains(expected), "{text}: {error}");
    }
}

#[test]
fn outputs_inside_the_assets_folder_are_not_sources() {
    let project = "relievo.toml = [[export]]\nengine = 'unreal'\nout = 'assets/out'";
    assert_eq!(names(&find(&[project, "a_height.png", "out/T_a_H.png", "out/.relievo-export.json"])), ["a"]);
    assert!(try_find(&[project, "a_height.png", "out/T_a_H.png"]).is_err());
    assert!(try_find(&["relievo.toml = paths.baked = 'assets'", "a_height.png"]).is_err());
}
