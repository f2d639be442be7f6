//! The sample project's own scenarios: they pass, and each remedy is what makes them pass.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::sandbox::Sandbox;

/// A copy of the sample project, so that a test leaves nothing in the repository.
fn sample(folders: &[&str]) -> Sandbox {
    let (root, sandbox) = (Path::new(env!("CARGO_MANIFEST_DIR")), Sandbox::new());
    let entries = folders
        .iter()
        .chain(&["assets", "relievo.toml"])
        .flat_map(|name| walkdir::WalkDir::new(root.join(name)));
    for entry in entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        let relative = entry.path().strip_prefix(root).unwrap().to_str().unwrap();
        fs::copy(entry.path(), sandbox.place(relative)).unwrap();
    }
    sandbox
}

#[test]
fn the_library_meets_its_expectations_and_matches_its_snapshots() {
    let sandbox = sample(&["scenarios", "snapshots"]);
    let cases = sandbox.run(&["test", "--json"]).exits(0).json()["cases"].take();
    for name in
        ["grazing-angles", "tiling-mismatch", "pdo-shadow-acne", "translucent-fallback", "material-check"]
    {
        assert!(cases.as_array().unwrap().iter().any(|case| case["scenario"] == name), "{name}");
    }
}

#[test]
fn without_its_remedy_every_pitfall_fails() {
    let sandbox = sample(&["scenarios"]);
    fs::remove_file(sandbox.path("scenarios/material-check.toml")).unwrap();
    let mut pitfalls = 0;
    for path in fs::read_dir(sandbox.path("scenarios")).unwrap().map(|entry| entry.unwrap().path()) {
        if path.ends_with("_base.toml") {
            continue;
        }
        // What is left is the remedy's own expectations, on the pitfall's settings.
        let mut scenario: Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        scenario["cases"] =
            Table::from_iter([("remedy".into(), scenario["cases"]["pitfall"].clone())]).into();
        scenario.insert("snapshot".into(), false.into());
        scenario["expect"].as_array_mut().unwrap().retain_mut(|expectation| {
            let cases = expectation.as_table_mut().unwrap().remove("when").unwrap()["case"].clone();
            cases.as_array().unwrap_or(&vec![cases.clone()]).contains(&Value::from("remedy"))
        });
        fs::write(&path, scenario.to_string()).unwrap();
        pitfalls += 1;
    }
    let cases = sandbox.run(&["test", "--json"]).exits(1).json()["cases"].take();
    assert_eq!(cases.as_array().unwrap().len(), pitfalls);
    for case in cases.as_array().unwrap() {
        assert_eq!(case["status"], "fail", "{case}");
    }
}

#[test]
fn the_material_check_fails_a_seam_and_a_relief_too_rough_to_march() {
    let sandbox = Sandbox::new();
    sandbox.write("scenarios/material-check.toml", include_str!("../../../scenarios/material-check.toml"));
    let wave = |x: u32| 0.5 + 0.5 * (f64::from(x) * std::f64::consts::TAU / 64.0).sin();
    sandbox.write_height("assets/sound_height.png", [256, 256], |x, _| wave(x));
    sandbox.write_height("assets/seamed_height.png", [256, 256], |x, _| f64::from(x) / 255.0);
    sandbox.write_height("assets/rough_height.png", [256, 256], |x, y| f64::from(x % 4 == 1 || y % 4 == 1));
    sandbox.write("assets/rough.material.toml", "height_ratio = 0.2");
    let cases = sandbox.run(&["test", "--json"]).exits(1).json()["cases"].take();
    let verdicts: Vec<_> =
        cases.as_array().unwrap().iter().map(|case| [&case["name"], &case["status"]]).collect();
    assert_eq!(verdicts, [["rough", "fail"], ["seamed", "fail"], ["sound", "pass"]]);
}
