//! What the baking benchmarks share.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub fn bake(project: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relievo"));
    command.arg("-C").arg(project).arg("bake");
    command
}

/// The seconds that a whole process takes, or `None` if its program is not installed.
pub fn seconds(command: &mut Command) -> Option<f64> {
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).output().ok()?;
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Some(seconds)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// A figure beside the most that it may be.
pub fn against(what: &str, figure: f64, target: f64) {
    let verdict = if figure <= target { "met" } else { "MISSED" };
    println!("{what:<44}{figure:>9.2}   at most {target}: {verdict}");
}

/// A repeatable number in 0..1 for a lattice point (the SplitMix64 finaliser).
pub fn random(x: u32, y: u32, seed: u32) -> f64 {
    let mut z =
        (u64::from(x) << 40 | u64::from(y) << 20 | u64::from(seed)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (z ^ z >> 31) as f64 / u64::MAX as f64
}
