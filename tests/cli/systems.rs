//! What Windows and macOS do to a project. `make test-windows` runs these under Wine.

use std::fs;

use crate::sandbox::Sandbox;
use crate::snapshots::write_waves;

fn outputs(sandbox: &Sandbox) -> serde_json::Value {
    serde_json::from_slice::<serde_json::Value>(&sandbox.read("baked/manifest.json")).unwrap()["materials"]
        .take()
}

#[test]
fn reserved_names_and_long_paths_bake_and_export() {
    let sandbox = Sandbox::new();
    let deep = ["a folder with a rather long name"; 9].join("/");
    ["aux", &format!("{deep}/m")].iter().for_each(|name| write_waves(&sandbox, name, 1));
    sandbox.write("scenarios/look.toml", "size = [8, 8]");
    sandbox.run(&["export", "--engine", "godot", "--out", "game"]).exits(0);
    assert_eq!(outputs(&sandbox)["aux"]["outputs"]["height"], "_aux_/height.ktx2");
    assert!(
        sandbox.path("game/_aux_.tres").exists()
            && sandbox.path(&format!("game/{deep}/m_normal.png")).exists()
    );
    sandbox.run(&["test"]).exits(1);
    sandbox.run(&["accept"]).exits(0);
    sandbox.run(&["test"]).exits(0);
    sandbox.run(&["bake", &format!("{deep}/m").replace('/', "\\"), "--force"]).exits(0).says("1 baked");
    assert!(!String::from_utf8(sandbox.read("baked/manifest.json")).unwrap().contains('\\'));
}

#[test]
fn a_checkout_with_crlf_changes_nothing() {
    let sandbox = Sandbox::new();
    write_waves(&sandbox, "m", 1);
    sandbox.write("relievo.toml", "[[export]]\nengine = 'godot'\nout = 'game'\n");
    sandbox.write("assets/m.material.toml", "height_ratio = 0.04\n");
    sandbox.write("shift.frag", "vec2 shift(vec2 uv) {\n    return uv + 0.1;\n}\n");
    let scenario = "size = [8, 8]\nsurface = { technique = 'shader', shader = { file = 'shift.frag', call = 'shift(uv)' } }\n";
    sandbox.write("scenarios/look.toml", scenario);
    sandbox.run(&["bake"]).exits(0);
    sandbox.run(&["test"]).exits(1);
    sandbox.run(&["accept"]).exits(0);
    let before = outputs(&sandbox);
    for entry in walkdir::WalkDir::new(sandbox.root()).into_iter().flatten() {
        if let Some(text) =
            fs::read_to_string(entry.path()).ok().filter(|_| !entry.path().starts_with(sandbox.path("baked")))
        {
            fs::write(entry.path(), text.replace('\n', "\r\n")).unwrap();
        }
    }
    assert_eq!(sandbox.run(&["bake"]).exits(0).says("1 fresh").stderr, "");
    assert_eq!(outputs(&sandbox), before);
    sandbox.run(&["test"]).exits(0);
    // The shader is no suspect, and the exported text is still relievo's to replace.
    sandbox.write("assets/m.material.toml", "height_ratio = 0.04\r\ninvert = true\r\ntile_size = 2");
    assert_eq!(sandbox.run(&["bake"]).exits(0).stderr, "");
    sandbox.run(&["test"]).exits(1).says("accepted: settings (the material m)\n");
}

#[test]
fn decomposed_names_and_finders_files_change_nothing() {
    let [plain, from_a_mac] = [("pav\u{e9}", false), ("pave\u{301}", true)].map(|(name, is_littered)| {
        let sandbox = Sandbox::new();
        write_waves(&sandbox, name, 1);
        for litter in [".DS_Store", &format!("._{name}_height.png"), "__MACOSX/x_height.png"]
            .into_iter()
            .filter(|_| is_littered)
        {
            ["assets", "scenarios"]
                .iter()
                .for_each(|folder| sandbox.write(&format!("{folder}/{litter}"), [0, 5, 22, 7]));
        }
        assert_eq!(sandbox.run(&["bake", name]).exits(0).stderr, "");
        outputs(&sandbox)
    });
    assert_eq!(plain, from_a_mac);
}

#[cfg(windows)]
#[test]
fn a_file_that_is_held_open_is_waited_for_and_then_named() {
    use std::os::windows::fs::OpenOptionsExt;

    let sandbox = Sandbox::new();
    write_waves(&sandbox, "m", 1);
    sandbox.run(&["bake"]).exits(0);
    for file in ["baked/m/height.ktx2", "assets/m_height.png"] {
        // A reader lets others read. A writer lets nobody in.
        let sharing = u32::from(file.starts_with("baked"));
        let hold = || fs::File::options().read(true).share_mode(sharing).open(sandbox.path(file)).unwrap();
        let (held, before) = (hold(), sandbox.read("baked/manifest.json"));
        sandbox.run(&["bake", "--force"]).exits(1).says(file).says("has it open; close it there");
        assert_eq!(sandbox.read("baked/manifest.json"), before);
        drop(held);

        let (held, mut bake) = (hold(), sandbox.command(&["bake", "--force"]).spawn().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(900));
        drop(held);
        assert!(bake.wait().unwrap().success());
    }
}
