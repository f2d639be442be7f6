//! How a project's own files are read.

use crate::sandbox::Sandbox;

#[test]
fn files_from_windows_editors_bake_as_clean_ones_do() {
    let project = "[paths]\nassets = 'art/source'\n[[atlas]]\nname = 'all'\nmaterials = ['walls/*']\n";
    let material = "# Wände\nheight = '../maps/scan.png'\ninvert = true\n";
    let savers: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n").replace('/', "\\")).into(),
        // What Windows PowerShell's `>` writes.
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let [clean, others @ ..] = savers.map(|save| {
        let sandbox = Sandbox::new();
        sandbox.write_height("art/source/maps/scan.png", [16, 16], |x, y| f64::from(x * y) / 225.0);
        sandbox.write("relievo.toml", save(project));
        sandbox.write("art/source/walls/a.material.toml", save(material));
        sandbox.run(&["bake"]).exits(0).says("walls/a from maps/scan.png");
        String::from_utf8(sandbox.read("baked/manifest.json")).unwrap()
    });
    assert!(others.iter().all(|other| *other == clean));
}

#[test]
fn a_project_that_cannot_be_opened_stops_the_command() {
    let sandbox = Sandbox::new();
    sandbox.run(&["lint"]).exits(2).says("relievo init");
    sandbox.run(&["lint", "-C", "nowhere"]).exits(2).says("no such folder");
    sandbox.write("relievo.toml", "[defaults]\nheight_ratio = 0,05");
    sandbox.run(&["lint"]).exits(2).says("relievo.toml:2").says("decimals with a point");
}
