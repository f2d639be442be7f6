//! Folders in which outputs cannot go.

use super::{GODOT, exported, names};
use crate::sandbox::Sandbox;
use crate::snapshots::{files, write_scenario};

#[test]
fn no_output_goes_among_sources_or_snapshots_however_the_path_is_spelled() {
    let sandbox = exported(&["a", "walls/b"]);
    sandbox.write_height("assets/loose/stone.png", [4, 4], |_, _| 0.5);
    write_scenario(&sandbox, "look", "a", "[cases.stone]");
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut folders = vec![
        ("assets/walls", "holds sources"),
        ("assets/loose", "holds sources, such as stone.png"),
        ("assets/new/..", "the assets folder"),
        ("new/../assets/walls/", "holds sources"),
        ("snapshots/look", "for snapshots"),
    ];
    #[cfg(unix)]
    {
        crate::snapshots::write_waves(&sandbox, "lib/c", 1);
        super::rename(&sandbox, "assets/lib", "share");
        std::os::unix::fs::symlink("../share", sandbox.path("assets/lib")).unwrap();
        folders.extend([("assets/lib", "holds sources"), ("share", "holds sources")]);
    }
    let entries = || walkdir::WalkDir::new(sandbox.root()).into_iter().count();
    let before = (files(&sandbox, "."), entries());
    for (folder, cause) in folders {
        for command in [
            &["bake", "--baked"][..],
            &["render", "look", "--out"],
            &["export", "--engine", "unity", "--out"],
            &["test", "--report"],
        ] {
            sandbox.run(&[command, &[folder, "--overwrite"]].concat()).exits(2).says(cause);
        }
    }
    assert!((files(&sandbox, "."), entries()) == before);
}

#[test]
fn a_new_folder_among_the_sources_takes_outputs_again_and_again() {
    let sandbox = exported(&["a"]);
    for _ in 0..2 {
        sandbox.run(&["export", "--engine", "unity", "--out", "assets/unity"]).exits(0);
        sandbox.run(&["bake", "--baked", "assets/baked"]).exits(0).says("0 failed");
    }
    assert_eq!(sandbox.run(&["bake", "--json"]).exits(0).json()["materials"].as_array().unwrap().len(), 1);
}

#[test]
fn sources_that_an_earlier_bake_hid_are_named_and_keep_their_exports() {
    let sandbox = exported(&["a", "walls/b"]);
    let before = names(&sandbox, "game");
    sandbox.write("assets/walls/.relievo/lock", "");
    sandbox.run(&["bake"]).exits(1).says("hides sources such as b_height.png");
    assert_eq!(names(&sandbox, "game"), before);
}

#[test]
fn another_programs_manifest_is_never_replaced() {
    let sandbox = exported(&["a"]);
    for text in [
        r#"{"version": 1, "name": "game"}"#,
        r#"{"version": "1", "materials": []}"#,
        "{}",
        "[1]",
        "// notes\n{}",
    ] {
        sandbox.write("other/manifest.json", text);
        sandbox.run(&["bake", "--baked", "other"]).exits(2).says("another program's manifest");
        assert_eq!(files(&sandbox, "other"), [("manifest.json".into(), text.into())].into());
        assert!(!sandbox.path("other/.relievo").exists());
    }
}

#[test]
fn a_tilde_is_the_home_folder() {
    let (sandbox, home) = (exported(&["a"]), Sandbox::new());
    sandbox.write("relievo.toml", format!("paths.baked = '~/baked'\n{}", GODOT.replace("game", "~/game")));
    for arguments in [&["bake"][..], &["export", "--engine", "unity", "--out=~/unity"]] {
        let output =
            sandbox.command(arguments).env("HOME", home.root()).env("USERPROFILE", home.root()).output();
        assert!(output.unwrap().status.success());
    }
    assert!(
        ["baked/manifest.json", "game/a.tres", "unity/a_height.png"]
            .iter()
            .all(|file| home.path(file).exists())
    );
    assert!(!sandbox.path("~").exists());
}
