//! How a bake grows with the library, on maps so small that only the bookkeeping counts.
//!
//!     cargo bench --bench scaling

mod common;

use std::fs;
use std::path::Path;

use common::{against, bake, median, random, seconds};
use image::{ImageBuffer, Luma};

const SIDE: u32 = 16;
const RUNS: u32 = 5;

fn main() {
    println!("{SIDE}×{SIDE} maps, whole process, median of {RUNS} runs");
    println!("materials       cold   nothing to do   one changed");
    let [small, large] = [500, 5000].map(|count| {
        let times @ [cold, idle, one] = measure(count);
        println!("{count:>9}{:>8.0} ms{:>13.0} ms{:>11.0} ms", cold * 1e3, idle * 1e3, one * 1e3);
        times
    });
    println!();
    against("cold, 5,000 over 500", large[0] / small[0], 13.0);
    against("nothing to do over cold, 500", small[1] / small[0], 0.25);
    against("nothing to do over cold, 5,000", large[1] / large[0], 0.25);
}

/// Seconds for a bake from nothing, one with nothing to do, and one after a single save.
fn measure(count: u32) -> [f64; 3] {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let project = scratch.path();
    (0..count).for_each(|number| save(project, number, 0));
    let mut times = [const { Vec::new() }; 3];
    for run in 1..=RUNS {
        // A new folder each time: a file system is slow to reuse what was just deleted.
        let timed =
            || seconds(bake(project).arg("--baked").arg(project.join(format!("baked{run}")))).unwrap();
        times[0].push(timed());
        times[1].push(timed());
        save(project, 0, run);
        times[2].push(timed());
    }
    times.map(median)
}

fn save(project: &Path, number: u32, version: u32) {
    let folder = project.join(format!("assets/set{}", number / 100));
    fs::create_dir_all(&folder).unwrap();
    let map =
        ImageBuffer::from_fn(SIDE, SIDE, |x, y| Luma([(random(x + version, y, number) * 65535.0) as u16]));
    map.save(folder.join(format!("tile{number}_height.png"))).unwrap();
}
