//! Takes a job's screenshots in Bevy, with no window: `PROJECT=DIR cargo run`. The project's exports are compiled in.

use std::fs;
use std::path::Path;

use bevy::asset::RenderAssetUsages;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::{ImageAddressMode, ImageLoaderSettings, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::{Extent3d, PollType, TextureDimension, TextureFormat, TextureUsages};
use bevy::render::renderer::RenderDevice;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::window::ExitCondition;
use relievo_cone::{ConeMaterial, ConePlugin};
use serde_json::{Value, from_value};

macro_rules! exported {
    ($($module:ident: $file:literal),*) => { $(mod $module { include!(concat!(env!("PROJECT"), $file)); })* };
}
exported!(stock: "/game/m.rs", whole: "/game/whole.rs", cones: "/cones/m.rs", relievo_cone: "/cones/relievo_cone.rs");

/// Assets reach the GPU, and pipelines are specialised, a frame or two after they are asked for.
const SETTLING_FRAMES: usize = 4;

fn main() {
    let project = Path::new(env!("PROJECT"));
    let job: Value = serde_json::from_slice(&fs::read(project.join("job.json")).unwrap()).unwrap();
    let [side, fov] = ["side", "fov"].map(|key| job[key].as_f64().unwrap() as f32);

    let mut app = App::new();
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { file_path: env!("PROJECT").into(), ..default() });
    app.add_plugins((plugins, ConePlugin)).insert_resource(ClearColor(Color::srgb(0.4, 0.6, 0.85)));
    app.finish();
    app.cleanup();

    let world = app.world_mut();
    let [width, height] = from_value(job["size"].clone()).unwrap();
    let size = Extent3d { width, height, depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.usage |= TextureUsages::RENDER_ATTACHMENT;
    let target = world.add_asset(image);
    let lens = Projection::Perspective(PerspectiveProjection { fov, near: 0.01, ..default() });
    let plain = (Tonemapping::None, DebandDither::Disabled);
    let camera = world.spawn((Camera3d::default(), RenderTarget::from(target.clone()), lens, plain)).id();
    let sun = world.spawn(DirectionalLight { illuminance: 1500.0, ..default() }).id();
    let black = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::BLACK));
    let gizmo = Mesh3d(world.add_asset(Cuboid::new(0.01, 0.4, 0.01)));
    world.spawn((gizmo, black, Transform::from_xyz(0.1, 0.0, 0.0)));
    let mut mesh = Plane3d::default().mesh().size(side, side).build();
    if let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute_mut(Mesh::ATTRIBUTE_UV_0) {
        uvs.as_flattened_mut().iter_mut().for_each(|uv| *uv = (*uv - 0.5) * side + 0.5);
    }
    let mesh = Mesh3d(world.add_asset(mesh.with_generated_tangents().unwrap()));

    let assets = app.world().resource::<AssetServer>().clone();
    let (stock, whole) = (stock::material(&assets, "game"), whole::material(&assets, "game"));
    let cones = cones::cone_material(&assets, "cones");
    for shot in job["shots"].as_array().unwrap() {
        let method = shot["method"].as_str();
        let mut material = match (shot["material"].as_str(), method) {
            (Some("whole"), _) => whole.clone(),
            (_, Some("cone")) => cones.base.clone(),
            _ => stock.clone(),
        };
        if let Some(file) = shot["albedo"].as_str() {
            (material.base_color_texture, material.unlit) = (Some(probe(&assets, file)), true);
        }
        match method {
            None => material.depth_map = None,
            Some("bevy-relief") => material.parallax_mapping_method = ParallaxMappingMethod::Relief { max_steps: 5 },
            Some(_) => {}
        }
        let StandardMaterial { base_color_texture, normal_map_texture, occlusion_texture, emissive_texture, depth_map, .. } = &material;
        let images = [base_color_texture, normal_map_texture, occlusion_texture, emissive_texture, depth_map];
        let images = Vec::from_iter(images.into_iter().flatten().chain([&cones.extension.cone_map]));
        run_until(&mut app, || images.iter().all(|&image| assets.is_loaded(image)));

        let vector = |key: &str| Vec3::from_array(from_value(shot[key].clone()).unwrap());
        let world = app.world_mut();
        let plane = if method == Some("cone") {
            let material = world.add_asset(ConeMaterial { base: material, extension: cones.extension.clone() });
            world.spawn((mesh.clone(), MeshMaterial3d::<ConeMaterial>(material))).id()
        } else {
            let material = world.add_asset(material);
            world.spawn((mesh.clone(), MeshMaterial3d::<StandardMaterial>(material))).id()
        };
        let ambient = AmbientLight { brightness: 1000.0 * shot["ambient"].as_f64().unwrap() as f32, ..default() };
        world.entity_mut(sun).insert(Transform::default().looking_to(vector("light"), Vec3::Y));
        world.entity_mut(camera).insert((Transform::from_translation(vector("eye")).looking_at(Vec3::ZERO, Vec3::Y), ambient));
        (0..SETTLING_FRAMES).for_each(|_| frame(&mut app));
        let file = project.join(shot["file"].as_str().unwrap());
        app.world_mut().spawn(Screenshot::image(target.clone())).observe(save_to_disk(file.clone()));
        run_until(&mut app, || file.exists());
        app.world_mut().despawn(plane);
    }
}

/// A probe is no export, and has no `.meta` file to make it repeat.
fn probe(assets: &AssetServer, path: &str) -> Handle<Image> {
    let repeat = |settings: &mut ImageLoaderSettings| {
        let mut sampler = ImageSamplerDescriptor::linear();
        sampler.set_address_mode(ImageAddressMode::Repeat);
        settings.sampler = ImageSampler::Descriptor(sampler);
    };
    assets.load_builder().with_settings(repeat).load(path.to_owned())
}

fn run_until(app: &mut App, is_done: impl Fn() -> bool) {
    for _ in 0..500 {
        if is_done() {
            return;
        }
        frame(app);
    }
    panic!("Bevy did not finish in 500 frames");
}

fn frame(app: &mut App) {
    app.update();
    let device = app.world().resource::<RenderDevice>().wgpu_device();
    device.poll(PollType::wait_indefinitely()).unwrap();
}
