//! A Godot 4 `StandardMaterial3D`, as a text resource.

use super::Names;
use super::sheet::{accepted_ratio, number};
use crate::plane::Wrap;
use crate::scenario::scene::Technique;
use crate::store::MaterialRecord;

pub fn resource(names: &Names, record: &MaterialRecord) -> String {
    let textures =
        [("height", Some(&names.height)), ("normal", Some(&names.normal)), ("albedo", names.albedo.as_ref())];
    let mut text = String::from("[gd_resource type=\"StandardMaterial3D\" format=3]\n\n");
    for (id, name) in textures.into_iter().filter_map(|(id, name)| Some((id, name?))) {
        // A relative path starts from the resource's own folder, so the export can lie anywhere in the game.
        let path = name.replace('\\', "\\\\").replace('"', "\\\"");
        text += &format!("[ext_resource type=\"Texture2D\" path=\"{path}\" id=\"{id}\"]\n");
    }
    text += "\n[resource]\n";
    if names.albedo.is_some() {
        text += "albedo_texture = ExtResource(\"albedo\")\n";
    }
    // Its shader multiplies `heightmap_scale` by 0.01, and has one wrap mode for both axes.
    text + &format!(
        "normal_enabled = true\n\
         normal_texture = ExtResource(\"normal\")\n\
         heightmap_enabled = true\n\
         heightmap_scale = {}\n\
         heightmap_deep_parallax = true\n\
         heightmap_min_layers = 8\n\
         heightmap_max_layers = 32\n\
         heightmap_texture = ExtResource(\"height\")\n\
         texture_repeat = {}\n",
        number(100.0 * accepted_ratio(Technique::GodotDeep, record.height_ratio)),
        record.wrap.contains(&Wrap::Repeat),
    )
}
