//! The settings to enter, under each engine's own names and units.

use std::cmp::Ordering;

use super::Names;
use crate::plane::Wrap;
use crate::project::Engine;
use crate::scenario::scene::Technique;
use crate::store::MaterialRecord;
use crate::text::printable;

/// The nearest to `ratio` that the engine's slider reaches.
pub fn accepted_ratio(technique: Technique, ratio: f64) -> f64 {
    match technique {
        Technique::UnityStandard => ratio.clamp(0.005, 0.08),
        Technique::Godot | Technique::GodotDeep => ratio.min(0.16),
        _ => ratio,
    }
}

/// What is lost, where the engine's slider does not reach `ratio`.
pub fn out_of_range(technique: Technique, ratio: f64) -> Option<String> {
    let nearest = accepted_ratio(technique, ratio);
    let result = match nearest.total_cmp(&ratio) {
        Ordering::Equal => return None,
        Ordering::Less => format!("{:.0}% of the depth is lost", 100.0 * (1.0 - nearest / ratio)),
        Ordering::Greater => "it looks deeper than it is".into(),
    };
    Some(format!(
        "the slider of {technique} ends at a height_ratio of {nearest}, and the material's is {}: {result}",
        number(ratio)
    ))
}

#[derive(Default)]
struct Sheet(String);

impl Sheet {
    fn section(&mut self, title: &str, lines: &[&str]) {
        self.0 += &format!("{}{}\n", if self.0.is_empty() { "" } else { "\n" }, printable(title));
        self.0.extend(lines.iter().map(|line| format!("  {line}\n")));
    }

    fn albedo(&mut self, names: &Names, lines: &[&str]) {
        names.albedo.iter().for_each(|name| self.section(name, lines));
    }
}

/// `tile_size` is in metres.
pub fn settings(
    engine: Engine,
    names: &Names,
    record: &MaterialRecord,
    tile_size: f64,
    warnings: &[String],
) -> String {
    let mut sheet = Sheet::default();
    let ratio = record.height_ratio;
    let centimetres = number(ratio * tile_size * 100.0);
    let wraps = |repeat, clamp| record.wrap.map(|wrap| if wrap == Wrap::Repeat { repeat } else { clamp });
    match engine {
        Engine::Unreal => {
            let [x, y] = wraps("Wrap", "Clamp");
            let tiling = &format!("X-axis Tiling Method: {x}; Y-axis Tiling Method: {y}");
            let mips = "Mip Gen Settings: SimpleAverage";
            sheet.section(
                &names.height,
                &["sRGB: off", "Compression Settings: Grayscale (G8/16)", mips, tiling],
            );
            let green = "Flip Green Channel: off (the map is DirectX)";
            sheet.section(&names.normal, &["sRGB: off", "Compression Settings: Normalmap", green, tiling]);
            sheet.albedo(names, &["sRGB: on", tiling]);
            let height_ratio = &format!("Height Ratio: {}", number(ratio));
            let channel = "Heightmap Channel: (1, 0, 0, 0)";
            sheet.section("ParallaxOcclusionMapping", &[height_ratio, "Reference Plane: 1", channel]);
            sheet.section("BumpOffset", &[height_ratio, "Reference Plane: 0.5"]);
            sheet.section("Displacement", &[&format!("Magnitude: {centimetres} (cm)"), "Center: 1"]);
        }
        Engine::Unity => {
            let [u, v] = wraps("Repeat", "Clamp");
            let wrap = &format!("Wrap Mode: Per-axis; U axis: {u}; V axis: {v}");
            let format = "Format: RGB 48 bit or RGBA Half; never R 16, R 8 or BC4, which leave green empty";
            let size = &format!(
                "Max Size: {}",
                record.size[0].max(record.size[1]).next_power_of_two().clamp(32, 16384)
            );
            let height = [
                "Texture Type: Default",
                "sRGB (Color Texture): off",
                "Non-Power of 2: None",
                format,
                size,
                wrap,
            ];
            sheet.section(&names.height, &height);
            sheet.section(&names.normal, &["Texture Type: Normal map (the map is OpenGL)", wrap]);
            sheet.albedo(names, &["sRGB (Color Texture): on", wrap]);
            let slider = accepted_ratio(Technique::UnityStandard, ratio);
            sheet.section("Standard and URP Lit", &[&format!("Height Map (_Parallax): {}", number(slider))]);
            let length = &format!("Primitive Length: {} (m)", number(tile_size));
            let along_v = tile_size * record.size[1] as f64 / record.size[0] as f64;
            let width = &format!("Primitive Width: {} (m)", number(along_v));
            sheet.section(
                "HDRP Lit",
                &[
                    "Displacement Mode: Pixel displacement",
                    &format!("Amplitude: {centimetres} (cm)"),
                    length,
                    width,
                ],
            );
        }
        Engine::Godot => {
            sheet.section(
                &names.height,
                &["sRGB: off; it is loaded as it is, with its mips, and not imported"],
            );
            let green = "Normal Map Invert Y: off (the map is OpenGL)";
            sheet.section(&names.normal, &["Normal Map: Enable", green, "Mipmaps > Generate: on"]);
            sheet.albedo(names, &["Mipmaps > Generate: on"]);
            let scale =
                &format!("heightmap_scale: {}", number(100.0 * accepted_ratio(Technique::GodotDeep, ratio)));
            sheet.section(
                "StandardMaterial3D (set in the .tres file already)",
                &[scale, "heightmap_flip_texture: false"],
            );
        }
        Engine::Bevy => {
            let [u, v] = wraps("Repeat", "ClampToEdge");
            let sampler = &format!("address_mode_u: {u}; address_mode_v: {v}");
            let linear = "is_srgb: false (sRGB off)";
            sheet.section(&names.height, &["StandardMaterial::depth_map; white is deep", linear, sampler]);
            sheet.section(&names.normal, &["StandardMaterial::normal_map_texture", linear, sampler]);
            sheet.albedo(names, &["StandardMaterial::base_color_texture", "is_srgb: true", sampler]);
            let scale = &format!("parallax_depth_scale: {}", number(ratio));
            sheet.section(
                "StandardMaterial",
                &[scale, "flip_normal_map_y: false", "The mesh needs tangents."],
            );
        }
    }
    if !warnings.is_empty() {
        sheet.section("Warnings", &warnings.iter().map(String::as_str).collect::<Vec<_>>());
    }
    sheet.0
}

/// To six significant digits, which drops the dust of binary arithmetic, and always with a decimal point.
pub fn number(value: f64) -> String {
    format!("{:?}", format!("{value:.5e}").parse::<f64>().unwrap_or(value))
}
