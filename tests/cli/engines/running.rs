//! Real engines draw the export, and their screenshots are held against their profiles. `make test-engines` installs
//! the engines and runs these.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::captures::{capture_keys, read_hits, render};
use super::whole;
use crate::sandbox::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SIZE: [u32; 2] = [640, 480];
/// Vertical, in radians.
const FOV: f64 = 0.6;
/// Tiles across the plane. Its edge and the sky are in view.
const SIDE: f64 = 3.0;
const TEXELS: f32 = 512.0;
const RATIO: f64 = 0.04;
/// Each view's angle and azimuth, from one tile's width away.
const VIEWS: [(f64, f64); 3] = [(40.0, 20.0), (60.0, 270.0), (75.0, 145.0)];

/// Nearly head-on, with the image upright.
const FROM_ABOVE: (f64, f64) = (5.0, 270.0);

/// Returns the captures, by technique and view. `command` draws a project's job.
fn check<const N: usize>(
    engine: &str,
    techniques: [&str; N],
    format: &str,
    command: impl Fn(&Path) -> Command,
) -> [Vec<Value>; N] {
    let sandbox = Sandbox::new();
    sandbox.write(
        "assets/m_height.png",
        std::fs::read(Path::new(ROOT).join("assets/cobbles_height.png")).unwrap(),
    );
    sandbox.write("assets/m.material.toml", format!("height_ratio = {RATIO}\nformat = '{format}'"));
    whole::write(&sandbox);
    sandbox.run(&["export", "--engine", engine, "--out", "game"]).exits(0);
    sandbox.run(&["export", "m", "--engine", engine, "--out", "cones", "--shader", "cone"]).exits(0);
    sandbox.run(&["probe", "--out", "probe"]).exits(0);
    sandbox.write("job.json", job(&techniques).to_string());
    sandbox.place("captures/any");
    assert!(command(sandbox.root()).status().unwrap().success());
    check_normals(&sandbox);
    let flat = render(
        &sandbox,
        "whole",
        &format!("material = 'whole'\n{}surface.technique = 'flat'", view_keys(FROM_ABOVE)),
    );
    whole::check(
        &image::open(sandbox.path("captures/whole.png")).unwrap().to_rgb8(),
        &read_hits(&sandbox, &flat),
    );

    let results = techniques.map(|technique| VIEWS.map(|view| compare(&sandbox, technique, view)));
    assert!(results.as_flattened().iter().all(|(share, _)| *share >= 0.97));
    for (view, (_, capture)) in results.iter().flat_map(|views| VIEWS.iter().zip(views)) {
        assert!((metric(capture, "view_angle") - view.0).abs() <= 0.5);
    }
    results.map(|views| views.map(|(_, capture)| capture).into())
}

fn assert_full_depth(captures: &[Value]) {
    for capture in captures {
        assert!((metric(capture, "fitted_height_ratio") / RATIO - 1.0).abs() <= 0.02);
        assert!(!capture["notes"].to_string().contains("rays stop"));
    }
}

/// Of the misses that the engine's own march has in all views.
fn share_of_misses(cones: &[Value], own: &[Value]) -> f64 {
    let [cones, own] =
        [cones, own].map(|captures| captures.iter().map(|capture| metric(capture, "miss_rate")).sum::<f64>());
    println!("cones have {:.2} of the engine's own misses", cones / own);
    cones / own
}

