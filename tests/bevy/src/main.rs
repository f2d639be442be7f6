//! Exports two materials for Bevy and opens them with `bevy_image`: `cargo run -- PATH/TO/relievo`.

use std::fs;
use std::path::Path;
use std::process::Command;

use bevy_asset::RenderAssetUsages;
use bevy_image::{CompressedImageFormats, Image, ImageSampler, ImageType};
use image::{ImageBuffer, Luma, Rgb, RgbImage};

const SIZE: [u32; 2] = [32, 16];
const LEVELS: u32 = 6;
const ALBEDO: [u8; 3] = [200, 100, 50];
const RATIO: f64 = 0.5;

/// A plane, so that every mip's texel has the height at its own centre.
fn height(u: f64, v: f64) -> f64 {
    0.1 + 0.6 * u + 0.2 * v
}

fn main() {
    let binary = std::env::args_os().nth(1).expect("give the path of the relievo binary");
    let project = tempfile::tempdir().unwrap();
    let assets = project.path().join("assets");
    fs::create_dir(&assets).unwrap();
    for format in ["r16", "bc4"] {
        let code = |x, y| Luma([(height(centre(x, SIZE[0]), centre(y, SIZE[1])) * 65535.0).round() as u16]);
        ImageBuffer::from_fn(SIZE[0], SIZE[1], code)
            .save(assets.join(format!("{format}_height.png")))
            .unwrap();
        let settings = format!("format = '{format}'\nwrap = 'clamp'\nheight_ratio = {RATIO}");
        fs::write(assets.join(format!("{format}.material.toml")), settings).unwrap();
    }
    RgbImage::from_pixel(SIZE[0], SIZE[1], Rgb(ALBEDO)).save(assets.join("r16_albedo.png")).unwrap();
    let out = project.path().join("game");
    let mut export = Command::new(binary);
    export.arg("-C").arg(project.path()).args(["export", "--json", "--engine", "bevy", "--out"]).arg(&out);
    let output = export.output().unwrap();
    assert!(output.status.success(), "{output:?}");

    // The depth maps must stay linear under the loader's default, which is sRGB on.
    let r16 = load(&out.join("r16_depth.ktx2"), true, "R16Unorm");
    check_depth(
        "r16",
        &r16,
        1.0 / 65535.0,
        |[width, rows]| 2 * width * rows,
        |level, width, x, y| {
            let at = 2 * (y * width + x);
            f64::from(u16::from_le_bytes([level[at], level[at + 1]])) / 65535.0
        },
    );
    let bc4 = load(&out.join("bc4_depth.ktx2"), true, "Bc4RUnorm");
    check_depth("bc4", &bc4, 0.04, |[width, rows]| 8 * width.div_ceil(4) * rows.div_ceil(4), bc4_texel);

    // The tile is half as long as it is wide, and OpenGL's +y is up the image.
    let tilt = [-0.6 * RATIO, 2.0 * 0.2 * RATIO, 1.0];
    let length = tilt.iter().map(|part| part * part).sum::<f64>().sqrt();
    let normal = tilt.map(|part| (127.5 + 127.5 * part / length).round() as u8);
    for (file, is_srgb, format, expected) in [
        ("r16_normal.ktx2", false, "Rgba8Unorm", normal),
        ("r16_albedo.ktx2", true, "Rgba8UnormSrgb", ALBEDO),
    ] {
        for texel in load(&out.join(file), is_srgb, format).chunks_exact(4) {
            assert!(
                texel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
                "{file}: {texel:?}, not {expected:?}"
            );
        }
    }
    println!("bevy_image opened 4 exported textures: formats, {LEVELS} mips and values are right");
}

fn centre(texel: u32, side: u32) -> f64 {
    (f64::from(texel) + 0.5) / f64::from(side)
}

/// The bytes of every level, finest first.
fn load(path: &Path, is_srgb: bool, format: &str) -> Vec<u8> {
    let (kind, usage) = (ImageType::Extension("ktx2"), RenderAssetUsages::default());
    let bytes = fs::read(path).unwrap();
    let image =
        Image::from_buffer(&bytes, kind, CompressedImageFormats::BC, is_srgb, ImageSampler::Default, usage)
            .unwrap();
    let descriptor = &image.texture_descriptor;
    assert_eq!(format!("{:?}", descriptor.format), format);
    assert_eq!(([image.width(), image.height()], descriptor.mip_level_count), (SIZE, LEVELS));
    image.data.unwrap()
}

fn check_depth(
    name: &str,
    mut data: &[u8],
    tolerance: f64,
    level_bytes: impl Fn([usize; 2]) -> usize,
    texel: impl Fn(&[u8], usize, usize, usize) -> f64,
) {
    let mut worst: f64 = 0.0;
    for [width, rows] in (0..LEVELS).map(|level| SIZE.map(|side| (side >> level).max(1))) {
        let level;
        (level, data) = data.split_at(level_bytes([width as usize, rows as usize]));
        for (x, y) in (0..rows).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let expected = 1.0 - height(centre(x, width), centre(y, rows));
            worst = worst.max((texel(level, width as usize, x as usize, y as usize) - expected).abs());
        }
    }
    println!("{name}: the worst texel of any mip is {worst:.6} from 1 − h");
    assert!(data.is_empty() && worst <= tolerance);
}

/// Decodes as the Direct3D 10 block compression specification does.
fn bc4_texel(level: &[u8], width: usize, x: usize, y: usize) -> f64 {
    let block = &level[8 * (y / 4 * width.div_ceil(4) + x / 4)..][..8];
    let index = (u64::from_le_bytes(block.try_into().unwrap()) >> (16 + 3 * (y % 4 * 4 + x % 4))) & 7;
    let [first, last] = [block[0], block[1]].map(|end| f64::from(end) / 255.0);
    match index {
        0 => first,
        1 => last,
        _ if first > last => first + (last - first) * (index - 1) as f64 / 7.0,
        6 => 0.0,
        7 => 1.0,
        _ => first + (last - first) * (index - 1) as f64 / 5.0,
    }
}
