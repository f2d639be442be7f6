//! Godot 4. `BaseMaterial3D::_update_shader`, in scene/resources/material.cpp, writes its parallax shader.

use super::Engine;
use super::shader::{EngineShader, Steps, TYPICAL, float, number};
use crate::export::{Bundle, Form, Map};
use crate::plane::Wrap;
use crate::project::Container;
use crate::render::{HitSource, Profile, StepRule};
use crate::scenario::scene::Guard;
use crate::texture::HeightFormat;

pub const ENGINE: Engine = Engine { name: "godot", shaders: &[OFFSET, DEEP], export };

/// Its shader multiplies `heightmap_scale` by 0.01.
const SCALE: f64 = 100.0;

const OFFSET: EngineShader = EngineShader {
    name: "godot",
    profile: Profile { hit_source: HitSource::OFFSET, guard: Guard::NoDivision, ..TYPICAL },
    ratios: [0.0, 16.0 / SCALE],
    reach: None,
    steps: Steps::OneFetch,
    parameters: |values| {
        vec![("heightmap_scale", number(SCALE * values.ratio)), ("heightmap_deep_parallax", "false".into())]
    },
};

const DEEP: EngineShader = EngineShader {
    name: "godot-deep",
    profile: Profile { step_rule: StepRule::Fractional, refetches: 1, guard: Guard::NoDivision, ..TYPICAL },
    steps: Steps::MinAndMax(64),
    parameters: |values| {
        vec![
            ("heightmap_scale", number(SCALE * values.ratio)),
            ("heightmap_deep_parallax", "true".into()),
            ("heightmap_min_layers", values.min_steps.to_string()),
            ("heightmap_max_layers", values.max_steps.to_string()),
        ]
    },
    ..OFFSET
};

fn export(out: &mut Bundle<'_>) {
    let record = out.record;
    // Its PNG importer cuts 16 bits to 8.
    let format = if record.format == HeightFormat::R32f { HeightFormat::R32f } else { HeightFormat::R16f };
    let as_it_is = "sRGB: off; it is loaded as it is, with its mips, and not imported";
    let height = out.texture(Map::Height(format), Form::Chain(Container::Dds), &[as_it_is]);
    let (green, mips) = ("Normal Map Invert Y: off (the map is OpenGL)", "Mipmaps > Generate: on");
    let normal = out.texture(Map::NormalOpenGl, Form::Png, &["Normal Map: Enable", green, mips]);
    let albedo = out.albedo(Form::Png, &[mips]);
    out.shader(
        "StandardMaterial3D (set in the .tres file already)",
        &DEEP,
        &["heightmap_flip_texture: false"],
    );

    let mut text = String::from("[gd_resource type=\"StandardMaterial3D\" format=3]\n\n");
    for (id, name) in [("height", &height), ("normal", &normal)]
        .into_iter()
        .chain(albedo.iter().map(|name| ("albedo", name)))
    {
        // A relative path starts from the resource's own folder, so the export can lie anywhere in the game.
        let path = name.replace('\\', "\\\\").replace('"', "\\\"");
        text += &format!("[ext_resource type=\"Texture2D\" path=\"{path}\" id=\"{id}\"]\n");
    }
    text += &format!(
        "\n[resource]\n{}\
         normal_enabled = true\n\
         normal_texture = ExtResource(\"normal\")\n\
         heightmap_enabled = true\n\
         heightmap_scale = {}\n\
         heightmap_deep_parallax = true\n\
         heightmap_min_layers = {}\n\
         heightmap_max_layers = {}\n\
         heightmap_texture = ExtResource(\"height\")\n\
         texture_repeat = {}\n",
        albedo.map_or("", |_| "albedo_texture = ExtResource(\"albedo\")\n"),
        float(SCALE * DEEP.nearest_ratio(record.height_ratio)),
        DEEP.profile.min_steps,
        DEEP.profile.max_steps,
        record.wrap.contains(&Wrap::Repeat),
    );
    out.text("tres", text);

    // It rounded each mip's size up, where the format rounds down.
    if let [width, height] = record.size
        && !(width * height).is_power_of_two()
    {
        out.warn(format!(
            "Godot before 4.5 cannot load a {width}×{height} DDS with mips: its sides must be powers of two"
        ));
    }
    if record.wrap[0] != record.wrap[1] {
        out.warn("Godot has one wrap mode for both axes, so the material repeats along both");
    }
}
