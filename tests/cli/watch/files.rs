//! The ways in which programs and people change files.

use std::time::Duration;
use std::{fs, thread};

use super::session::Session;
use super::{project, save_bumps, scenario};
use crate::sandbox::Sandbox;

const ROCK: &str = "assets/rock_height.png";
const BAKED_ROCK: &str = "baked/rock/height.ktx2";

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(from), sandbox.place(to)).unwrap();
}

#[test]
fn a_save_through_a_temporary_file_bakes_once_and_removes_nothing() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    let before = sandbox.read(BAKED_ROCK);
    save_bumps(&sandbox, "assets/ps4F2A.tmp", 1);
    fs::remove_file(sandbox.path(ROCK)).unwrap();
    thread::sleep(Duration::from_millis(200));
    assert_eq!(sandbox.read(BAKED_ROCK), before);
    rename(&sandbox, "assets/ps4F2A.tmp", ROCK);
    assert_eq!(session.story_through("baked rock"), ["baked rock"]);
    assert_ne!(sandbox.read(BAKED_ROCK), before);

    save_bumps(&sandbox, "assets/sand_height.png", 1);
    assert_eq!(session.story_through("baked sand"), ["baked sand"]);
}

#[test]
fn a_half_written_file_keeps_the_last_good_bake_until_it_is_finished() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    let before = sandbox.read(BAKED_ROCK);
    save_bumps(&sandbox, "next.png", 1);
    let next = sandbox.read("next.png");
    sandbox.write(ROCK, &next[..next.len() / 2]);
    assert_eq!(session.story_through("failed rock"), ["failed rock"]);
    assert_eq!(sandbox.read(BAKED_ROCK), before);
    sandbox.write(ROCK, &next);
    assert_eq!(session.story_through("baked rock"), ["baked rock"]);
    assert_ne!(sandbox.read(BAKED_ROCK), before);
}

#[test]
fn putting_the_old_file_back_clears_its_error() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    let original = sandbox.read(ROCK);
    sandbox.write(ROCK, "");
    session.story_through("failed rock");
    sandbox.write(ROCK, original);
    session.story_through("baked rock");
}

#[test]
fn a_replaced_folder_is_read_again_and_stays_watched() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    save_bumps(&sandbox, "next/rock_height.png", 1);
    save_bumps(&sandbox, "next/sand_height.png", 0);
    rename(&sandbox, "assets", "old");
    rename(&sandbox, "next", "assets");
    assert_eq!(session.story_through("baked rock"), ["baked rock"]);
    save_bumps(&sandbox, "assets/sand_height.png", 2);
    assert_eq!(session.story_through("baked sand"), ["baked sand"]);
}

#[test]
fn polling_sees_saves_and_new_files() {
    let sandbox = project();
    let session = Session::settled(&sandbox, &["--poll", "0.05"]);
    save_bumps(&sandbox, ROCK, 1);
    session.story_through("case rock new");
    save_bumps(&sandbox, "assets/more/moss_height.png", 0);
    session.story_through("baked more/moss");
}

#[test]
fn new_folders_renames_and_deletions_reach_the_outputs() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    save_bumps(&sandbox, "assets/a/b/moss_height.png", 0);
    assert_eq!(session.story_through("baked a/b/moss"), ["baked a/b/moss"]);

    rename(&sandbox, "assets/a", "assets/c");
    let mut story = session.story_through("baked c/b/moss");
    story.sort();
    assert_eq!(story, ["baked c/b/moss", "removed a/b/moss"]);
    assert!(!sandbox.path("baked/a/b/moss/height.ktx2").exists());
    save_bumps(&sandbox, "assets/c/b/moss_height.png", 1);
    session.story_through("baked c/b/moss");

    fs::remove_dir_all(sandbox.path("assets/c")).unwrap();
    assert_eq!(session.story_through("removed c/b/moss"), ["removed c/b/moss"]);
    assert!(!sandbox.path("baked/c/b/moss/height.ktx2").exists());
}

#[test]
fn a_checkout_of_a_thousand_files_bakes_each_once() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    sandbox.write_height("tiny.png", [2, 2], |x, _| f64::from(x));
    let tiny = sandbox.read("tiny.png");
    let names: Vec<_> = (0..1000).map(|index| format!("set{}/tile{index:03}", index / 100)).collect();
    for name in &names {
        sandbox.write("part", &tiny);
        rename(&sandbox, "part", &format!("assets/{name}_height.png"));
    }
    let mut baked = Vec::new();
    while baked.len() < names.len() {
        let events = session.batch().into_iter().filter(|event| event["event"] == "baked");
        baked.extend(events.map(|event| event["material"].as_str().unwrap().to_owned()));
    }
    baked.sort();
    assert_eq!(baked, names);
}