/// In relievo's world: +X along u, +Y out of the plane, +Z along v.
fn heading((angle, azimuth): (f64, f64)) -> [f64; 3] {
    let ((tilt, down), (z, x)) = (angle.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
    [x * tilt, -down, z * tilt]
}

fn job(techniques: &[&str]) -> Value {
    let shot = |name: String, view, light, albedo: Option<String>, method: Option<&str>| {
        let (file, eye) = (format!("captures/{name}.png"), heading(view).map(|part| -part));
        let (material, ambient) = if name == "whole" { ("whole", 0.25) } else { ("m", 0.0) };
        json!({ "file": file, "material": material, "eye": eye, "light": heading(light), "ambient": ambient, "albedo": albedo, "method": method })
    };
    let mut shots = Vec::from(
        [0.0, 90.0].map(|azimuth| shot(format!("lit-{azimuth}"), VIEWS[0], (60.0, azimuth), None, None)),
    );
    shots.push(shot("whole".into(), FROM_ABOVE, (5.0, 90.0), None, Some("as exported")));
    for view in VIEWS {
        for method in techniques.iter().copied().map(Some).chain([None]) {
            let name = |index| format!("{}-{}-{index}", method.unwrap_or("flat"), view.0);
            shots.extend((0..4).map(|index| {
                shot(name(index), view, view, Some(format!("probe/probe-{index}.png")), method)
            }));
        }
    }
    json!({ "size": SIZE, "fov": FOV, "side": SIDE, "shots": shots })
}

fn view_keys((angle, azimuth): (f64, f64)) -> String {
    let fov = 2.0 * ((FOV / 2.0).tan() * f64::from(SIZE[0]) / f64::from(SIZE[1])).atan().to_degrees();
    format!(
        "size = {SIZE:?}\nmesh.size = {SIDE}\ncamera = {{ angle = {angle}, azimuth = {azimuth}, distance = 1, fov = {fov} }}\n"
    )
}

fn metric(case: &Value, name: &str) -> f64 {
    case["metrics"][name].as_f64().unwrap_or(f64::NAN)
}

/// The share of the captured pixels that lie within a texel of the profile's, and the capture.
fn compare(sandbox: &Sandbox, technique: &str, view: (f64, f64)) -> (f64, Value) {
    let [on, off] = [technique, "flat"].map(|name| format!("{name}-{}", view.0));
    let plane = if technique.starts_with("playcanvas") { 0.5 } else { 1.0 };
    let capture = render(
        sandbox,
        &on,
        &format!("material = 'm'\nsurface.reference_plane = {plane}\n{}", capture_keys(&on, &off)),
    );
    let keys = format!(
        "material = 'm'\n{}surface = {{ technique = '{technique}', height_ratio = 'material' }}",
        view_keys(view)
    );
    let profile = render(sandbox, &format!("{on}-profile"), &keys);
    let [seen, expected] = [&capture, &profile].map(|case| read_hits(sandbox, case).concat());
    let distance =
        |(a, b): (&[f32; 4], &[f32; 4])| (a[2] - a[0] - (b[2] - b[0])).hypot(a[3] - a[1] - (b[3] - b[1]));
    let distances: Vec<_> =
        seen.iter().zip(&expected).map(distance).filter(|distance| !distance.is_nan()).collect();
    let share =
        distances.iter().filter(|&distance| distance * TEXELS <= 1.0).count() as f64 / distances.len() as f64;
    let read = distances.len() as f64 / expected.iter().filter(|hit| !hit[0].is_nan()).count() as f64;
    println!(
        "{technique} at {}°: {:.1}% within a texel of the profile, of the {:.1}% read; view_angle {:.2}, fitted_height_ratio {:.4}, \
         fitted_reference_plane {:.3}, miss_rate {:.4} {}",
        view.0,
        100.0 * share,
        100.0 * read,
        metric(&capture, "view_angle"),
        metric(&capture, "fitted_height_ratio"),
        metric(&capture, "fitted_reference_plane"),
        metric(&capture, "miss_rate"),
        capture["notes"],
    );
    assert!(read > 0.8);
    (share, capture)
}

/// Lit along u and along v, the slopes that are bright in the engine are bright in relievo.
fn check_normals(sandbox: &Sandbox) {
    for azimuth in [0, 90] {
        let keys = format!(
            "material = 'm'\n{}surface.technique = 'flat'\nlight = {{ angle = 60, azimuth = {azimuth} }}",
            view_keys(VIEWS[0])
        );
        let own = render(sandbox, "lit", &keys);
        let [a, b] = [own["picture"].as_str().unwrap(), &format!("captures/lit-{azimuth}.png")].map(|file| {
            let grey = image::open(sandbox.path(file)).unwrap().to_luma32f().into_raw();
            let mean = grey.iter().sum::<f32>() / grey.len() as f32;
            Vec::from_iter(grey.into_iter().map(|value| f64::from(value - mean)))
        });
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let correlation = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
        println!("lit towards {azimuth}°: correlation {correlation:.2}");
        assert!(correlation > 0.7);
    }
}

fn in_chromium(engine: &str) -> impl Fn(&Path) -> Command {
    move |project| {
        let mut command = Command::new("node");
        command.arg(Path::new(ROOT).join("tests/engines/web/capture.js")).arg(engine).arg(project);
        command
    }
}

#[test]
#[ignore = "builds Bevy: make test-engines"]
fn bevy() {
    let [occlusion, relief, cones] =
        check("bevy", ["bevy-occlusion", "bevy-relief", "cone"], "r16", |project| {
            let mut command = Command::new(env!("CARGO"));
            command
                .args(["run", "--locked", "--quiet"])
                .current_dir(Path::new(ROOT).join("tests/engines/bevy"));
            command.env("PROJECT", project).env("RUST_LOG", "warn");
            command
        });
    [&occlusion, &relief, &cones].into_iter().for_each(|captures| assert_full_depth(captures));
    assert!(share_of_misses(&cones, &occlusion) <= 0.25);
}

#[test]
#[ignore = "needs Chromium and npm: make test-engines"]
fn babylon() {
    let [_, pom] = check("babylon", ["babylon-offset", "babylon-pom"], "r8", in_chromium("babylon"));
    for (capture, (angle, _)) in pom.iter().zip(VIEWS) {
        let notes = capture["notes"].to_string();
        let reached: f64 = notes.split_once("rays stop at ").unwrap().1[..2].parse().unwrap();
        // The picture spans some 22° to each side of its centre.
        let [least, most] =
            [angle - 22.0, angle + 22.0].map(|angle| 1500.0 / (15.0 + 11.0 * angle.to_radians().cos()));
        assert!((least..most).contains(&reached), "{notes}");
    }
}

#[test]
#[ignore = "needs Chromium and npm: make test-engines"]
fn playcanvas() {
    let techniques = ["playcanvas-offset", "playcanvas-pom", "cone"];
    let [_, pom, cones] = check("playcanvas", techniques, "r8", in_chromium("playcanvas"));
    [&pom, &cones].into_iter().for_each(|captures| assert_full_depth(captures));
    assert!(share_of_misses(&cones, &pom) <= 0.25);
}
