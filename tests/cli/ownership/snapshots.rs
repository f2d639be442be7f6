//! Snapshots, renders and reports.

use std::fs;

use super::names;
use crate::sandbox::Sandbox;
use crate::snapshots::{files, write_scenario, write_waves};

const SNAPSHOT: &str = "snapshots/look/default.png";

fn accepted() -> Sandbox {
    let sandbox = Sandbox::new();
    write_waves(&sandbox, "a", 1);
    write_scenario(&sandbox, "look", "a", "");
    sandbox.run(&["test"]).exits(1);
    sandbox.run(&["accept"]).exits(0);
    sandbox
}

/// As a paint program that keeps text chunks would save it.
fn painted_on(snapshot: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(snapshot)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels[..600].fill(255);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 32, 32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.add_itxt_chunk("relievo".into(), reader.info().utf8_text[0].get_text().unwrap()).unwrap();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn prune_removes_only_what_relievo_wrote_and_only_when_there_are_scenarios() {
    let sandbox = accepted();
    sandbox.write_height("snapshots/unreal/screenshot.png", [4, 4], |_, _| 0.5);
    sandbox.write("snapshots/look/marked.png", painted_on(&sandbox.read(SNAPSHOT)));
    fs::remove_file(sandbox.path("scenarios/look.toml")).unwrap();
    sandbox.run(&["prune"]).exits(2).says("--allow-empty");
    assert!(sandbox.path(SNAPSHOT).exists());
    sandbox.run(&["prune", "--allow-empty"]).exits(0).says(SNAPSHOT).says("screenshot.png: kept");
    assert_eq!(names(&sandbox, "snapshots"), ["look/marked.png", "unreal/screenshot.png"]);
}

#[cfg(unix)]
#[test]
fn prune_takes_neither_an_unmounted_share_nor_other_assets_for_deleted_cases() {
    let sandbox = accepted();
    write_scenario(&sandbox, "shared/all", "*", "");
    sandbox.run(&["test"]).exits(1);
    sandbox.run(&["accept"]).exits(0);
    sandbox.write_height("other/a_height.png", [4, 4], |_, _| 0.5);
    sandbox.run(&["prune", "--assets", "other"]).exits(2).says("without --assets");
    fs::remove_dir_all(sandbox.path("scenarios/shared")).unwrap();
    std::os::unix::fs::symlink("../mount", sandbox.path("scenarios/shared")).unwrap();
    sandbox.run(&["prune"]).exits(1).says("scenarios/shared");
    fs::create_dir(sandbox.path("mount")).unwrap();
    sandbox.run(&["prune"]).exits(2).says("scenarios/shared");
    assert_eq!(names(&sandbox, "snapshots"), ["look/default.png", "shared/all/a.png"]);
}

#[test]
fn a_second_project_neither_prunes_nor_replaces_the_firsts_snapshots() {
    let (first, second) = (accepted(), Sandbox::new());
    let before = files(&first, "snapshots");
    write_waves(&second, "a", 2);
    write_scenario(&second, "other", "a", "");
    second.write("relievo.toml", format!("paths.snapshots = {:?}", first.path("snapshots")));
    second.run(&["prune"]).exits(0).says("0 obsolete");
    write_scenario(&second, "look", "a", "");
    second.run(&["test", "look"]).exits(1);
    second.run(&["accept"]).exits(1).says("belongs to the project in");
    assert_eq!(files(&first, "snapshots"), before);
}

#[test]
fn accept_keeps_a_picture_that_the_user_made_unless_told_otherwise() {
    let sandbox = accepted();
    let sound = sandbox.read(SNAPSHOT);
    for mine in [painted_on(&sound), sandbox.read("assets/a_height.png")] {
        sandbox.write(SNAPSHOT, &mine);
        sandbox.run(&["test"]).exits(1);
        sandbox.run(&["accept"]).exits(1).says(SNAPSHOT).says("--overwrite");
        assert_eq!(sandbox.read(SNAPSHOT), mine);
        sandbox.write("snapshots/look/.relievo-tmp-left", "half a file");
        sandbox.run(&["accept", "--overwrite"]).exits(0);
        assert!(
            sandbox.read(SNAPSHOT) == sound && !sandbox.path("snapshots/look/.relievo-tmp-left").exists()
        );
    }
}

#[test]
fn the_render_of_an_undone_edit_is_skipped_with_the_reason() {
    let sandbox = accepted();
    let sound = sandbox.read(SNAPSHOT);
    write_waves(&sandbox, "a", 2);
    sandbox.run(&["test", "--report", "out"]).exits(1);
    write_waves(&sandbox, "a", 1);
    let reason = "skipped look/default: changed since it was rendered: source";
    sandbox.run(&["accept", "--from", "out"]).exits(1).says(reason);
    sandbox.run(&["accept"]).exits(0).says(reason).says("0 snapshots accepted");
    assert_eq!(sandbox.read(SNAPSHOT), sound);
}

#[test]
fn renders_and_reports_replace_their_own_files_and_no_others() {
    let sandbox = accepted();
    let (render, test) = (["render", "look", "--out", "out"], ["test", "--report", "out"]);
    sandbox.write("out/default.png", "mine");
    sandbox.run(&render).exits(1).says("out/default.png: relievo did not write this file");
    assert_eq!(sandbox.read("out/default.png"), b"mine");
    sandbox.run(&[&render[..], &["--overwrite"]].concat()).exits(0);
    sandbox.run(&test).exits(0);

    let (first, picture) = (sandbox.read("out/default.png"), "out/pictures/look/default.new.png");
    write_waves(&sandbox, "a", 2);
    sandbox.write(picture, "annotated");
    sandbox.run(&render).exits(0);
    assert_ne!(sandbox.read("out/default.png"), first);
    sandbox.run(&test).exits(1).says(picture);
    fs::rename(sandbox.path("scenarios/look.toml"), sandbox.path("scenarios/view.toml")).unwrap();
    sandbox.run(&test).exits(1);
    assert_eq!(files(&sandbox, "out/pictures/look"), [("default.new.png".into(), "annotated".into())].into());

    sandbox.write("out/index.html", "edited");
    sandbox.run(&test).exits(2).says("out/index.html: this file was changed");
    sandbox.run(&["test", "--junit", "out/index.html"]).exits(2).says("did not write");
    sandbox.run(&["test", "--junit", "out/junit.xml"]).exits(1);
    assert_eq!(sandbox.read("out/index.html"), b"edited");
}