#[test]
fn a_deleted_baked_folder_comes_back() {
    let sandbox = project();
    let session = Session::baking(&sandbox);
    let before = sandbox.read(BAKED_ROCK);
    rename(&sandbox, "baked", "trash");
    session.story_through("baked rock");
    assert_eq!(sandbox.read(BAKED_ROCK), before);

    // As `git clean` leaves it.
    fs::remove_dir_all(sandbox.path("baked/rock")).unwrap();
    fs::remove_file(sandbox.path("baked/manifest.json")).unwrap();
    session.story_through("baked rock");
    assert_eq!(sandbox.read(BAKED_ROCK), before);
}

#[test]
fn a_folder_outside_the_assets_is_watched_again_when_it_comes_back() {
    let sandbox = project();
    let fill = |version| {
        save_bumps(&sandbox, "library/maps/moss.png", version);
        sandbox.write("common/base.toml", scenario("sand"));
    };
    fill(0);
    let absolute = sandbox.path("library/maps/moss.png");
    sandbox.write("assets/moss.material.toml", format!("height = '{}'", absolute.display()));
    sandbox.write("scenarios/sand.toml", "extends = '../common/base.toml'");
    let session = Session::settled(&sandbox, &[]);

    ["library", "common"].iter().for_each(|folder| fs::remove_dir_all(sandbox.path(folder)).unwrap());
    session.story_through_all(&["failed moss", "case sand error"]);
    fill(1);
    session.story_through_all(&["baked moss", "case sand new"]);
    save_bumps(&sandbox, "library/maps/moss.png", 2);
    session.story_through("baked moss");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_watched_again_when_it_comes_back() {
    let sandbox = project();
    save_bumps(&sandbox, "drive/library/moss_height.png", 0);
    std::os::unix::fs::symlink("../drive/library", sandbox.path("assets/linked")).unwrap();
    std::os::unix::fs::symlink("circle", sandbox.path("assets/circle")).unwrap();
    let session = Session::baking(&sandbox);
    fs::remove_dir_all(sandbox.path("drive")).unwrap();
    session.story_through("failed linked");
    for version in [1, 2] {
        save_bumps(&sandbox, "drive/library/moss_height.png", version);
        session.story_through("baked linked/moss");
    }
}

#[test]
fn a_baked_folder_is_not_refilled_while_it_is_still_being_deleted() {
    let sandbox = project();
    let litter = Vec::from_iter((0..8).map(|index| format!("baked/litter/{index}")));
    litter.iter().for_each(|file| sandbox.write(file, ""));
    let session = Session::baking(&sandbox);
    fs::remove_file(sandbox.path("baked/manifest.json")).unwrap();
    for file in &litter {
        thread::sleep(Duration::from_millis(180));
        fs::remove_file(sandbox.path(file)).unwrap();
    }
    assert!(!sandbox.path("baked/manifest.json").exists());
    fs::remove_dir_all(sandbox.path("baked")).unwrap();
    session.story_through_all(&["baked rock", "baked sand"]);
}

#[test]
fn an_output_that_a_case_needs_is_restored_and_the_case_judged_again() {
    let sandbox = project();
    sandbox.write("relievo.toml", "[[atlas]]\nname = 'all'\nmaterials = ['*']\nlevels = 2\n");
    save_bumps(&sandbox, "assets/moss_height.png", 1);
    let session = Session::settled(&sandbox, &[]);
    let manifest: serde_json::Value = serde_json::from_slice(&sandbox.read("baked/manifest.json")).unwrap();
    let page = format!("baked/{}", manifest["atlases"]["all"]["pages"][0].as_str().unwrap());
    let lost = [("plain", "baked/moss/height.ktx2", ""), ("packed", &page, "[surface]\natlas = 'all'\n")];
    for (name, output, keys) in lost {
        let before = sandbox.read(output);
        fs::remove_file(sandbox.path(output)).unwrap();
        sandbox.write(&format!("scenarios/{name}.toml"), scenario("moss") + keys);
        session.story_through(&format!("case {name} new"));
        assert_eq!(sandbox.read(output), before);
    }
}
