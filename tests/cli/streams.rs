//! Standard output and error that are closed or full.

use std::process::Stdio;

use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_height("assets/rock_height.png", [8, 8], |x, _| f64::from(x) / 8.0);
    sandbox
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_reader_that_went_away_changes_no_exit_status() {
    let sandbox = project();
    let code = |args: &[&str]| {
        sandbox.command(args).stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap().code()
    };
    assert_eq!([code(&["bake"]), code(&["watch", "--json"])], [Some(0); 2]);
    sandbox.write("assets/sand_height.png", "not a picture");
    assert_eq!([code(&["bake"]), code(&["lint"]), code(&["bake", "-C", "nowhere"])], [1, 1, 2].map(Some));
}

#[cfg(target_os = "linux")]
#[test]
fn output_lost_to_a_full_disk_is_exit_2_and_the_bake_is_finished() {
    let sandbox = project();
    for command in ["bake", "lint", "watch"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let output = sandbox.command(&[command, "--json"]).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{command}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write to standard output"));
        assert!(sandbox.path("baked/rock/height.ktx2").exists());
    }
}
