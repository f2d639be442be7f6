//! The first commands that a new user runs: `init`, `doctor` and `completions`.

use serde_json::json;

use crate::sandbox::Sandbox;

fn baked_names(sandbox: &Sandbox) -> Vec<String> {
    let document = sandbox.run(&["bake", "--json"]).exits(0).json();
    document["materials"]
        .as_array()
        .unwrap()
        .iter()
        .map(|material| material["name"].as_str().unwrap().into())
        .collect()
}

fn write_ramp(sandbox: &Sandbox, path: &str) {
    sandbox.write_height(path, [16, 16], |x, _| f64::from(x) / 15.0);
}

#[test]
fn the_starter_project_passes_once_accepted_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]).exits(0);
    sandbox.run(&["lint"]).exits(0).says("0 warnings");
    let first = sandbox.run(&["test", "--json"]).exits(1).json();
    let cases = first["cases"].as_array().unwrap();
    assert!(cases.len() >= 8);
    for case in cases {
        let has_snapshot = case["scenario"] != "every-material";
        assert_eq!(case["status"], if has_snapshot { "new" } else { "pass" }, "{case}");
    }
    sandbox.run(&["accept"]).exits(0);
    sandbox.run(&["test", "tiling"]).exits(0);

    sandbox.write("relievo.toml", "# mine");
    sandbox.write("assets/brick.material.toml", "# mine");
    std::fs::remove_file(sandbox.path("scenarios/grazing-angles.toml")).unwrap();
    assert_eq!(
        sandbox.run(&["init", "--json"]).exits(0).json()["written"],
        json!(["scenarios/grazing-angles.toml"])
    );
    assert_eq!([sandbox.read("relievo.toml"), sandbox.read("assets/brick.material.toml")], [b"# mine"; 2]);
}

#[test]
fn textures_become_the_assets_where_they_lie() {
    for (path, assets, name) in [
        ("brick_height.png", ".", "brick"),
        ("Textures/walls/slate_disp_1k.png", "Textures", "walls/slate"),
        ("slate/height.png", ".", "slate"),
    ] {
        let sandbox = Sandbox::new();
        write_ramp(&sandbox, path);
        let image = sandbox.read(path);
        assert_eq!(sandbox.run(&["init", "--json"]).exits(0).json()["assets"], assets);
        let mut expected = [name, "starter/brick"];
        expected.sort();
        assert_eq!(baked_names(&sandbox), expected);
        assert_eq!(sandbox.read(path), image);
        if name == "brick" {
            let cases = sandbox.run(&["test", "--json", "every", "tiling"]).json()["cases"].clone();
            let statuses = Vec::from_iter(cases.as_array().unwrap().iter().map(|case| &case["status"]));
            assert_eq!(statuses, ["fail", "pass", "new", "new"], "a ramp does not tile: {cases}");
            assert_eq!(baked_names(&sandbox), expected);
        }
    }
}

#[test]
fn doctor_explains_what_is_wrong() {
    let sandbox = Sandbox::new();
    write_ramp(&sandbox, "assets/a_height.png");
    let checks = sandbox.run(&["doctor", "--json"]).exits(0).json()["checks"].clone();
    let status = |topic: &str| {
        checks.as_array().unwrap().iter().find(|check| check["topic"] == topic).unwrap()["status"].clone()
    };
    assert_eq!(["project", "adapter", "terminal", "watcher"].map(status), ["ok", "ok", "note", "ok"]);
    assert_eq!(std::fs::read_dir(sandbox.path("assets")).unwrap().count(), 1);
    sandbox.write("relievo.toml", "[defaults]\nformt = 'r8'");
    sandbox
        .run(&["doctor", "--adapter", "no such"])
        .exits(1)
        .says("relievo.toml:2")
        .says("no adapter matches");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Sandbox::new().run(&["completions", shell]).exits(0).says("export").says("shard");
    }
}
