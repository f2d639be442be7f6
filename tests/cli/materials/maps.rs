//! Packed sources in; orm, opacity and compressed maps out. Files are read by the `ktx2`, `ddsfile` and `dds` crates.

use super::{copy_sample, metrics, paint, project};
use crate::sandbox::Sandbox;

fn levels(sandbox: &Sandbox, output: &str) -> Vec<Vec<[u8; 4]>> {
    let file = ktx2::Reader::new(sandbox.read(&format!("baked/m/{output}.ktx2"))).unwrap();
    file.levels().map(|level| level.data.as_chunks().0.to_vec()).collect()
}

#[test]
fn every_packing_gives_the_same_orm() {
    let (o, r, m, other) = (200, 90, 30, 77);
    type Files<'a> = &'a [(&'a str, [u8; 4])];
    let cases: [(Files, &str, [u8; 3]); 13] = [
        (&[("m_orm", [o, r, m, 255])], "", [o, r, m]),
        (&[("m_rma", [r, m, o, 255])], "", [o, r, m]),
        (&[("m_MRA", [m, r, o, 255])], "", [o, r, m]),
        (&[("m_hrma", [other, r, m, o])], "", [o, r, m]),
        (&[("m_metallicRoughness", [other, r, m, 255])], "", [255, r, m]),
        (&[("m_MaskMap", [m, o, other, 255 - r])], "", [o, r, m]),
        (&[("m_mask", [m, o, other, 255 - r])], "", [o, r, m]),
        (&[("m_mask", [other, other, other, 255])], "", [255, 255, 0]),
        (&[("m_gloss", [255 - r; 4]), ("m_arm", [o, other, m, 255])], "", [o, r, m]),
        (&[("m_ao", [o; 4]), ("m_rma", [r, m, other, 255])], "", [o, r, m]),
        (&[("odd", [o, r, m, 255])], "orm = 'odd.png'", [o, r, m]),
        (&[("m_rma", [o, r, m, 255])], "orm = 'm_rma.png'", [o, r, m]),
        (
            &[("odd", [other, m, other, r])],
            "roughness = 'odd.png'\nmetallic = 'odd.png'\nchannel = { roughness = 'a', metallic = 'g' }",
            [255, r, m],
        ),
    ];
    for (files, settings, [o, r, m]) in cases {
        let sandbox = project(&format!("outputs = ['orm']\n{settings}"));
        // Of different sizes, as masks often are.
        files
            .iter()
            .zip([8, 20])
            .for_each(|((name, texel), side)| paint(&sandbox, name, side, |_, _| *texel));
        sandbox.run(&["bake"]).exits(0);
        assert!(
            levels(&sandbox, "orm").concat().iter().all(|&texel| texel == [o, r, m, 255]),
            "{files:?} {settings}"
        );
    }
}

#[test]
fn a_packed_height_makes_a_material_and_a_height_in_alpha_is_no_opacity() {
    let sandbox = Sandbox::new();
    paint(&sandbox, "m_hrma", 4, |_, _| [51, 1, 2, 3]);
    paint(&sandbox, "n_albedo", 8, |x, _| [255 * u8::from(x % 2 == 0); 4]);
    sandbox
        .write("assets/n.material.toml", "height = 'n_albedo.png'\nalbedo = 'n_albedo.png'\nchannel = 'a'");
    let report = sandbox.run(&["lint", "--json"]).json();
    assert!((report["materials"][0]["stats"]["mean"].as_f64().unwrap() - 0.2).abs() < 1e-6);
    sandbox.run(&["export", "--engine", "godot", "--out", "game"]).exits(0);
    assert!(!super::text(&sandbox, "game/n.tres").contains("transparency"));
}

#[test]
fn a_cut_out_keeps_its_coverage_and_its_colour_at_every_level() {
    let is_wire = |x: u32, y: u32| x.is_multiple_of(8) || (x + 3 * y).is_multiple_of(29);
    let share = |texels: &[[u8; 4]], least: u8| {
        texels.iter().filter(|texel| texel[3] >= least).count() as f64 / texels.len() as f64
    };
    for (has_own_map, settings, least) in [(true, "", 128), (false, "", 128), (true, "alpha_clip = 0.8", 204)]
    {
        let sandbox = project(&format!("outputs = ['albedo', 'opacity']\n{settings}"));
        paint(&sandbox, "m_albedo", 128, |x, y| {
            if is_wire(x, y) { [40, 200, 90, 255] } else { [0, 0, 0, 255 * u8::from(has_own_map)] }
        });
        if has_own_map {
            paint(&sandbox, "m_opacity", 128, |x, y| if is_wire(x, y) { [255; 4] } else { [0, 0, 0, 255] });
        }
        sandbox.run(&["bake"]).exits(0);
        let chain = levels(&sandbox, "albedo");
        for level in &chain {
            assert!((share(level, least) - share(&chain[0], least)).abs() <= 0.5 / level.len() as f64);
            assert!(level.iter().all(|texel| texel[3] == 0 || texel[..3] == [40, 200, 90]));
        }
        let alone = ktx2::Reader::new(sandbox.read("baked/m/opacity.ktx2")).unwrap();
        assert!(
            alone
                .levels()
                .flat_map(|level| level.data.to_vec())
                .eq(chain.concat().iter().map(|texel| texel[3]))
        );
    }
}

#[test]
fn glass_keeps_its_mean_opacity() {
    let sandbox = project("outputs = ['albedo']");
    paint(&sandbox, "m_opacity", 4, |x, _| if x < 2 { [60, 60, 60, 255] } else { [100, 100, 100, 255] });
    sandbox.run(&["export", "--engine", "godot", "--out", "game"]).exits(0);
    assert_eq!(levels(&sandbox, "albedo")[2], [[255, 255, 255, 80]]);
    assert!(super::text(&sandbox, "game/m.tres").contains("transparency = 1\n"));
}

#[test]
fn roughness_widens_by_the_variance_that_a_mip_averages_away() {
    let sandbox = project("outputs = ['orm']\nwiden_roughness = true");
    paint(&sandbox, "m_roughness", 8, |_, _| [51; 4]);
    // Grooves that lean 20.3° each way.
    paint(&sandbox, "m_normal", 8, |x, _| [if x % 2 == 0 { 83 } else { 172 }, 128, 247, 255]);
    sandbox.run(&["bake"]).exits(0);
    let mean = (119.5f64 / 44.5).atan().sin();
    let expected = (0.2f64.powi(4) + 2.0 * (1.0 - mean * mean) / (3.0 * mean - mean.powi(3))).powf(0.25);
    let chain = levels(&sandbox, "orm");
    assert_eq!((chain[0][0][1], chain[1][0][1]), (51, (255.0 * expected).round() as u8));
}

#[test]
fn the_height_goes_into_a_free_channel_with_a_warning_of_the_bits_it_loses() {
    for (place, output, channel) in
        [("normal.a", "normal", 3), ("albedo.a", "albedo", 3), ("orm.b", "orm", 2)]
    {
        let sandbox = project(&format!("outputs = ['{output}']\nheight_in = '{place}'"));
        sandbox.write_height("assets/m_height.png", [16, 16], |x, y| f64::from(x + 16 * y) / 255.0);
        sandbox.run(&["bake"]).exits(0).says("keeps 8 of its 16 bits");
        assert!(levels(&sandbox, output)[0].iter().map(|texel| texel[channel]).eq(0..=255), "{place}");
    }
    let sandbox = project("height_in = 'orm.b'");
    paint(&sandbox, "m_metallic", 4, |_, _| [9; 4]);
    sandbox.run(&["bake"]).exits(1).says("holds the metallic from m_metallic.png");
    project("height_in = 'normal.a'\nnormal_format = 'bc5'").run(&["bake"]).exits(1).says("BC5 has no alpha");
}

#[test]
fn compressed_maps_decode_to_their_sources_and_their_loss_is_measured() {
    let sandbox = project("");
    for map in ["height", "normal", "albedo"] {
        copy_sample(&sandbox, &format!("brick_{map}.png"), &format!("m_{map}.png"));
    }
    let errors = |formats: &str| {
        sandbox.write(
            "assets/m.material.toml",
            format!("outputs = ['normal', 'albedo']\ncontainer = 'dds'\n{formats}"),
        );
        let metric = metrics(&sandbox, "size = [48, 48]\ncamera.distance = 0.2\nsurface.technique = 'exact'");
        [metric("normal_error"), metric("color_error")]
    };
    assert_eq!(errors(""), [0.0; 2]);
    assert!(matches!(errors("color_format = 'bc7'"), [0.0, 1e-5..0.01]));
    assert!(matches!(errors("color_format = 'bc7'\nnormal_format = 'bc5'"), [0.01..2.0, _]));

    use ddsfile::DxgiFormat::{BC5_UNorm, BC7_UNorm_sRGB};
    for (map, dxgi, format, channels) in [
        ("normal", BC5_UNorm, dds::Format::BC5_UNORM, 2),
        ("albedo", BC7_UNorm_sRGB, dds::Format::BC7_UNORM, 4),
    ] {
        let file = ddsfile::Dds::read(&sandbox.read(&format!("baked/m/{map}.dds"))[..]).unwrap();
        assert_eq!((file.get_dxgi_format(), file.get_num_mipmap_levels()), (Some(dxgi), 10));
        let source = image::open(sandbox.path(&format!("assets/m_{map}.png"))).unwrap().to_rgba8();
        let mut decoded = vec![0; source.len()];
        let view = dds::ImageViewMut::new(&mut decoded, dds::Size::new(512, 512), dds::ColorFormat::RGBA_U8)
            .unwrap();
        dds::decode(&mut &file.data[..], view, format, &Default::default()).unwrap();
        let squares = source.iter().zip(&decoded).enumerate().filter(|(index, _)| index % 4 < channels);
        let squares = Vec::from_iter(squares.map(|(_, (&a, &b))| f64::from(a.abs_diff(b)).powi(2)));
        // 40 dB, the usual mark of a sound encoder.
        assert!(squares.iter().sum::<f64>() / (squares.len() as f64) < 6.5, "{map}");
    }
}

#[test]
fn an_atlas_carries_every_map_that_a_member_has_and_goes_into_the_export() {
    let sandbox = project("");
    sandbox.write_height("assets/n_height.png", [16, 16], |_, _| 1.0);
    paint(&sandbox, "m_roughness", 16, |_, _| [90; 4]);
    paint(&sandbox, "n_emissive", 8, |_, _| [10, 20, 30, 255]);
    sandbox.write(
        "relievo.toml",
        "[[atlas]]\nname = 'all'\nmaterials = ['*']\nlevels = 2\ncolor_format = 'bc7'",
    );
    sandbox.run(&["export", "m", "--engine", "unity", "--out", "game"]).exits(0);
    let table: serde_json::Value =
        serde_json::from_slice(&sandbox.read("game/atlases/all.atlas.json")).unwrap();
    assert_eq!(table["pages"][0]["maps"].as_object().unwrap().len(), 3);
    for (map, member, expected) in [
        ("orm", "m", [0, 255, 0, 165]),
        ("orm", "n", [0, 255, 0, 0]),
        ("emissive", "n", [10, 20, 30, 255]),
        ("height", "n", [255; 4]),
    ] {
        let page =
            image::open(sandbox.path("game/atlases").join(table["pages"][0]["maps"][map].as_str().unwrap()))
                .unwrap()
                .to_rgba8();
        let [x, y] = [0, 1].map(|axis| table["entries"][member]["rect"][axis].as_u64().unwrap() as u32);
        let found = page.get_pixel(x, y).0;
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1),
            "{map} of {member}: {found:?}"
        );
    }
}
